// XLA skips the padding of a reduce_window, but a halo may still stand in for it where the initial value cannot count.
// RUN: sdy-opt --sdy-partition %s | FileCheck %s --implicit-check-not=stablehlo.all_ --implicit-check-not=stablehlo.collective_
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=4]>

// CHECK-LABEL: @unpadded
// CHECK: stablehlo.collective_permute
func.func @unpadded(%a: tensor<32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %start: tensor<i32>) -> (tensor<31xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = "stablehlo.reduce_window"(%a, %start) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<32xi32>, tensor<i32>) -> tensor<31xi32>
  return %0 : tensor<31xi32>
}

// CHECK-LABEL: @idempotent
// CHECK: stablehlo.collective_permute
func.func @idempotent(%a: tensor<32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %start: tensor<i32>) -> (tensor<32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = "stablehlo.reduce_window"(%a, %start) <{window_dimensions = array<i64: 2>, padding = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.maximum %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<32xi32>, tensor<i32>) -> tensor<32xi32>
  return %0 : tensor<32xi32>
}
