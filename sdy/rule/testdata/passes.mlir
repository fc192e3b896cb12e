// RUN: sdy-opt %s --sdy-populate-op-sharding-rules | FileCheck %s
// RUN: sdy-opt %s --sdy-populate-op-sharding-rules --sdy-drop-sharding-rules | FileCheck %s --check-prefix=DROPPED

// DROPPED-NOT: sharding_rule
// DROPPED: @flip{{.*}}sharding_rule
// DROPPED-NOT: sharding_rule

// CHECK-LABEL: func @main
func.func @main(%m: tensor<4x8xf32>, %n: tensor<8x6xf32>, %s: tensor<f32>, %odd: tensor<4x20xf32>, %image: tensor<2x12x6xf32>, %kernel: tensor<3x2x9xf32>) {
  // CHECK-NEXT: <([i, k], [k, j])->([i, j]) {i=4, j=6, k=8} reduction={k}>
  %0 = stablehlo.dot %m, %n : (tensor<4x8xf32>, tensor<8x6xf32>) -> tensor<4x6xf32>
  // A shift prints as Shardy's does, though it needs communication.
  // CHECK-NEXT: <([i, j], [])->([i, j]) {i=4, j=8} permutation={j}>
  %1 = stablehlo.pad %m, %s, low = [1, 1], high = [-1, 0], interior = [0, 0] : (tensor<4x8xf32>, tensor<f32>) -> tensor<4x9xf32>
  // CHECK-NEXT: <([ij, lo])->([ik, m, no]) {i=2, j=2, k=5, l=10, m=2, n=2, o=2}>
  %2 = stablehlo.reshape %odd : (tensor<4x20xf32>) -> tensor<10x2x4xf32>
  // CHECK-NEXT: <([i, jk, lm], [k, m, ln])->([i, j, ln]) {i=2, j=4, k=3, l=3, m=2, n=3} reduction={k, m} permutation={j}>
  %3 = stablehlo.convolution(%image, %kernel) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [3]}
    {batch_group_count = 1 : i64, feature_group_count = 3 : i64} : (tensor<2x12x6xf32>, tensor<3x2x9xf32>) -> tensor<2x4x9xf32>
  // CHECK-NEXT: <([i, j])->([i, j]) {i=4, j=8} permutation={j}>
  %4 = stablehlo.slice %m [0:4, 0:3] : (tensor<4x8xf32>) -> tensor<4x3xf32>
  // These two differ only in where their operands come from.
  // CHECK-NEXT: {i=4, j=11} permutation={j}>
  %5 = stablehlo.concatenate %m, %4, dim = 1 : (tensor<4x8xf32>, tensor<4x3xf32>) -> tensor<4x11xf32>
  // CHECK-NEXT: stablehlo.abs
  %6 = stablehlo.abs %4 : tensor<4x3xf32>
  // CHECK-NEXT: {i=4, j=11} need_replication={j}>
  %7 = stablehlo.concatenate %m, %6, dim = 1 : (tensor<4x8xf32>, tensor<4x3xf32>) -> tensor<4x11xf32>
  // CHECK-NEXT: stablehlo.iota dim = 0 : tensor
  %8 = stablehlo.iota dim = 0 : tensor<4xf32>
  // CHECK-NEXT: @unknown(%arg0) :
  %9 = stablehlo.custom_call @unknown(%m) : (tensor<4x8xf32>) -> tensor<4x8xf32>
  // CHECK-NEXT: <([i, j])->([j, i]) {i=4, j=8}, custom>
  %10 = stablehlo.custom_call @flip(%m) {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([j, i]) {i=4, j=8}, custom>} : (tensor<4x8xf32>) -> tensor<8x4xf32>
  return
}
