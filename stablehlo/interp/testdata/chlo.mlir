// RUN: shardwright run %s
// CHLO ops. The expected values are those of XLA on a CPU.

func.func @main() {
  %x = stablehlo.constant dense<[-0.75, 0.125, 0.5]> : tensor<3xf32>
  %y = stablehlo.constant dense<[1.25, 2.0, 7.5]> : tensor<3xf32>
  %n = stablehlo.constant dense<[2.0, 3.0, 4.0]> : tensor<3xf32>
  %odd = stablehlo.constant dense<[0x7F800000, 0xFF800000, 1.0]> : tensor<3xf32>
  %acos = "chlo.acos"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %acos, dense<[2.418859, 1.445469, 1.047198]> : tensor<3xf32>
  %asin = "chlo.asin"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %asin, dense<[-0.8480621, 0.1253278, 0.5235988]> : tensor<3xf32>
  %asinh = "chlo.asinh"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %asinh, dense<[-0.6931472, 0.1246767, 0.4812118]> : tensor<3xf32>
  %atan = "chlo.atan"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %atan, dense<[-0.6435012, 0.124355, 0.4636475]> : tensor<3xf32>
  %atanh = "chlo.atanh"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %atanh, dense<[-0.9729551, 0.1256572, 0.5493062]> : tensor<3xf32>
  %bessel_i1e = "chlo.bessel_i1e"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %bessel_i1e, dense<[-0.1898878, 0.05526385, 0.1564208]> : tensor<3xf32>
  %cosh = "chlo.cosh"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %cosh, dense<[1.294683, 1.007823, 1.127626]> : tensor<3xf32>
  %sinh = "chlo.sinh"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %sinh, dense<[-0.8223167, 0.1253258, 0.5210953]> : tensor<3xf32>
  %tan = "chlo.tan"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %tan, dense<[-0.9315965, 0.1256551, 0.5463025]> : tensor<3xf32>
  %digamma = "chlo.digamma"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %digamma, dense<[-2.89412, -8.388492, -1.96351]> : tensor<3xf32>
  %erf = "chlo.erf"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %erf, dense<[-0.7111556, 0.1403162, 0.5204999]> : tensor<3xf32>
  %erfc = "chlo.erfc"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %erfc, dense<[1.711156, 0.8596838, 0.4795002]> : tensor<3xf32>
  %erf_inv = "chlo.erf_inv"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %erf_inv, dense<[-0.8134198, 0.1112354, 0.4769363]> : tensor<3xf32>
  %lgamma = "chlo.lgamma"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %lgamma, dense<[1.575704, 2.019418, 0.5723648]> : tensor<3xf32>
  %square = "chlo.square"(%x) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %square, dense<[0.5625, 0.015625, 0.25]> : tensor<3xf32>
  %acosh = "chlo.acosh"(%y) : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %acosh, dense<[0.6931472, 1.316958, 2.703576]> : tensor<3xf32>
  %is_inf = "chlo.is_inf"(%odd) : (tensor<3xf32>) -> (tensor<3xi1>)
  check.expect_eq_const %is_inf, dense<[true, true, false]> : tensor<3xi1>
  %is_neg_inf = "chlo.is_neg_inf"(%odd) : (tensor<3xf32>) -> (tensor<3xi1>)
  check.expect_eq_const %is_neg_inf, dense<[false, true, false]> : tensor<3xi1>
  %is_pos_inf = "chlo.is_pos_inf"(%odd) : (tensor<3xf32>) -> (tensor<3xi1>)
  check.expect_eq_const %is_pos_inf, dense<[true, false, false]> : tensor<3xi1>
  %polygamma = "chlo.polygamma"(%n, %y) : (tensor<3xf32>, tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %polygamma, dense<[-1.32774, 0.4939398, -0.002457485]> : tensor<3xf32>
  %zeta = "chlo.zeta"(%n, %y) : (tensor<3xf32>, tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %zeta, dense<[1.197329, 0.2020569, 0.0009620726]> : tensor<3xf32>
  %next_after = "chlo.next_after"(%n, %y) : (tensor<3xf32>, tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %next_after, dense<[2.0, 3.0, 4.0]> : tensor<3xf32>
  %z = stablehlo.constant dense<[(0.5, -1.5), (-2.0, 0.25)]> : tensor<2xcomplex<f32>>
  %conj = "chlo.conj"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %conj, dense<[(0.5, 1.5), (-2.0, -0.25)]> : tensor<2xcomplex<f32>>
  %acos2 = "chlo.acos"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %acos2, dense<[(1.297309, 1.226457), (2.99872, -1.328763)]> : tensor<2xcomplex<f32>>
  %acosh2 = "chlo.acosh"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %acosh2, dense<[(1.226457, -1.297309), (1.328763, 2.99872)]> : tensor<2xcomplex<f32>>
  %asin2 = "chlo.asin"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %asin2, dense<[(0.2734873, -1.226457), (-1.427924, 1.328763)]> : tensor<2xcomplex<f32>>
  %asinh2 = "chlo.asinh"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %asinh2, dense<[(1.069311, -1.171157), (-1.449208, 0.1114779)]> : tensor<2xcomplex<f32>>
  %atan2 = "chlo.atan"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %atan2, dense<[(1.276795, -0.6412373), (-1.112111, 0.04954423)]> : tensor<2xcomplex<f32>>
  %atanh2 = "chlo.atanh"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %atanh2, dense<[(0.1469467, -1.017222), (-0.5358801, 1.489878)]> : tensor<2xcomplex<f32>>
  %asin_acos_kernel = "chlo._asin_acos_kernel"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %asin_acos_kernel, dense<[(1.782429, 1.226457), (0.2877046, 1.328763)]> : tensor<2xcomplex<f32>>
  %rows = stablehlo.constant dense<[[3, 9, 9, -1], [4, 0, 7, 5]]> : tensor<2x4xi32>
  %top_k:2 = "chlo.top_k"(%rows) {k = 2 : i64} : (tensor<2x4xi32>) -> (tensor<2x2xi32>, tensor<2x2xi32>)
  check.expect_eq_const %top_k#0, dense<[[9, 9], [7, 5]]> : tensor<2x2xi32>
  check.expect_eq_const %top_k#1, dense<[[1, 2], [2, 3]]> : tensor<2x2xi32>
  %constant_like = "chlo.constant_like"(%x) {value = 2.5 : f32} : (tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %constant_like, dense<[2.5, 2.5, 2.5]> : tensor<3xf32>
  %constant = "chlo.constant"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> (tensor<2xi32>)
  check.expect_eq_const %constant, dense<[1, 2]> : tensor<2xi32>

  // Implicit broadcasting.
  %a = stablehlo.constant dense<[[2.0], [3.0]]> : tensor<2x1xf32>
  %i = stablehlo.constant dense<[[-20], [6]]> : tensor<2x1xi32>
  %j = stablehlo.constant dense<[1, 2, 5]> : tensor<3xi32>
  %p = stablehlo.constant dense<[true, false, true]> : tensor<3xi1>
  %broadcast_add = "chlo.broadcast_add"(%a, %y) : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<2x3xf32>)
  check.expect_almost_eq_const %broadcast_add, dense<[[3.25, 4.0, 9.5], [4.25, 5.0, 10.5]]> : tensor<2x3xf32>
  %broadcast_subtract = "chlo.broadcast_subtract"(%a, %y) : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<2x3xf32>)
  check.expect_almost_eq_const %broadcast_subtract, dense<[[0.75, 0.0, -5.5], [1.75, 1.0, -4.5]]> : tensor<2x3xf32>
  %broadcast_multiply = "chlo.broadcast_multiply"(%a, %y) : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<2x3xf32>)
  check.expect_almost_eq_const %broadcast_multiply, dense<[[2.5, 4.0, 15.0], [3.75, 6.0, 22.5]]> : tensor<2x3xf32>
  %broadcast_divide = "chlo.broadcast_divide"(%a, %y) : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<2x3xf32>)
  check.expect_almost_eq_const %broadcast_divide, dense<[[1.6, 1.0, 0.2666667], [2.4, 1.5, 0.4]]> : tensor<2x3xf32>
  %broadcast_maximum = "chlo.broadcast_maximum"(%a, %y) : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<2x3xf32>)
  check.expect_almost_eq_const %broadcast_maximum, dense<[[2.0, 2.0, 7.5], [3.0, 3.0, 7.5]]> : tensor<2x3xf32>
  %broadcast_minimum = "chlo.broadcast_minimum"(%a, %y) : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<2x3xf32>)
  check.expect_almost_eq_const %broadcast_minimum, dense<[[1.25, 2.0, 2.0], [1.25, 2.0, 3.0]]> : tensor<2x3xf32>
  %broadcast_atan2 = "chlo.broadcast_atan2"(%a, %y) : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<2x3xf32>)
  check.expect_almost_eq_const %broadcast_atan2, dense<[[1.012197, 0.7853982, 0.2606024], [1.176005, 0.9827937, 0.3805064]]> : tensor<2x3xf32>
  %broadcast_remainder = "chlo.broadcast_remainder"(%a, %y) : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<2x3xf32>)
  check.expect_almost_eq_const %broadcast_remainder, dense<[[0.75, 0.0, 2.0], [0.5, 1.0, 3.0]]> : tensor<2x3xf32>
  %broadcast_next_after = "chlo.broadcast_next_after"(%n, %y) : (tensor<3xf32>, tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %broadcast_next_after, dense<[2.0, 3.0, 4.0]> : tensor<3xf32>
  %broadcast_polygamma = "chlo.broadcast_polygamma"(%n, %y) : (tensor<3xf32>, tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %broadcast_polygamma, dense<[-1.32774, 0.4939398, -0.002457485]> : tensor<3xf32>
  %broadcast_zeta = "chlo.broadcast_zeta"(%n, %y) : (tensor<3xf32>, tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %broadcast_zeta, dense<[1.197329, 0.2020569, 0.0009620726]> : tensor<3xf32>
  %broadcast_and = "chlo.broadcast_and"(%i, %j) : (tensor<2x1xi32>, tensor<3xi32>) -> (tensor<2x3xi32>)
  check.expect_eq_const %broadcast_and, dense<[[0, 0, 4], [0, 2, 4]]> : tensor<2x3xi32>
  %broadcast_or = "chlo.broadcast_or"(%i, %j) : (tensor<2x1xi32>, tensor<3xi32>) -> (tensor<2x3xi32>)
  check.expect_eq_const %broadcast_or, dense<[[-19, -18, -19], [7, 6, 7]]> : tensor<2x3xi32>
  %broadcast_xor = "chlo.broadcast_xor"(%i, %j) : (tensor<2x1xi32>, tensor<3xi32>) -> (tensor<2x3xi32>)
  check.expect_eq_const %broadcast_xor, dense<[[-19, -18, -23], [7, 4, 3]]> : tensor<2x3xi32>
  %broadcast_power = "chlo.broadcast_power"(%i, %j) : (tensor<2x1xi32>, tensor<3xi32>) -> (tensor<2x3xi32>)
  check.expect_eq_const %broadcast_power, dense<[[-20, 400, -3200000], [6, 36, 7776]]> : tensor<2x3xi32>
  %broadcast_shift_left = "chlo.broadcast_shift_left"(%i, %j) : (tensor<2x1xi32>, tensor<3xi32>) -> (tensor<2x3xi32>)
  check.expect_eq_const %broadcast_shift_left, dense<[[-40, -80, -640], [12, 24, 192]]> : tensor<2x3xi32>
  %broadcast_shift_right_arithmetic = "chlo.broadcast_shift_right_arithmetic"(%i, %j) : (tensor<2x1xi32>, tensor<3xi32>) -> (tensor<2x3xi32>)
  check.expect_eq_const %broadcast_shift_right_arithmetic, dense<[[-10, -5, -1], [3, 1, 0]]> : tensor<2x3xi32>
  %broadcast_shift_right_logical = "chlo.broadcast_shift_right_logical"(%i, %j) : (tensor<2x1xi32>, tensor<3xi32>) -> (tensor<2x3xi32>)
  check.expect_eq_const %broadcast_shift_right_logical, dense<[[2147483638, 1073741819, 134217727], [3, 1, 0]]> : tensor<2x3xi32>
  %broadcast_complex = "chlo.broadcast_complex"(%a, %y) : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<2x3xcomplex<f32>>)
  check.expect_almost_eq_const %broadcast_complex, dense<[[(2.0, 1.25), (2.0, 2.0), (2.0, 7.5)], [(3.0, 1.25), (3.0, 2.0), (3.0, 7.5)]]> : tensor<2x3xcomplex<f32>>
  %broadcast_compare = "chlo.broadcast_compare"(%a, %y) {comparison_direction = #chlo<comparison_direction GT>} : (tensor<2x1xf32>, tensor<3xf32>) -> (tensor<2x3xi1>)
  check.expect_eq_const %broadcast_compare, dense<[[true, false, false], [true, true, false]]> : tensor<2x3xi1>
  %broadcast_select = "chlo.broadcast_select"(%p, %x, %y) : (tensor<3xi1>, tensor<3xf32>, tensor<3xf32>) -> (tensor<3xf32>)
  check.expect_almost_eq_const %broadcast_select, dense<[-0.75, 2.0, 0.5]> : tensor<3xf32>
  return
}
