// RUN: sdy-opt %s --split-input-file --verify-diagnostics

func.func @dynamic_slice_c2(%a: tensor<2x3xf32>, %b: tensor<i32>, %c: tensor<i32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.dynamic_slice %a, %b, %c, sizes = [1] : (tensor<2x3xf32>, tensor<i32>, tensor<i32>) -> tensor<1x3xf32>
  return
}

// -----
func.func @dynamic_slice_c3(%a: tensor<2x3xf32>, %b: tensor<i32>, %c: tensor<i64>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.dynamic_slice %a, %b, %c, sizes = [1, 3] : (tensor<2x3xf32>, tensor<i32>, tensor<i64>) -> tensor<1x3xf32>
  return
}

// -----
func.func @dynamic_slice_c4(%a: tensor<2x3xf32>, %b: tensor<i32>, %c: tensor<i32>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.dynamic_slice %a, %b, %c, sizes = [1, 4] : (tensor<2x3xf32>, tensor<i32>, tensor<i32>) -> tensor<1x3xf32>
  return
}

// -----
func.func @dynamic_update_slice_c2(%a: tensor<2x3xf32>, %b: tensor<1x3xf16>, %c: tensor<i32>, %d: tensor<i32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.dynamic_update_slice %a, %b, %c, %d : (tensor<2x3xf32>, tensor<1x3xf16>, tensor<i32>, tensor<i32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @dynamic_update_slice_c3(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<i32>, %d: tensor<i32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.dynamic_update_slice %a, %b, %c, %d : (tensor<2x3xf32>, tensor<3xf32>, tensor<i32>, tensor<i32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @dynamic_update_slice_c4(%a: tensor<2x3xf32>, %b: tensor<1x3xf32>, %c: tensor<i32>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.dynamic_update_slice %a, %b, %c : (tensor<2x3xf32>, tensor<1x3xf32>, tensor<i32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @dynamic_update_slice_c5(%a: tensor<2x3xf32>, %b: tensor<1x3xf32>, %c: tensor<i32>, %d: tensor<i64>) {
  // expected-error @+1 {{constraint C5)}}
  stablehlo.dynamic_update_slice %a, %b, %c, %d : (tensor<2x3xf32>, tensor<1x3xf32>, tensor<i32>, tensor<i64>) -> tensor<2x3xf32>
  return
}

// -----
func.func @dynamic_update_slice_c6(%a: tensor<2x3xf32>, %b: tensor<1x4xf32>, %c: tensor<i32>, %d: tensor<i32>) {
  // expected-error @+1 {{constraint C6)}}
  stablehlo.dynamic_update_slice %a, %b, %c, %d : (tensor<2x3xf32>, tensor<1x4xf32>, tensor<i32>, tensor<i32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @gather_c1(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c2(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 5>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c3(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c4(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [4, 3], collapsed_slice_dims = [2], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c5(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C5)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [4], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c6(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [1, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c7(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C7)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [3, 2], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c8(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C8)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 5], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c9(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C9)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 2, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c10(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C10)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [1, 0], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c11(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C11)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 5], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c12(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C12)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 2, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c13(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C13)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 1], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c14(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C14)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 4], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c15(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C15)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 3], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c16(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C16)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c17(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C17)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [0, 1], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c18(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C18)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 0], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c19(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C19)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 5], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c20(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C20)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c21(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C21)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 8>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather_c22(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C22 or C23)}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x4x8xf32>
  return
}

// -----
func.func @gather(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{index_vector_dim is given twice}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offset_dims = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3, index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @gather(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{found "offsets"}}
  "stablehlo.gather"(%a, %b) {dimension_numbers = #stablehlo.gather<offsets = [3], collapsed_slice_dims = [2, 3], operand_batching_dims = [0, 1], start_indices_batching_dims = [1, 0], start_index_map = [3, 2], index_vector_dim = 3>, slice_sizes = array<i64: 1, 1, 1, 1, 4>, indices_are_sorted = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>) -> tensor<3x2x8x4xf32>
  return
}

// -----
func.func @dynamic_gather_c20(%a: tensor<5x6xf32>, %b: tensor<3xi32>, %c: tensor<3xi32>) {
  // expected-error @+1 {{constraint C20)}}
  "stablehlo.dynamic_gather"(%a, %b, %c) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>} : (tensor<5x6xf32>, tensor<3xi32>, tensor<3xi32>) -> tensor<3x?xf32>
  return
}

// -----
func.func @scatter_c2(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c4(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c4(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x8xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x8xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c4(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x7x4xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x7x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c5(%a: tensor<3x2x8x2xi32>) {
  // expected-error @+1 {{constraint C5)}}
  "stablehlo.scatter"(%a) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<3x2x8x2xi32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c6(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xi32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xi32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c7(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C7)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [4, 3], inserted_window_dims = [2], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c8(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C8)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [4], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c9(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C9)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [1, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c10(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C10)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [3, 2], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c11(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C11)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 5], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c12(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C12)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [1, 0], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c13(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C13)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 5], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c14(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C14)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 1], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c15(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C15)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 4], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c16(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C16)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 3], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c17(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C17)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c18(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C18)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [0, 1], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c19(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C19)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c20(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C20)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 0], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c21(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C21)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 5], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c22(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C22)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = -1>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}

// -----
func.func @scatter_c23(%a: tensor<2x3x5x6x7xf32>, %b: tensor<3x2x8x2xi32>, %c: tensor<3x2x8x4xf32>) {
  // expected-error @+1 {{constraint C23)}}
  "stablehlo.scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [3], inserted_window_dims = [2, 3], input_batching_dims = [0, 1], scatter_indices_batching_dims = [1, 0], scatter_dims_to_operand_dims = [3, 2], index_vector_dim = 3>, unique_indices = true} : (tensor<2x3x5x6x7xf32>, tensor<3x2x8x2xi32>, tensor<3x2x8x4xf32>) -> tensor<2x3x5x6x7xf32>
  return
}
