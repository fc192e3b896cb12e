// Groups of one device are dropped only if every device has one, which a larger mesh undoes.
// RUN: shardwright partition %s | FileCheck %s --implicit-check-not=all_reduce
// CHECK: return %arg0
// RUN: not shardwright partition %s --mesh x=4 2>&1 | FileCheck %s --check-prefix=LARGER
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<8xf32> {
  // LARGER: groups.mlir:[[@LINE+1]]:{{.*}} outside a manual computation
  %0 = "stablehlo.all_reduce"(%x) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0], [1]]> : tensor<2x1xi64>, use_global_device_ids}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %1 = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
