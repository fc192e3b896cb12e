// Each function lists every collective that its plan needs.
// RUN: sdy-opt --sdy-partition %s | FileCheck %s --implicit-check-not=stablehlo.all_ --implicit-check-not=stablehlo.collective_ --implicit-check-not=stablehlo.reduce_scatter
// RUN: shardwright check %s --func scattered_sum
// RUN: shardwright check %s --func parts_are_added_first
// RUN: shardwright check %s --func one_reshard_for_all_users
// RUN: shardwright check %s --func chain_fuses
// RUN: shardwright check %s --func axes_swap_by_one_permutation
// RUN: shardwright check %s --func narrow_side_of_a_convert
// RUN: shardwright check %s --func small_side_of_a_slice
// RUN: shardwright check %s --func small_side_of_a_broadcast
// RUN: shardwright check %s --func iota_is_rebuilt
// RUN: shardwright check %s --func invariant_leaves_the_loop
// RUN: shardwright check %s --func product
// RUN: shardwright check %s --func written_reduction
// RUN: shardwright check %s --func cache_update
// RUN: shardwright check %s --func pinned_index
// RUN: shardwright check %s --func unannotated

sdy.mesh @mesh = <["x"=2, "y"=2]>

// CHECK-LABEL: @scattered_sum
// CHECK: stablehlo.reduce_scatter
func.func @scattered_sum(%a: tensor<8x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %b: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<8x16xf32>, tensor<16x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: @parts_are_added_first
// CHECK: stablehlo.transpose
// CHECK: stablehlo.add
// CHECK: stablehlo.all_reduce
func.func @parts_are_added_first(%a: tensor<4x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %b: tensor<16x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %c: tensor<16x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<4x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<4x16xf32>, tensor<16x4xf32>) -> tensor<4x4xf32>
  %1 = stablehlo.dot_general %a, %c, contracting_dims = [1] x [0] : (tensor<4x16xf32>, tensor<16x4xf32>) -> tensor<4x4xf32>
  %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %3 = stablehlo.add %0, %2 : tensor<4x4xf32>
  return %3 : tensor<4x4xf32>
}

// CHECK-LABEL: @one_reshard_for_all_users
// CHECK: stablehlo.all_gather
func.func @one_reshard_for_all_users(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}, tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %0 = sdy.sharding_constraint %a <@mesh, [{}]> : tensor<8xf32>
  %1 = stablehlo.negate %0 : tensor<8xf32>
  return %1, %a : tensor<8xf32>, tensor<8xf32>
}

// CHECK-LABEL: @chain_fuses
// CHECK: stablehlo.all_to_all
func.func @chain_fuses(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) {
  %0 = sdy.reshard %a <@mesh, [{}, {}]> : tensor<8x8xf32>
  %1 = sdy.reshard %0 <@mesh, [{}, {"x"}]> : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

// CHECK-LABEL: @axes_swap_by_one_permutation
// CHECK: stablehlo.collective_permute
func.func @axes_swap_by_one_permutation(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}, {"x"}]>}) {
  return %a : tensor<8x8xf32>
}

// CHECK-LABEL: @narrow_side_of_a_convert
// CHECK: stablehlo.all_gather{{.*}} -> tensor<8xbf16>
// CHECK: stablehlo.convert
func.func @narrow_side_of_a_convert(%a: tensor<8xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<8xf64> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %0 = stablehlo.convert %a {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<8xbf16>) -> tensor<8xf64>
  return %0 : tensor<8xf64>
}

// CHECK-LABEL: @small_side_of_a_slice
// CHECK: stablehlo.slice
// CHECK: stablehlo.all_gather{{.*}} -> tensor<8x2xf32>
func.func @small_side_of_a_slice(%a: tensor<8x64xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<8x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %0 = stablehlo.slice %a [0:8, 3:5] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}]>]>} : (tensor<8x64xf32>) -> tensor<8x2xf32>
  return %0 : tensor<8x2xf32>
}

// CHECK-LABEL: @small_side_of_a_broadcast
// CHECK: stablehlo.all_gather{{.*}} -> tensor<8xf32>
// CHECK: stablehlo.broadcast_in_dim
func.func @small_side_of_a_broadcast(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<8x64xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %0 = stablehlo.broadcast_in_dim %a, dims = [0] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : (tensor<8xf32>) -> tensor<8x64xf32>
  return %0 : tensor<8x64xf32>
}

// CHECK-LABEL: @iota_is_rebuilt
func.func @iota_is_rebuilt() -> (tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>}, tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %0 = stablehlo.iota dim = 0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : tensor<8xi32>
  return %0, %0 : tensor<8xi32>, tensor<8xi32>
}

// CHECK-LABEL: @invariant_leaves_the_loop
// CHECK: stablehlo.all_gather
// CHECK: stablehlo.while
func.func @invariant_leaves_the_loop(%w: tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %a: tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) -> (tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %three = stablehlo.constant dense<3> : tensor<i32>
  %0:3 = stablehlo.while(%i = %zero, %v = %w, %sum = %a) : tensor<i32>, tensor<8xi32>, tensor<8xi32>
      attributes {sdy.sharding = #sdy.sharding_per_value<[<@mesh, []>, <@mesh, [{"x"}]>, <@mesh, [{}]>]>}
  cond {
    %more = stablehlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %whole = sdy.sharding_constraint %v <@mesh, [{}]> : tensor<8xi32>
    %next = stablehlo.add %sum, %whole : tensor<8xi32>
    %j = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %j, %v, %next : tensor<i32>, tensor<8xi32>, tensor<8xi32>
  }
  return %0#2 : tensor<8xi32>
}

// A product has no sdy keyword, so it is combined at once.
// CHECK-LABEL: @product
// CHECK: stablehlo.all_reduce
// CHECK-NEXT: ^bb0
// CHECK-NEXT: stablehlo.multiply
func.func @product(%a: tensor<5xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<i32> {
  %two = stablehlo.constant dense<2> : tensor<i32>
  %0 = stablehlo.reduce(%a init: %two) applies stablehlo.multiply across dimensions = [0] : (tensor<5xi32>, tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

// The written all_reduce completes the dot, and is not added to one of the planner's.
// CHECK-LABEL: @written_reduction
// CHECK: stablehlo.all_reduce
func.func @written_reduction(%a: tensor<2x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %b: tensor<16x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<2x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}]>]>} : (tensor<2x16xf32>, tensor<16x2xf32>) -> tensor<2x2xf32>
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@mesh, [{}, {}]> : tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: @cache_update
func.func @cache_update(%cache: tensor<4x14xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %new: tensor<4x1xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %i: tensor<i32>) -> tensor<4x14xf32> {
  %0 = stablehlo.dynamic_update_slice %cache, %new, %i, %i : (tensor<4x14xf32>, tensor<4x1xf32>, tensor<i32>, tensor<i32>) -> tensor<4x14xf32>
  return %0 : tensor<4x14xf32>
}

// The second index is always 0, so the columns stay split.
// CHECK-LABEL: @pinned_index
func.func @pinned_index(%a: tensor<6x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %row: tensor<1xi32>, %new: tensor<1x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) -> tensor<6x4xi32> {
  %zero = stablehlo.constant dense<0> : tensor<1xi32>
  %at = stablehlo.concatenate %row, %zero, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %0 = "stablehlo.scatter"(%a, %at, %new) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1]>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<6x4xi32>, tensor<2xi32>, tensor<1x4xi32>) -> tensor<6x4xi32>
  return %0 : tensor<6x4xi32>
}

// CHECK-LABEL: @unannotated
// CHECK-NEXT: stablehlo.negate
// CHECK-NEXT: return %arg0
func.func @unannotated(%a: tensor<8xf32>) -> tensor<8xf32> {
  %unused = stablehlo.negate %a : tensor<8xf32>
  return %a : tensor<8xf32>
}
