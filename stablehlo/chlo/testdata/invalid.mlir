// RUN: sdy-opt %s --split-input-file --verify-diagnostics

func.func @broadcast_add(%a: tensor<2x2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{sizes 2 and 3 meet}}
  chlo.broadcast_add %a, %b : (tensor<2x2xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @broadcast_add(%a: tensor<2x1xf32>, %b: tensor<3xf16>) {
  // expected-error @+1 {{one element type}}
  chlo.broadcast_add %a, %b : (tensor<2x1xf32>, tensor<3xf16>) -> tensor<2x3xf32>
  return
}

// -----
func.func @broadcast_add(%a: tensor<2x1xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{give tensor<2x3xf32>}}
  chlo.broadcast_add %a, %b : (tensor<2x1xf32>, tensor<3xf32>) -> tensor<2x1xf32>
  return
}

// -----
func.func @broadcast_add(%a: tensor<2xf32>, %b: tensor<2x3xf32>) {
  // expected-error @+1 {{outside [0, 2)}}
  chlo.broadcast_add %a, %b {broadcast_dimensions = array<i64: 2>} : (tensor<2xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @broadcast_add(%a: tensor<2xf32>, %b: tensor<2x3xf32>) {
  // expected-error @+1 {{must have length 1}}
  chlo.broadcast_add %a, %b {broadcast_dimensions = array<i64: 0, 1>} : (tensor<2xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @broadcast_compare(%a: tensor<?xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{expected one of EQ}}
  chlo.broadcast_compare %a, %b {comparison_direction = #chlo<comparison_direction LESS>, compare_type = #chlo<comparison_type TOTALORDER>} : (tensor<?xf32>, tensor<f32>) -> tensor<?xi1>
  return
}

// -----
func.func @broadcast_select(%a: tensor<2x2xi1>, %b: tensor<3xf32>, %c: tensor<f32>) {
  // expected-error @+1 {{cannot be broadcast}}
  chlo.broadcast_select %a, %b, %c : (tensor<2x2xi1>, tensor<3xf32>, tensor<f32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @constant_like(%a: tensor<?xi32>) {
  // expected-error @+1 {{give tensor<?xf64>}}
  "chlo.constant_like"(%a) {value = 1.5 : f64} : (tensor<?xi32>) -> tensor<?xf32>
  return
}

// -----
func.func @constant_like(%a: tensor<?xi32>) {
  // expected-error @+1 {{value must be an integer}}
  "chlo.constant_like"(%a) {value = "one"} : (tensor<?xi32>) -> tensor<?xf32>
  return
}

// -----
func.func @top_k(%a: tensor<4x3xf32>) {
  // expected-error @+1 {{at least k = 4}}
  "chlo.top_k"(%a) {k = 4} : (tensor<4x3xf32>) -> (tensor<4x2xf32>, tensor<4x2xi32>)
  return
}

// -----
func.func @top_k(%a: tensor<4x3xf32>) {
  // expected-error @+1 {{k must be at least 0}}
  "chlo.top_k"(%a) {k = -1} : (tensor<4x3xf32>) -> (tensor<4x2xf32>, tensor<4x2xi32>)
  return
}

// -----
func.func @scan(%a: tensor<2x5xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{outside [0, 2)}}
  chlo.scan(%a) inits (%b) dimension = 2 attributes {is_reverse = true} {
  ^bb0(%x: tensor<2xf32>, %y: tensor<f32>):
    stablehlo.return %x, %y : tensor<2xf32>, tensor<f32>
  } : (tensor<2x5xf32>, tensor<f32>) -> (tensor<2x5xf32>, tensor<f32>)
  return
}

// -----
func.func @scan(%a: tensor<2x5xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{the scan has 4 steps}}
  chlo.scan(%a) inits (%b) dimension = 1 attributes {scan_dim_size = 4} {
  ^bb0(%x: tensor<2xf32>, %y: tensor<f32>):
    stablehlo.return %x, %y : tensor<2xf32>, tensor<f32>
  } : (tensor<2x5xf32>, tensor<f32>) -> (tensor<2x5xf32>, tensor<f32>)
  return
}

// -----
func.func @scan(%a: tensor<2x5xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{must be a slice of its input}}
  chlo.scan(%a) inits (%b) dimension = 0 attributes {is_reverse = true} {
  ^bb0(%x: tensor<2xf32>, %y: tensor<f32>):
    stablehlo.return %x, %y : tensor<2xf32>, tensor<f32>
  } : (tensor<2x5xf32>, tensor<f32>) -> (tensor<2x5xf32>, tensor<f32>)
  return
}

// -----
func.func @scan(%a: tensor<2x5xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{the types of the inits}}
  chlo.scan(%a) inits (%b) dimension = 1 attributes {is_reverse = true} {
  ^bb0(%x: tensor<2xf32>, %y: tensor<f32>):
    stablehlo.return %x, %y : tensor<2xf32>, tensor<f32>
  } : (tensor<2x5xf32>, tensor<2xf32>) -> (tensor<2x5xf32>, tensor<f32>)
  return
}

// -----
func.func @scan(%a: tensor<2x5xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{must take 2 arguments}}
  chlo.scan(%a) inits (%b) dimension = 1 attributes {is_reverse = true} {
  ^bb0(%x: tensor<2xf32>, %y: tensor<f32>, %w: tensor<f32>):
    stablehlo.return %x, %y : tensor<2xf32>, tensor<f32>
  } : (tensor<2x5xf32>, tensor<f32>) -> (tensor<2x5xf32>, tensor<f32>)
  return
}

// -----
func.func @scan(%a: tensor<f32>) {
  // expected-error @+1 {{cannot be stacked}}
  chlo.scan() inits (%a) dimension = 1 attributes {scan_dim_size = 4} {
  ^bb0(%y: tensor<f32>):
    stablehlo.return %y, %y : tensor<f32>, tensor<f32>
  } : (tensor<f32>) -> (tensor<4xf32>, tensor<f32>)
  return
}

// -----
func.func @scan(%a: tensor<f32>) {
  // expected-error @+1 {{at least one input or output}}
  chlo.scan() inits (%a) dimension = 0 attributes {scan_dim_size = 4} {
  ^bb0(%y: tensor<f32>):
    stablehlo.return %y : tensor<f32>
  } : (tensor<f32>) -> tensor<f32>
  return
}

// -----
func.func @ragged_dot(%a: tensor<8x4xf32>, %b: tensor<3x4x5xf32>, %c: tensor<2xi32>) {
  // expected-error @+1 {{rhs has 3 groups}}
  "chlo.ragged_dot"(%a, %b, %c) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>, precision_config = [#chlo<precision HIGH>, #chlo<precision DEFAULT>]} : (tensor<8x4xf32>, tensor<3x4x5xf32>, tensor<2xi32>) -> tensor<8x5xf32>
  return
}

// -----
func.func @ragged_dot(%a: tensor<8x4xf32>, %b: tensor<3x4x5xf32>, %c: tensor<2x3xi32>) {
  // expected-error @+1 {{group_sizes must be a vector}}
  "chlo.ragged_dot"(%a, %b, %c) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>, precision_config = [#chlo<precision HIGH>, #chlo<precision DEFAULT>]} : (tensor<8x4xf32>, tensor<3x4x5xf32>, tensor<2x3xi32>) -> tensor<8x5xf32>
  return
}

// -----
func.func @ragged_dot(%a: tensor<8x4xf32>, %b: tensor<3x4x5xf32>, %c: tensor<3xi32>) {
  // expected-error @+1 {{must have length 1}}
  "chlo.ragged_dot"(%a, %b, %c) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [], rhs_group_dimensions = [0]>, precision_config = [#chlo<precision HIGH>, #chlo<precision DEFAULT>]} : (tensor<8x4xf32>, tensor<3x4x5xf32>, tensor<3xi32>) -> tensor<8x5xf32>
  return
}

// -----
func.func @ragged_dot(%a: tensor<8x4xf32>, %b: tensor<3x4x5xf32>, %c: tensor<3xi32>) {
  // expected-error @+1 {{one group dimension}}
  "chlo.ragged_dot"(%a, %b, %c) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [1], rhs_group_dimensions = [0]>, precision_config = [#chlo<precision HIGH>, #chlo<precision DEFAULT>]} : (tensor<8x4xf32>, tensor<3x4x5xf32>, tensor<3xi32>) -> tensor<8x5xf32>
  return
}

// -----
func.func @ragged_dot(%a: tensor<8x4xf32>, %b: tensor<3x4x5xf32>, %c: tensor<3xi32>) {
  // expected-error @+1 {{occurs twice}}
  "chlo.ragged_dot"(%a, %b, %c) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [1]>, precision_config = [#chlo<precision HIGH>, #chlo<precision DEFAULT>]} : (tensor<8x4xf32>, tensor<3x4x5xf32>, tensor<3xi32>) -> tensor<8x5xf32>
  return
}
