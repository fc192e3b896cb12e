// RUN: sdy-opt %s --split-input-file --verify-diagnostics

func.func @batch_norm_grad_c3(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<3xf32>, %d: tensor<3xf32>, %e: tensor<4x3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.batch_norm_grad"(%a, %b, %c, %d, %e) {epsilon = 0.5 : f32, feature_index = 1} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<4x3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}

// -----
func.func @batch_norm_grad_c4(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<3xf32>, %d: tensor<2xf32>, %e: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.batch_norm_grad"(%a, %b, %c, %d, %e) {epsilon = 0.5 : f32, feature_index = 1} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2xf32>, tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}

// -----
func.func @batch_norm_grad_c5(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<3xf32>, %d: tensor<3xf32>, %e: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C5)}}
  "stablehlo.batch_norm_grad"(%a, %b, %c, %d, %e) {epsilon = 0.5 : f32, feature_index = 0} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}

// -----
func.func @batch_norm_inference_c1(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<3xf32>, %d: tensor<3xf32>, %e: tensor<3xf32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.batch_norm_inference"(%a, %b, %c, %d, %e) {epsilon = 0.5 : f32, feature_index = 2} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @batch_norm_inference_c2(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<3xf32>, %d: tensor<3xf32>, %e: tensor<3xf16>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.batch_norm_inference"(%a, %b, %c, %d, %e) {epsilon = 0.5 : f32, feature_index = 1} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf16>) -> tensor<2x3xf32>
  return
}

// -----
func.func @batch_norm_inference_c6(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<3xf32>, %d: tensor<3xf32>, %e: tensor<2xf32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.batch_norm_inference"(%a, %b, %c, %d, %e) {epsilon = 0.5 : f32, feature_index = 1} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @batch_norm_training_c3(%a: tensor<2x3xf32>, %b: tensor<3xf32>, %c: tensor<3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.batch_norm_training"(%a, %b, %c) {epsilon = 0.5 : f32, feature_index = 0} : (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<2x3xf32>, tensor<3xf32>, tensor<3xf32>)
  return
}

// -----
func.func @cholesky_c2(%a: tensor<3xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.cholesky %a, lower = true : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// -----
func.func @cholesky_c3(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.cholesky %a, lower = true : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @triangular_solve_c1(%a: tensor<2x3x3xf16>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose ADJOINT>} : (tensor<2x3x3xf16>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// -----
func.func @triangular_solve_c2(%a: tensor<3x3xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose ADJOINT>} : (tensor<3x3xf32>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// -----
func.func @triangular_solve_c3(%a: tensor<5x3x3xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose ADJOINT>} : (tensor<5x3x3xf32>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// -----
func.func @triangular_solve_c3(%a: tensor<2x3x3xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.triangular_solve"(%a, %b) {left_side = false, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose ADJOINT>} : (tensor<2x3x3xf32>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// -----
func.func @triangular_solve_i6(%a: tensor<2x3x3xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint I6)}}
  "stablehlo.triangular_solve"(%a, %b) {left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose TRANSPOSE_INVALID>} : (tensor<2x3x3xf32>, tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return
}

// -----
func.func @dot(%a: tensor<2x3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{vectors or matrices}}
  stablehlo.dot %a, %b, precision = [HIGH, HIGHEST] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----
func.func @dot_general_c1(%a: tensor<2x3x4xbf16>, %b: tensor<4x2x5xbf16>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [], contracting_dims = [2] x [0], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<4x2x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c2(%a: tensor<2x3x4xbf16>, %b: tensor<4x2x5xbf16>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [1], contracting_dims = [2] x [], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<4x2x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c3(%a: tensor<2x3x4xbf16>, %b: tensor<4x2x5xbf16>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [1], contracting_dims = [0] x [0], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<4x2x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c4(%a: tensor<2x3x4xbf16>, %b: tensor<4x2x5xbf16>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [1], contracting_dims = [2] x [1], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<4x2x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c5(%a: tensor<2x3x4xbf16>, %b: tensor<4x2x5xbf16>) {
  // expected-error @+1 {{constraint C5)}}
  stablehlo.dot_general %a, %b, batching_dims = [3] x [1], contracting_dims = [2] x [0], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<4x2x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c6(%a: tensor<2x3x4xbf16>, %b: tensor<4x2x5xbf16>) {
  // expected-error @+1 {{constraint C6)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [1], contracting_dims = [-1] x [0], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<4x2x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c7(%a: tensor<2x3x4xbf16>, %b: tensor<4x2x5xbf16>) {
  // expected-error @+1 {{constraint C7)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [3], contracting_dims = [2] x [0], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<4x2x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c8(%a: tensor<2x3x4xbf16>, %b: tensor<4x2x5xbf16>) {
  // expected-error @+1 {{constraint C8)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [1], contracting_dims = [2] x [3], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<4x2x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c9(%a: tensor<2x3x4xbf16>, %b: tensor<4x3x5xbf16>) {
  // expected-error @+1 {{constraint C9)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [1], contracting_dims = [2] x [0], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<4x3x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c10(%a: tensor<2x3x4xbf16>, %b: tensor<3x2x5xbf16>) {
  // expected-error @+1 {{constraint C10)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [1], contracting_dims = [2] x [0], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<3x2x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c11(%a: tensor<2x3x4xbf16>, %b: tensor<4x2x5xbf16>) {
  // expected-error @+1 {{constraint C11)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [1], contracting_dims = [2] x [0], precision = [DEFAULT, HIGH, HIGH] : (tensor<2x3x4xbf16>, tensor<4x2x5xbf16>) -> tensor<2x3x5xf32>
  return
}

// -----
func.func @dot_general_c12(%a: tensor<2x3x4xbf16>, %b: tensor<4x2x5xbf16>) {
  // expected-error @+1 {{constraint C12)}}
  stablehlo.dot_general %a, %b, batching_dims = [0] x [1], contracting_dims = [2] x [0], precision = [DEFAULT, HIGH] : (tensor<2x3x4xbf16>, tensor<4x2x5xbf16>) -> tensor<2x5x3xf32>
  return
}

// -----
func.func @dot_general_c21(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{constraint C21)}}
  stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], precision = [DEFAULT, HIGH], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 3, allow_imprecise_accumulation = false> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}

// -----
func.func @dot_general_c22(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{constraint C22)}}
  stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 0, rhs_component_count = 1, num_primitive_operations = 3, allow_imprecise_accumulation = false> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}

// -----
func.func @dot_general_c24(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{constraint C24)}}
  stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 0, allow_imprecise_accumulation = false> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}

// -----
func.func @dot_general(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{no known hardware}}
  stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 4, allow_imprecise_accumulation = false> : (tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}

// -----
func.func @dot_general_c14(%a: tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, %b: tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C14)}}
  stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) -> tensor<2x2xf32>
  return
}

// -----
func.func @dot_general_c15(%a: tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, %b: tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>) {
  // expected-error @+1 {{constraint C15)}}
  stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>) -> tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>
  return
}

// -----
func.func @dot_general_c16(%a: tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, %b: tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C16)}}
  stablehlo.dot_general %a, %b, contracting_dims = [1] x [1] : (tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>
  return
}

// -----
func.func @dot_general_c17(%a: tensor<2x2x!quant.uniform<i16:f32, 0.5>>, %b: tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C17)}}
  stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x2x!quant.uniform<i16:f32, 0.5>>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>
  return
}

// -----
func.func @dot_general_c18(%a: tensor<2x2x!quant.uniform<i8:f16, 0.5>>, %b: tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C18)}}
  stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x2x!quant.uniform<i8:f16, 0.5>>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>
  return
}

// -----
func.func @dot_general_c19(%a: tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, %b: tensor<2x2x!quant.uniform<i8:f32, 0.5>>) {
  // expected-error @+1 {{constraint C19)}}
  stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, tensor<2x2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>
  return
}

// -----
func.func @dot_general_c20(%a: tensor<2x2xf16>, %b: tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C20)}}
  stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] : (tensor<2x2xf16>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) -> tensor<2x2xf32>
  return
}

// -----
func.func @convolution_c1(%a: tensor<2x8x6xf32>, %b: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c2(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2, 2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c3(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [0], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c4(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1], [0, 0]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c5(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C5)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3, 3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c6(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C6)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [0], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c7(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C7)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4, 4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c8(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C8)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [0], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c9(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C9)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true, false]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c10(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C10)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 4, feature_group_count = 1} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c11(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C11)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 4} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c12(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C12)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c14(%a: tensor<2x8x6xf32>, %b: tensor<2x6x4xf32>) {
  // expected-error @+1 {{constraint C14)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x6x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c15(%a: tensor<2x8x6xf32>, %b: tensor<2x6x3xf32>) {
  // expected-error @+1 {{constraint C15)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 2, feature_group_count = 1} : (tensor<2x8x6xf32>, tensor<2x6x3xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c16(%a: tensor<2x8x6xf32>, %b: tensor<2x3x5xf32>) {
  // expected-error @+1 {{constraint C16)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x5xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c17(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C17)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c19(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C19)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c21(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C21)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 0} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c22(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C22)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 0, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c23(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C23)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 2, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c25(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C25 or C26)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x8xf32>
  return
}

// -----
func.func @convolution_c27(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf16>) {
  // expected-error @+1 {{constraint C27)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf16>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c28(%a: tensor<2x8x6x!quant.uniform<i8:f32, 0.5>>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{constraint C28)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6x!quant.uniform<i8:f32, 0.5>>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c29(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4x!quant.uniform<i8:f32:0, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C29)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4x!quant.uniform<i8:f32:0, {0.5,0.25}>>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution_c30(%a: tensor<2x8x6x!quant.uniform<i8:f32, 0.5>>, %b: tensor<2x3x2x!quant.uniform<i8:f32:2, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C30)}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6x!quant.uniform<i8:f32, 0.5>>, tensor<2x3x2x!quant.uniform<i8:f32:2, {0.5,0.25}>>) -> tensor<2x2x9x!quant.uniform<i8:f32:1, {0.5,0.25}>>
  return
}

// -----
func.func @convolution(%a: tensor<2x8x6xf32>, %b: tensor<0x3x4xf32>) {
  // expected-error @+1 {{empty spatial dimension}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<0x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{once each}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 1, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1, -1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @convolution(%a: tensor<2x8x6xf32>, %b: tensor<2x3x4xf32>) {
  // expected-error @+1 {{a padding is a pair}}
  stablehlo.convolution(%a, %b) dim_numbers = [b, 0, f]x[0, i, o]->[f, b, 0], window = {stride = [2], pad = [[1]], lhs_dilate = [3], rhs_dilate = [4], reverse = [true]} {batch_group_count = 1, feature_group_count = 2} : (tensor<2x8x6xf32>, tensor<2x3x4xf32>) -> tensor<4x2x9xf32>
  return
}

// -----
func.func @dynamic_conv_c4(%a: tensor<2x8x3xf32>, %b: tensor<3x3x4xf32>) {
  %c = stablehlo.constant dense<1> : tensor<2x2xi64>
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.dynamic_conv"(%a, %b, %c) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, batch_group_count = 1, feature_group_count = 1} : (tensor<2x8x3xf32>, tensor<3x3x4xf32>, tensor<2x2xi64>) -> tensor<2x8x4xf32>
  return
}

// -----
func.func @dynamic_conv_c13(%a: tensor<2x8x3xf32>, %b: tensor<3x3x4xf32>) {
  %c = stablehlo.constant dense<[[1, 1]]> : tensor<1x2xi64>
  // expected-error @+1 {{constraint C13)}}
  "stablehlo.dynamic_conv"(%a, %b, %c) {dimension_numbers = #stablehlo.conv<raw input_spatial_dimensions = [1]>, batch_group_count = 1, feature_group_count = 1} : (tensor<2x8x3xf32>, tensor<3x3x4xf32>, tensor<1x2xi64>) -> tensor<2x8x4xf32>
  return
}

// -----
func.func @dynamic_conv_c25(%a: tensor<2x8x3xf32>, %b: tensor<3x3x4xf32>) {
  %c = stablehlo.constant dense<[[1, 2]]> : tensor<1x2xi64>
  // expected-error @+1 {{constraint C25 or C26)}}
  "stablehlo.dynamic_conv"(%a, %b, %c) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, batch_group_count = 1, feature_group_count = 1} : (tensor<2x8x3xf32>, tensor<3x3x4xf32>, tensor<1x2xi64>) -> tensor<2x8x4xf32>
  return
}

// -----
func.func @fft_c1(%a: tensor<3x8xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.fft %a, type = RFFT, length = [1, 3, 8] : (tensor<3x8xf32>) -> tensor<3x5xcomplex<f32>>
  return
}

// -----
func.func @fft_c2(%a: tensor<3x8xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.fft %a, type = FFT, length = [3, 8] : (tensor<3x8xf32>) -> tensor<3x5xcomplex<f32>>
  return
}

// -----
func.func @fft_c3(%a: tensor<3x8xf32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.fft %a, type = RFFT, length = [] : (tensor<3x8xf32>) -> tensor<3x5xcomplex<f32>>
  return
}

// -----
func.func @fft_c4(%a: tensor<3x8xf32>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.fft %a, type = RFFT, length = [3, 9] : (tensor<3x8xf32>) -> tensor<3x5xcomplex<f32>>
  return
}

// -----
func.func @fft_c2(%a: tensor<3x8xf32>) {
  // expected-error @+1 {{constraint C2 or C5)}}
  stablehlo.fft %a, type = RFFT, length = [3, 8] : (tensor<3x8xf32>) -> tensor<3x4xcomplex<f32>>
  return
}
