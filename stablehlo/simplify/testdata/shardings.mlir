// RUN: sdy-opt %s --canonicalize | FileCheck %s

sdy.mesh @mesh = <["x"=2, "y"=2]>

// CHECK-LABEL: func @only_equal_shardings_merge
// CHECK-NEXT: %0 = stablehlo.reshape %arg0 {sdy.sharding = {{.*}}"y"
// CHECK-NEXT: %1 = stablehlo.reshape %0 :
// CHECK-NEXT: %2 = stablehlo.reshape %1 {my.note}
// CHECK-NEXT: return %2
func.func @only_equal_shardings_merge(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<4xf32> {
  %0 = stablehlo.reshape %x {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.reshape %0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"y"}]>]>} : (tensor<4xf32>) -> tensor<4xf32>
  %2 = stablehlo.reshape %1 : (tensor<4xf32>) -> tensor<4xf32>
  %3 = stablehlo.reshape %2 {my.note} : (tensor<4xf32>) -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// CHECK-LABEL: func @constants_inherit
// CHECK-NEXT: stablehlo.constant {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} dense<2> : tensor<4xi32>
// CHECK-NEXT: return
func.func @constants_inherit() -> tensor<4xi32> {
  %c = stablehlo.constant dense<2> : tensor<i32>
  %0 = stablehlo.broadcast_in_dim %c, dims = [] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<i32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: func @partial_values_stay
// CHECK: stablehlo.negate
func.func @partial_values_stay() -> tensor<4xi32> {
  %c = stablehlo.constant {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}], unreduced={"x"}>]>} dense<2> : tensor<4xi32>
  %0 = stablehlo.negate %c {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}], unreduced={"x"}>]>} : tensor<4xi32>
  return %0 : tensor<4xi32>
}
