// A constant of arith among StableHLO's ops runs and partitions, and an argument goes by its name in the text.
// RUN: shardwright check %s --shard '*weights=x'
// RUN: shardwright partition %s --shard '*weights=x' --emit=plain | FileCheck %s
// CHECK: stablehlo.multiply {{.*}} : tensor<2xf32>
// RUN: shardwright explain %s --shard '*weights=x' --shard result0=_ | FileCheck %s --check-prefix=NAME
// NAME: layer_0_weights
sdy.mesh @mesh = <["x"=2]>
func.func @main(%layer_0_weights: tensor<4xf32>) -> tensor<4xf32> {
  %c = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %0 = stablehlo.multiply %layer_0_weights, %c : tensor<4xf32>
  return %0 : tensor<4xf32>
}
