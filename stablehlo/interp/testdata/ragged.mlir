// RUN: shardwright run %s
// Ops that work on groups or slices in turn, and others that XLA on a CPU lacks.

func.func @main() {
  // The last row is in no group.
  %lhs = stablehlo.constant dense<[[1, 2], [3, 4], [5, 6], [7, 8]]> : tensor<4x2xi32>
  %experts = stablehlo.constant dense<[[[1], [10]], [[100], [-1]]]> : tensor<2x2x1xi32>
  %sizes = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %rows = "chlo.ragged_dot"(%lhs, %experts, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>} : (tensor<4x2xi32>, tensor<2x2x1xi32>, tensor<2xi32>) -> tensor<4x1xi32>
  check.expect_eq_const %rows, dense<[[21], [296], [494], [0]]> : tensor<4x1xi32>
  %sums = "chlo.ragged_dot"(%lhs, %lhs, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [0]>} : (tensor<4x2xi32>, tensor<4x2xi32>, tensor<2xi32>) -> tensor<2x2x2xi32>
  check.expect_eq_const %sums, dense<[[[1, 2], [2, 4]], [[34, 42], [42, 52]]]> : tensor<2x2x2xi32>

  %scan:2 = chlo.scan(%lhs) inits (%sizes) dimension = 0 attributes {is_reverse = true} {
  ^bb0(%row: tensor<2xi32>, %carry: tensor<2xi32>):
    %next = stablehlo.add %row, %carry : tensor<2xi32>
    stablehlo.return %carry, %next : tensor<2xi32>, tensor<2xi32>
  } : (tensor<4x2xi32>, tensor<2xi32>) -> (tensor<4x2xi32>, tensor<2xi32>)
  check.expect_eq_const %scan#0, dense<[[16, 20], [13, 16], [8, 10], [1, 2]]> : tensor<4x2xi32>
  check.expect_eq_const %scan#1, dense<[17, 22]> : tensor<2xi32>

  %columns = "stablehlo.unary_einsum"(%lhs) {einsum_config = "ab->b"} : (tensor<4x2xi32>) -> tensor<2xi32>
  check.expect_eq_const %columns, dense<[16, 20]> : tensor<2xi32>
  %traces = "stablehlo.unary_einsum"(%sums) {einsum_config = "gii->g"} : (tensor<2x2x2xi32>) -> tensor<2xi32>
  check.expect_eq_const %traces, dense<[5, 86]> : tensor<2xi32>

  %bytes = stablehlo.constant dense<[100, -100]> : tensor<2xi8>
  %factor = stablehlo.constant dense<64> : tensor<2xi8>
  %high = "chlo.mulhi"(%bytes, %factor) : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  check.expect_eq_const %high, dense<[25, -25]> : tensor<2xi8>
  return
}
