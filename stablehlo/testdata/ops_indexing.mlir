// RUN: sdy-opt %s --mlir-print-op-generic | sdy-opt -o %t
// The round-trip test of the registry also demands that this file prints as it is written.
module {
  func.func @dynamic_slice(%arg0: tensor<2x3xf32>, %arg1: tensor<i32>, %arg2: tensor<i32>) {
    %0 = stablehlo.dynamic_slice %arg0, %arg1, %arg2, sizes = [1, 3] : (tensor<2x3xf32>, tensor<i32>, tensor<i32>) -> tensor<1x3xf32>
    return
  }
  func.func @dynamic_update_slice(%arg0: tensor<2x3xf32>, %arg1: tensor<1x3xf32>, %arg2: tensor<i32>, %arg3: tensor<i32>) {
    %0 = stablehlo.dynamic_update_slice %arg0, %arg1, %arg2, %arg3 : (tensor<2x3xf32>, tensor<1x3xf32>, tensor<i32>, tensor<i32>) -> tensor<2x3xf32>
    return
  }
  func.func @gather(%arg0: tensor<2x3x5x6x7xf32>, %arg1: tensor<3x2x8x2xi32>) {
    %0 = "stablehlo.gather"(%arg0, %arg1) <{dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, indices_are_sorted = true, slice_sizes = array<i64: 1, 1, 1, 1, 4>}> : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
    return
  }
  func.func @dynamic_gather(%arg0: tensor<5x6xf32>, %arg1: tensor<3xi32>, %arg2: tensor<2xi32>) {
    %0 = "stablehlo.dynamic_gather"(%arg0, %arg1, %arg2) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}> : (tensor<5x6xf32>, tensor<3xi32>, tensor<2xi32>) -> tensor<3x?xf32>
    return
  }
  func.func @scatter(%arg0: tensor<2x3x5x6x7xf32>, %arg1: tensor<3x2x8x2xi32>, %arg2: tensor<3x2x8x4xf32>) {
    %0 = "stablehlo.scatter"(%arg0, %arg1, %arg2) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true}> ({
    ^bb0(%arg3: tensor<f32>, %arg4: tensor<f32>):
      %1 = stablehlo.add %arg3, %arg4 : tensor<f32>
      stablehlo.return %1 : tensor<f32>
    }) : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
    return
  }
  func.func @torch_index_select(%arg0: tensor<5x2xf32>, %arg1: tensor<3xi32>) {
    %0 = "stablehlo.torch_index_select"(%arg0, %arg1) <{batch_dims = 0 : i64, dim = 0 : i64}> : (tensor<5x2xf32>, tensor<3xi32>) -> tensor<3x2xf32>
    return
  }
}
