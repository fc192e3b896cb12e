// RUN: sdy-opt %s --chlo-legalize-to-stablehlo -o %t
// RUN: FileCheck %s --input-file %t --implicit-check-not chlo.
// RUN: shardwright run %t

// CHECK: func @main
func.func @main() {
  call @top_k() : () -> ()
  call @broadcasts() : () -> ()
  call @branch_cuts() : () -> ()
  call @scan() : () -> ()
  call @ragged_dot() : () -> ()
  return
}

// Ties keep their order, and 0.0 is above -0.0.
func.func private @top_k() {
  %x = chlo.constant dense<[[1.0, 3.0, 3.0, 2.0], [-0.0, -1.0, 0.0, 0x7F800000]]> : tensor<2x4xf32>
  %values, %indices = chlo.top_k(%x, k = 3) : tensor<2x4xf32> -> (tensor<2x3xf32>, tensor<2x3xi32>)
  check.expect_eq_const %values, dense<[[3.0, 3.0, 2.0], [0x7F800000, 0.0, -0.0]]> : tensor<2x3xf32>
  check.expect_eq_const %indices, dense<[[1, 2, 3], [3, 2, 0]]> : tensor<2x3xi32>
  return
}

func.func private @broadcasts() {
  %x = stablehlo.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %rows = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %p = chlo.broadcast_compare %x, %rows {broadcast_dimensions = array<i64: 0>, comparison_direction = #chlo<comparison_direction EQ>} : (tensor<2x2xi32>, tensor<2xi32>) -> tensor<2x2xi1>
  %nines = "chlo.constant_like"(%x) {value = 9 : i32} : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %0 = chlo.broadcast_select %p, %rows, %nines : (tensor<2x2xi1>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %0, dense<[[9, 3], [2, 9]]> : tensor<2x2xi32>
  return
}

func.func private @branch_cuts() {
  %z = stablehlo.constant dense<[(2.0, 0.0), (2.0, -0.0), (-1.0e30, 1.0e30)]> : tensor<3xcomplex<f32>>
  %0 = chlo.asin %z : tensor<3xcomplex<f32>> -> tensor<3xcomplex<f32>>
  check.expect_almost_eq_const %0, dense<[(1.570796, 1.316958), (1.570796, -1.316958), (-0.785398, 70.117274)]> : tensor<3xcomplex<f32>>
  %1 = chlo.atanh %z : tensor<3xcomplex<f32>> -> tensor<3xcomplex<f32>>
  check.expect_almost_eq_const %1, dense<[(0.549306, 1.570796), (0.549306, -1.570796), (0.0, 1.570796)]> : tensor<3xcomplex<f32>>
  return
}

func.func private @scan() {
  %x = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %init = stablehlo.constant dense<[100, 200]> : tensor<2xi32>
  %0:2 = chlo.scan(%x) inits (%init) dimension=1 attributes {is_reverse = true} {
  ^bb0(%input: tensor<2xi32>, %carry: tensor<2xi32>):
    %square = chlo.broadcast_multiply %input, %input : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %sum = stablehlo.add %square, %carry : tensor<2xi32>
    stablehlo.return %carry, %sum : tensor<2xi32>, tensor<2xi32>
  } : (tensor<2x3xi32>, tensor<2xi32>) -> (tensor<2x3xi32>, tensor<2xi32>)
  check.expect_eq_const %0#0, dense<[[113, 109, 100], [261, 236, 200]]> : tensor<2x3xi32>
  check.expect_eq_const %0#1, dense<[114, 277]> : tensor<2xi32>
  %none = stablehlo.constant dense<> : tensor<0x2xi32>
  %1:2 = chlo.scan(%none) inits (%init) dimension=0 {
  ^bb0(%input: tensor<2xi32>, %carry: tensor<2xi32>):
    stablehlo.return %input, %input : tensor<2xi32>, tensor<2xi32>
  } : (tensor<0x2xi32>, tensor<2xi32>) -> (tensor<0x2xi32>, tensor<2xi32>)
  check.expect_eq_const %1#1, dense<[100, 200]> : tensor<2xi32>
  return
}

// The empty group's infinity reaches no row, and the last row is in no group.
func.func private @ragged_dot() {
  %sizes = stablehlo.constant dense<[1, 0, 2]> : tensor<3xi32>
  %lhs = stablehlo.constant dense<[[1.0], [2.0], [3.0], [4.0]]> : tensor<4x1xf32>
  %rhs = stablehlo.constant dense<[[[10.0]], [[0x7F800000]], [[100.0]]]> : tensor<3x1x1xf32>
  %0 = "chlo.ragged_dot"(%lhs, %rhs, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>} : (tensor<4x1xf32>, tensor<3x1x1xf32>, tensor<3xi32>) -> tensor<4x1xf32>
  check.expect_eq_const %0, dense<[[10.0], [200.0], [300.0], [0.0]]> : tensor<4x1xf32>
  %1 = "chlo.ragged_dot"(%lhs, %lhs, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [0]>} : (tensor<4x1xf32>, tensor<4x1xf32>, tensor<3xi32>) -> tensor<3x1x1xf32>
  check.expect_eq_const %1, dense<[[[1.0]], [[0.0]], [[13.0]]]> : tensor<3x1x1xf32>
  %batch = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %each = stablehlo.constant dense<[[2, 0], [1, 1]]> : tensor<2x2xi64>
  %2 = "chlo.ragged_dot"(%batch, %batch, %each) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [1]>} : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xi64>) -> tensor<2x2xf32>
  check.expect_eq_const %2, dense<[[5.0, 9.0], [0.0, 16.0]]> : tensor<2x2xf32>
  %3 = "chlo.ragged_dot"(%batch, %batch, %sizes) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0]>} : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<3xi32>) -> tensor<2xf32>
  check.expect_eq_const %3, dense<[5.0, 25.0]> : tensor<2xf32>
  return
}
