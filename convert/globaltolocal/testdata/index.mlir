// Gather clamps and masks; scatter shifts and drops.
// RUN: sdy-opt %s --sdy-convert-global-to-local -o %t
// RUN: FileCheck %s < %t
// RUN: shardwright check %s --local %t --func gather_from_nan
// RUN: shardwright check %s --local %t --func gather_by_ui64
// RUN: shardwright check %s --local %t --func scatter_by_i8
// RUN: shardwright check %s --local %t --func scatter_short_window

sdy.mesh @mesh = <["x"=2, "y"=2]>

// CHECK-LABEL: @gather_from_nan
// CHECK: stablehlo.clamp
// CHECK: stablehlo.select
func.func @gather_from_nan() -> tensor<6xf32> {
  %table = stablehlo.constant {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"y", "x"}]>]>} dense<[1.0, 0x7FC00000, 3.0, 0x7F800000, 0xFF800000, 6.0, 7.0, 8.0]> : tensor<8xf32>
  %ids = stablehlo.constant dense<[-5, 0, 2, 5, 7, 99]> : tensor<6xi32>
  %0 = "stablehlo.gather"(%table, %ids) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1>}> : (tensor<8xf32>, tensor<6xi32>) -> tensor<6xf32>
  %1 = sdy.all_reduce {"x", "y"} %0 out_sharding=<@mesh, [{}]> : tensor<6xf32>
  return %1 : tensor<6xf32>
}

// CHECK-LABEL: @gather_by_ui64
// CHECK: stablehlo.minimum
// CHECK: stablehlo.convert {{.*}} -> tensor<3xi64>
func.func @gather_by_ui64(%table: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<3xf32> {
  %ids = stablehlo.constant dense<[1, 9223372036854775808, 18446744073709551615]> : tensor<3xui64>
  %0 = "stablehlo.gather"(%table, %ids) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1>}> : (tensor<8xf32>, tensor<3xui64>) -> tensor<3xf32>
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@mesh, [{}]> : tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: @scatter_by_i8
// CHECK-NOT: clamp
// CHECK: stablehlo.convert {{.*}} -> tensor<2xi64>
// CHECK-NOT: clamp
func.func @scatter_by_i8(%table: tensor<512xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %updates: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>}) -> (tensor<512xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %ids = stablehlo.constant {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"y"}]>]>} dense<[-128, 5, 5, 127]> : tensor<4xi8>
  %0 = "stablehlo.scatter"(%table, %ids, %updates) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %c : tensor<f32>
  }) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<512xf32>, tensor<4xi8>, tensor<4xf32>) -> tensor<512xf32>
  %1 = sdy.all_reduce {"y"} %0 out_sharding=<@mesh, [{"x"}]> : tensor<512xf32>
  return %1 : tensor<512xf32>
}

// Only the first shard has the two columns that the window covers.
// CHECK-LABEL: @scatter_short_window
// CHECK: "stablehlo.scatter"
// CHECK: stablehlo.select
func.func @scatter_short_window(%table: tensor<3x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %ids: tensor<2xi32>, %updates: tensor<2x2xf32>) -> (tensor<3x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) {
  %0 = "stablehlo.scatter"(%table, %ids, %updates) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %c : tensor<f32>
  }) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {"x"}]>]>} : (tensor<3x8xf32>, tensor<2xi32>, tensor<2x2xf32>) -> tensor<3x8xf32>
  return %0 : tensor<3x8xf32>
}
