// RUN: shardwright run %s
// Products, factorizations, transforms and normalizations. The expected values are those of XLA on a CPU.

func.func @main() {
  %m = stablehlo.constant dense<[[1.0, -2.0, 0.5], [4.0, 0.25, -3.0]]> : tensor<2x3xf32>
  %v = stablehlo.constant dense<[2.0, 1.0, 3.0]> : tensor<3xf32>
  %spd = stablehlo.constant dense<[[4.0, 2.0], [2.0, 5.0]]> : tensor<2x2xf32>
  %dot = "stablehlo.dot"(%m, %v) : (tensor<2x3xf32>, tensor<3xf32>) -> (tensor<2xf32>)
  check.expect_almost_eq_const %dot, dense<[1.5, -0.75]> : tensor<2xf32>
  %dot_general = "stablehlo.dot_general"(%m, %m) {dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [1], rhs_batching_dimensions = [1], lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [0]>} : (tensor<2x3xf32>, tensor<2x3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %dot_general, dense<[17.0, 4.0625, 9.25]> : tensor<3xf32>
  %einsum = "stablehlo.einsum"(%spd, %m) {einsum_config = "ab,bc->ca"} : (tensor<2x2xf32>, tensor<2x3xf32>) -> (tensor<3x2xf32>)
  check.expect_almost_eq_const %einsum, dense<[[12.0, 22.0], [-7.5, -2.75], [-4.0, -14.0]]> : tensor<3x2xf32>
  %cholesky = "stablehlo.cholesky"(%spd) {lower = true} : (tensor<2x2xf32>) -> (tensor<2x2xf32>)
  check.expect_almost_eq_const %cholesky, dense<[[2.0, 0.0], [1.0, 2.0]]> : tensor<2x2xf32>
  %triangular_solve = "stablehlo.triangular_solve"(%spd, %m) {left_side = true, lower = false, unit_diagonal = false, transpose_a = #stablehlo<transpose TRANSPOSE>} : (tensor<2x2xf32>, tensor<2x3xf32>) -> (tensor<2x3xf32>)
  check.expect_almost_eq_const %triangular_solve, dense<[[0.25, -0.5, 0.125], [0.7, 0.25, -0.65]]> : tensor<2x3xf32>
  %fft = "stablehlo.fft"(%m) {fft_type = #stablehlo<fft_type RFFT>, fft_length = array<i64: 2, 3>} : (tensor<2x3xf32>) -> (tensor<2x2xcomplex<f32>>)
  check.expect_almost_eq_const %fft, dense<[[(0.75, 0.0), (7.125, -0.6495192)], [(-1.75, 0.0), (-3.625, 4.979646)]]> : tensor<2x2xcomplex<f32>>
  %z = stablehlo.constant dense<[(0.5, -1.5), (-2.0, 0.25), (1.0, 1.0)]> : tensor<3xcomplex<f32>>
  %fft2 = "stablehlo.fft"(%z) {fft_type = #stablehlo<fft_type IFFT>, fft_length = array<i64: 3>} : (tensor<3xcomplex<f32>>) -> (tensor<3xcomplex<f32>>)
  check.expect_almost_eq_const %fft2, dense<[(-0.1666667, -0.08333334), (0.5498397, -1.574359), (0.116827, 0.157692)]> : tensor<3xcomplex<f32>>
  %fft3 = "stablehlo.fft"(%z) {fft_type = #stablehlo<fft_type IRFFT>, fft_length = array<i64: 5>} : (tensor<3xcomplex<f32>>) -> (tensor<5xf32>)
  check.expect_almost_eq_const %fft3, dense<[-0.3, -0.8010402, 1.192465, 0.5491763, -0.1406007]> : tensor<5xf32>
  %image = stablehlo.constant dense<[[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]], [[-1.0, 0.5], [2.0, 0.0], [7.0, 1.0]]]> : tensor<2x3x2xf32>
  %taps = stablehlo.constant dense<[[[1.0, 10.0]], [[-2.0, 3.0]]]> : tensor<2x1x2xf32>
  %wide = stablehlo.constant dense<[[[1.0, 10.0], [0.5, 2.0]], [[-2.0, 3.0], [4.0, 1.0]]]> : tensor<2x2x2xf32>
  %convolution = "stablehlo.convolution"(%image, %taps) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 2 : i64, batch_group_count = 1 : i64, lhs_dilation = array<i64: 2>, window_strides = array<i64: 2>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<2x3x2xf32>, tensor<2x1x2xf32>) -> (tensor<2x3x2xf32>)
  check.expect_almost_eq_const %convolution, dense<[[[-2.0, 6.0], [-6.0, 12.0], [-10.0, 18.0]], [[2.0, 1.5], [-4.0, 0.0], [-14.0, 3.0]]]> : tensor<2x3x2xf32>
  %convolution2 = "stablehlo.convolution"(%image, %wide) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1 : i64, batch_group_count = 2 : i64, rhs_dilation = array<i64: 2>} : (tensor<2x3x2xf32>, tensor<2x2x2xf32>) -> (tensor<1x1x2xf32>)
  check.expect_almost_eq_const %convolution2, dense<[[[16.0, 13.0]]]> : tensor<1x1x2xf32>
  %g = stablehlo.constant dense<[0.5, 2.0]> : tensor<2xf32>
  %h = stablehlo.constant dense<[1.5, 0.25]> : tensor<2xf32>
  %dy = stablehlo.constant dense<[[0.5, 1.0, -1.0], [2.0, 0.0, 0.25]]> : tensor<2x3xf32>
  %batch_norm_inference = "stablehlo.batch_norm_inference"(%m, %g, %h, %g, %h) {epsilon = 0.001 : f32, feature_index = 0 : i64} : (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<2x3xf32>)
  check.expect_almost_eq_const %batch_norm_inference, dense<[[1.704056, 0.4797193, 1.5], [8.234049, -6.736042, -19.71012]]> : tensor<2x3xf32>
  %batch_norm_training:3 = "stablehlo.batch_norm_training"(%m, %g, %h) {epsilon = 0.001 : f32, feature_index = 0 : i64} : (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %batch_norm_training#0, dense<[[1.944371, 0.801702, 1.753927], [2.755528, 0.1334638, -2.138992]]> : tensor<2x3xf32>
  check.expect_almost_eq_const %batch_norm_training#1, dense<[-0.1666667, 0.4166667]> : tensor<2xf32>
  check.expect_almost_eq_const %batch_norm_training#2, dense<[1.722222, 8.180556]> : tensor<2xf32>
  %batch_norm_grad:3 = "stablehlo.batch_norm_grad"(%m, %g, %h, %g, %dy) {epsilon = 0.001 : f32, feature_index = 0 : i64} : (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %batch_norm_grad#0, dense<[[-0.4107747, -3.935024, -2.116617], [-4.139216, -1.060395, 4.412072]]> : tensor<2x3xf32>
  check.expect_almost_eq_const %batch_norm_grad#1, dense<[-3.885204, 4.727595]> : tensor<2xf32>
  check.expect_almost_eq_const %batch_norm_grad#2, dense<[0.5, 2.25]> : tensor<2xf32>
  return
}
