// Each function lists every collective that its plan needs.
// RUN: sdy-opt --sdy-partition %s | FileCheck %s --implicit-check-not=stablehlo.all_ --implicit-check-not=stablehlo.collective_ --implicit-check-not=stablehlo.reduce_scatter
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=4, "y"=2]>

// CHECK-LABEL: @columns
// CHECK: chlo.ragged_dot{{.*}}-> tensor<16x2xf32>
func.func @columns(%a: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}, %b: tensor<3x8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {"x"}]>}, %sizes: tensor<3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) -> (tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) {
  %0 = "chlo.ragged_dot"(%a, %b, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}>
    : (tensor<16x8xf32>, tensor<3x8x8xf32>, tensor<3xi32>) -> tensor<16x8xf32>
  return %0 : tensor<16x8xf32>
}

// CHECK-LABEL: @contracting
// CHECK: chlo.ragged_dot{{.*}}-> tensor<16x2xf32>
// CHECK: stablehlo.all_reduce
func.func @contracting(%a: tensor<16x64xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %b: tensor<3x64x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}, {}]>}, %sizes: tensor<3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) -> (tensor<16x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %0 = "chlo.ragged_dot"(%a, %b, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}>
    : (tensor<16x64xf32>, tensor<3x64x2xf32>, tensor<3xi32>) -> tensor<16x2xf32>
  return %0 : tensor<16x2xf32>
}

// Each shard cuts the groups to its own rows.
// CHECK-LABEL: @rows
// CHECK: chlo.ragged_dot{{.*}}-> tensor<4x4xf32>
func.func @rows(%a: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %b: tensor<3x8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {"y"}]>}, %sizes: tensor<3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) -> (tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) {
  %0 = "chlo.ragged_dot"(%a, %b, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}>
    : (tensor<16x8xf32>, tensor<3x8x8xf32>, tensor<3xi32>) -> tensor<16x8xf32>
  return %0 : tensor<16x8xf32>
}

// CHECK-LABEL: @uneven_rows
// CHECK: chlo.ragged_dot{{.*}}-> tensor<4x8xf32>
func.func @uneven_rows(%a: tensor<13x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %b: tensor<3x8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {}]>}, %sizes: tensor<3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) -> (tensor<13x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %0 = "chlo.ragged_dot"(%a, %b, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>}>
    : (tensor<13x8xf32>, tensor<3x8x8xf32>, tensor<3xi32>) -> tensor<13x8xf32>
  return %0 : tensor<13x8xf32>
}

// The gradient of the weights sums each group's rows, wherever they lie.
// CHECK-LABEL: @ragged_contracting
// CHECK: chlo.ragged_dot{{.*}}-> tensor<3x2x2xf32>
// CHECK: stablehlo.all_reduce
func.func @ragged_contracting(%a: tensor<30x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", "y"}, {}]>}, %b: tensor<30x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", "y"}, {}]>}, %sizes: tensor<3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) -> (tensor<3x2x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {}]>}) {
  %0 = "chlo.ragged_dot"(%a, %b, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [0]>}>
    : (tensor<30x2xf32>, tensor<30x2xf32>, tensor<3xi32>) -> tensor<3x2x2xf32>
  return %0 : tensor<3x2x2xf32>
}
