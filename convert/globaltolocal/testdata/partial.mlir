// Partial results are completed with the combiner of the op that made them.
// RUN: sdy-opt %s --sdy-convert-global-to-local -o %t
// RUN: FileCheck %s < %t
// RUN: shardwright check %s --local %t --func max_without_keyword
// RUN: shardwright check %s --local %t --func initial_value_counts_once
// RUN: shardwright check %s --local %t --func bitwise
// RUN: shardwright check %s --local %t --func linear_ops_keep_it_partial
// RUN: shardwright check %s --local %t --func convolution_groups

sdy.mesh @mesh = <["x"=2, "y"=2]>

// CHECK-LABEL: @max_without_keyword
// CHECK: "stablehlo.all_reduce"
// CHECK-NEXT: ^bb0
// CHECK-NEXT: stablehlo.maximum
func.func @max_without_keyword(%x: tensor<4x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %init: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.reduce(%x init: %init) applies stablehlo.maximum across dimensions = [0, 1] : (tensor<4x4xi32>, tensor<i32>) -> tensor<i32>
  %1 = sdy.all_reduce {"y"} %0 out_sharding=<@mesh, []> : tensor<i32>
  %2 = sdy.all_reduce {"x"} %1 out_sharding=<@mesh, []> : tensor<i32>
  return %2 : tensor<i32>
}

// CHECK-LABEL: @initial_value_counts_once
// CHECK: %[[ONE:.*]] = stablehlo.constant dense<1> : tensor<i32>
// CHECK: init: %[[ONE]]) applies stablehlo.multiply
// CHECK: stablehlo.select
// CHECK: stablehlo.multiply
func.func @initial_value_counts_once(%x: tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<i32> {
  %three = stablehlo.constant dense<3> : tensor<i32>
  %one = stablehlo.constant {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} dense<1> : tensor<4xi32>
  %odd = stablehlo.or %x, %one {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : tensor<4xi32>
  %0 = stablehlo.reduce(%odd init: %three) applies stablehlo.multiply across dimensions = [0] : (tensor<4xi32>, tensor<i32>) -> tensor<i32>
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@mesh, []> : tensor<i32>
  return %1 : tensor<i32>
}

// XLA has no bitwise all_reduce of integers.
// CHECK-LABEL: @bitwise
// CHECK-NOT: all_reduce
// CHECK: "stablehlo.all_gather"
// CHECK: applies stablehlo.xor
func.func @bitwise(%x: tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %init: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.reduce(%x init: %init) applies stablehlo.xor across dimensions = [0] : (tensor<4xi32>, tensor<i32>) -> tensor<i32>
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@mesh, []> : tensor<i32>
  return %1 : tensor<i32>
}

// CHECK-LABEL: @linear_ops_keep_it_partial
// CHECK-COUNT-1: "stablehlo.all_reduce"
// CHECK-NOT: all_reduce
func.func @linear_ops_keep_it_partial(%x: tensor<2x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %w: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %scale: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %zero = stablehlo.constant {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} dense<0.0> : tensor<2x2xf32>
  %0 = stablehlo.dot %x, %w {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} : (tensor<2x4xf32>, tensor<4x2xf32>) -> tensor<2x2xf32>
  %1 = stablehlo.transpose %0, dims = [1, 0] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = stablehlo.multiply %1, %scale {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} : tensor<2x2xf32>
  %3 = stablehlo.add %0, %2 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} : tensor<2x2xf32>
  %4 = stablehlo.subtract %zero, %3 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} : tensor<2x2xf32>
  %5 = sdy.all_reduce {"x"} %4 out_sharding=<@mesh, [{}, {}]> : tensor<2x2xf32>
  return %5 : tensor<2x2xf32>
}

// CHECK-LABEL: @convolution_groups
// CHECK: feature_group_count = 2
func.func @convolution_groups(%x: tensor<1x4x8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"y"}, {"x"}]>}, %k: tensor<4x2x8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}, {}, {"x"}]>}) -> (tensor<1x1x8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {"x"}]>}) {
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {}
    {batch_group_count = 1 : i64, feature_group_count = 4 : i64, sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}, {"x"}]>]>}
    : (tensor<1x4x8xi32>, tensor<4x2x8xi32>) -> tensor<1x1x8xi32>
  %1 = sdy.all_reduce {"y"} %0 out_sharding=<@mesh, [{}, {}, {"x"}]> : tensor<1x1x8xi32>
  return %1 : tensor<1x1x8xi32>
}
