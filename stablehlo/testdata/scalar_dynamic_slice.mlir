// JAX prints a second comma where there are no indices, which MLIR cannot read.
// RUN: sdy-opt %s | sdy-opt | FileCheck %s

// CHECK: stablehlo.dynamic_slice %arg0, sizes = [] :
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.dynamic_slice %x, , sizes = [] : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
