// RUN: sdy-opt --sdy-partition %s | FileCheck %s
// RUN: shardwright check %s --func contraction
// RUN: shardwright check %s --func recut
// RUN: shardwright check %s --func lookup
// RUN: shardwright check %s --func new_dimension
// RUN: shardwright check %s --func one_feature_in_each_group
// RUN: shardwright check %s --func empty
// RUN: shardwright check %s --func on_one_device
// RUN: shardwright check %s --func unreduced

// The marker has the sizes without padding.
// CHECK: sdy.per_device = {contraction = (tensor<3x5xf32>, tensor<5x3xf32>) -> tensor<3x3xf32>,
sdy.mesh @mesh = <["x"=4, "y"=2]>
sdy.mesh @third = <[], device_ids=[2]>

// The last of the four tiles is all padding.
// CHECK: @contraction(%arg0: tensor<3x2xf32>
func.func @contraction(%a: tensor<3x5xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %b: tensor<5x3xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> tensor<3x3xf32> {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<3x5xf32>, tensor<5x3xf32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// Four tiles of 2 are not one of 5, so the tiles are cut anew.
func.func @recut(%a: tensor<9xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y", "x"}]>}) -> (tensor<9xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>}) {
  return %a : tensor<9xf32>
}

// An index past the end reads row 4, and not the padding.
func.func @lookup(%table: tensor<5x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %i: tensor<3xi8> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>}) -> tensor<3x2xf32> {
  %0 = "stablehlo.gather"(%table, %i) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 2>}> : (tensor<5x2xf32>, tensor<3xi8>) -> tensor<3x2xf32>
  return %0 : tensor<3x2xf32>
}

func.func @new_dimension(%a: tensor<1x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<4x1xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) {
  %0 = stablehlo.reshape %a : (tensor<1x4xi32>) -> tensor<4x1xi32>
  return %0 : tensor<4x1xi32>
}

func.func @one_feature_in_each_group(%a: tensor<4x4xi32>, %k: tensor<1x8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> tensor<4x8xi32> {
  %0 = stablehlo.convolution(%a, %k) dim_numbers = [b, f]x[i, o]->[b, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 4 : i64} : (tensor<4x4xi32>, tensor<1x8xi32>) -> tensor<4x8xi32>
  return %0 : tensor<4x8xi32>
}

func.func @empty(%a: tensor<0x5xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<0x5xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) {
  return %a : tensor<0x5xi32>
}

func.func @on_one_device(%a: tensor<5xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<5xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>}) {
  %0 = stablehlo.negate %a {sdy.sharding = #sdy.sharding_per_value<[<@third, []>]>} : tensor<5xi32>
  return %0 : tensor<5xi32>
}

func.func @unreduced(%a: tensor<5xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}], unreduced={"y"}>}) -> (tensor<5xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}], unreduced={"x"}>}) {
  %0 = stablehlo.abs %a : tensor<5xi32>
  return %0 : tensor<5xi32>
}
