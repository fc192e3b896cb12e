// RUN: sdy-opt %s --sdy-explicit-gather-scatter-batching | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: sdy-opt %s --sdy-explicit-gather-scatter-batching=thorough=true | FileCheck %s --check-prefixes=CHECK,THOROUGH

sdy.mesh @m = <["x"=2]>

// JAX's a[arange(8), columns], which wraps negative indices around.
// CHECK-LABEL: func @jax
// CHECK-NEXT: (%arg0, %arg1) {{.*}}collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1]
func.func @jax(%a: tensor<8x8xf32>, %columns: tensor<8x1xi32>) -> tensor<8xf32> {
  %iota = stablehlo.iota dim = 0 : tensor<8xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %zeros = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<i32>) -> tensor<8xi32>
  %negative = stablehlo.compare LT, %iota, %zeros, SIGNED : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi1>
  %size = stablehlo.constant dense<8> : tensor<8xi32>
  %wrapped = stablehlo.add %iota, %size : tensor<8xi32>
  %row = stablehlo.select %negative, %wrapped, %iota : tensor<8xi1>, tensor<8xi32>
  %rows = stablehlo.broadcast_in_dim %row, dims = [0] : (tensor<8xi32>) -> tensor<8x1xi32>
  %indices = stablehlo.concatenate %rows, %columns, dim = 1 : (tensor<8x1xi32>, tensor<8x1xi32>) -> tensor<8x2xi32>
  %r = "stablehlo.gather"(%a, %indices) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>}> : (tensor<8x8xf32>, tensor<8x2xi32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: func @crossed
// CHECK: operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [2]
func.func @crossed(%a: tensor<2x3x5xf32>, %k: tensor<3x2x1xi32>) -> tensor<3x2xf32> {
  %i = stablehlo.iota dim = 1 : tensor<3x2x1xi32>
  %j = stablehlo.iota dim = 0 : tensor<3x2x1xi32>
  %indices = stablehlo.concatenate %j, %k, %i, dim = 2 : (tensor<3x2x1xi32>, tensor<3x2x1xi32>, tensor<3x2x1xi32>) -> tensor<3x2x3xi32>
  %r = "stablehlo.gather"(%a, %indices) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1, 2], start_index_map = [1, 2, 0], index_vector_dim = 2>, slice_sizes = array<i64: 1, 1, 1>}> : (tensor<2x3x5xf32>, tensor<3x2x3xi32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// CHECK-LABEL: func @shifted
// CHECK-NOT: batching_dims
func.func @shifted(%a: tensor<8x8xf32>, %columns: tensor<8x1xi32>) -> tensor<8xf32> {
  %rows = stablehlo.constant dense<[[1], [2], [3], [4], [5], [6], [7], [8]]> : tensor<8x1xi32>
  %indices = stablehlo.concatenate %rows, %columns, dim = 1 : (tensor<8x1xi32>, tensor<8x1xi32>) -> tensor<8x2xi32>
  %r = "stablehlo.gather"(%a, %indices) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>}> : (tensor<8x8xf32>, tensor<8x2xi32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: func @shorter
// CHECK-NOT: batching_dims
func.func @shorter(%a: tensor<8x8xf32>, %columns: tensor<4x1xi32>) -> tensor<4xf32> {
  %rows = stablehlo.iota dim = 0 : tensor<4x1xi32>
  %indices = stablehlo.concatenate %rows, %columns, dim = 1 : (tensor<4x1xi32>, tensor<4x1xi32>) -> tensor<4x2xi32>
  %r = "stablehlo.gather"(%a, %indices) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>}> : (tensor<8x8xf32>, tensor<4x2xi32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func @overflows
// CHECK-NOT: batching_dims
func.func @overflows(%a: tensor<129x8xf32>, %columns: tensor<129x1xi8>) -> tensor<129xf32> {
  %rows = stablehlo.iota dim = 0 : tensor<129x1xi8>
  %indices = stablehlo.concatenate %rows, %columns, dim = 1 : (tensor<129x1xi8>, tensor<129x1xi8>) -> tensor<129x2xi8>
  %r = "stablehlo.gather"(%a, %indices) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>}> : (tensor<129x8xf32>, tensor<129x2xi8>) -> tensor<129xf32>
  return %r : tensor<129xf32>
}

// CHECK-LABEL: func @only_component
// PLAIN-NOT: batching_dims
// THOROUGH: stablehlo.reshape %arg0 {{.*}}<@m, [{"x"}, {}, {}]>
// THOROUGH: collapsed_slice_dims = [2], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [2]
func.func @only_component(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) -> tensor<8x8xf32> {
  %indices = stablehlo.iota dim = 0 : tensor<8xi32>
  %r = "stablehlo.gather"(%a, %indices) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 8>}> : (tensor<8x8xf32>, tensor<8xi32>) -> tensor<8x8xf32>
  return %r : tensor<8x8xf32>
}

// CHECK-LABEL: func @window_of_one
// PLAIN-NOT: batching_dims
// THOROUGH-NEXT: operand_batching_dims = [0]{{.*}}<@m, [{"x"}]>{{.*}} -> tensor<8xf32>
// THOROUGH-NEXT: stablehlo.reshape {{.*}}<@m, [{"x"}, {}]>
func.func @window_of_one(%a: tensor<8x8xf32>, %columns: tensor<8x1xi32>) -> tensor<8x1xf32> {
  %rows = stablehlo.iota dim = 0 : tensor<8x1xi32>
  %indices = stablehlo.concatenate %rows, %columns, dim = 1 : (tensor<8x1xi32>, tensor<8x1xi32>) -> tensor<8x2xi32>
  %r = "stablehlo.gather"(%a, %indices) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [1], start_index_map = [0, 1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>}> {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>} : (tensor<8x8xf32>, tensor<8x2xi32>) -> tensor<8x1xf32>
  return %r : tensor<8x1xf32>
}
