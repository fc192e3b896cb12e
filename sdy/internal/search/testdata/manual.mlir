// A manual computation keeps its mesh, and the rest is searched around it.
// RUN: shardwright search %s --ignore-shardings --devices 2 --machine h100 -o - | shardwright check -
// RUN: not shardwright search %s --ignore-shardings --devices 8 --machine h100 2>&1 | FileCheck %s
// CHECK: manual.mlir:[[@LINE+1]]:1: error: {{.*}}is written for this mesh of 2 devices, so it cannot run on 8
sdy.mesh @mesh = <["a"=2]>
func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"a"}]>] out_shardings=[<@mesh, [{"a"}]>] manual_axes={"a"} (%tile: tensor<4xf32>) {
    %1 = stablehlo.reverse %tile, dims = [0] : tensor<4xf32>
    sdy.return %1 : tensor<4xf32>
  } : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
