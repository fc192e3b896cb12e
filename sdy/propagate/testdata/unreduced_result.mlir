// JAX hands each device's part of an unreduced result to the user. A split tensor becomes one with
// no communication, and must not be summed on the way out of a callee.
// RUN: shardwright partition %s | FileCheck %s --implicit-check-not=all_reduce --implicit-check-not=all_gather
// RUN: shardwright check %s
// CHECK: @main
// CHECK: stablehlo.dynamic_update_slice
// CHECK: @outer
// CHECK: stablehlo.dynamic_update_slice

sdy.mesh @mesh = <["x"=2, "y"=2]>

func.func @main(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>})
    -> (tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}], unreduced={"x"}>}, tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}], unreduced={"x"}>},
        tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}], unreduced={"x"}>}) {
  %0 = call @outer(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = call @outer(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %one = stablehlo.constant dense<1.0> : tensor<4xf32>
  %split = sdy.sharding_constraint %one <@mesh, [{"x"}]> : tensor<4xf32>
  %2 = sdy.sharding_constraint %split <@mesh, [{}], unreduced={"x"}> : tensor<4xf32>
  return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// The group keeps it from being inlined.
func.func private @outer(%x: tensor<4xf32>) -> tensor<4xf32> {
  sdy.sharding_group %x group_id=0 : tensor<4xf32>
  %0 = call @inner(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func private @inner(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = sdy.sharding_constraint %x <@mesh, [{}], unreduced={"x"}> : tensor<4xf32>
  return %0 : tensor<4xf32>
}
