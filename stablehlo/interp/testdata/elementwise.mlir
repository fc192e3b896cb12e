// RUN: shardwright run %s
// Elementwise ops. The expected values are those of XLA on a CPU.

func.func @main() {
  %x = stablehlo.constant dense<[-2.5, -0.25, 0.5, 1.5]> : tensor<4xf32>
  %y = stablehlo.constant dense<[3.0, 0.75, 2.0, 0.125]> : tensor<4xf32>
  %abs = "stablehlo.abs"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %abs, dense<[2.5, 0.25, 0.5, 1.5]> : tensor<4xf32>
  %ceil = "stablehlo.ceil"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %ceil, dense<[-2.0, -0.0, 1.0, 2.0]> : tensor<4xf32>
  %floor = "stablehlo.floor"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %floor, dense<[-3.0, -1.0, 0.0, 1.0]> : tensor<4xf32>
  %negate = "stablehlo.negate"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %negate, dense<[2.5, 0.25, -0.5, -1.5]> : tensor<4xf32>
  %round_nearest_afz = "stablehlo.round_nearest_afz"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %round_nearest_afz, dense<[-3.0, -0.0, 1.0, 2.0]> : tensor<4xf32>
  %round_nearest_even = "stablehlo.round_nearest_even"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %round_nearest_even, dense<[-2.0, -0.0, 0.0, 2.0]> : tensor<4xf32>
  %sign = "stablehlo.sign"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %sign, dense<[-1.0, -1.0, 1.0, 1.0]> : tensor<4xf32>
  %cbrt = "stablehlo.cbrt"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %cbrt, dense<[-1.357209, -0.6299605, 0.7937005, 1.144714]> : tensor<4xf32>
  %cosine = "stablehlo.cosine"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %cosine, dense<[-0.8011436, 0.9689124, 0.8775826, 0.0707372]> : tensor<4xf32>
  %sine = "stablehlo.sine"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %sine, dense<[-0.5984721, -0.247404, 0.4794255, 0.997495]> : tensor<4xf32>
  %tan = "stablehlo.tan"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %tan, dense<[0.7470223, -0.2553419, 0.5463025, 14.10142]> : tensor<4xf32>
  %tanh = "stablehlo.tanh"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %tanh, dense<[-0.9866143, -0.2449187, 0.4621172, 0.9051482]> : tensor<4xf32>
  %exponential = "stablehlo.exponential"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %exponential, dense<[0.082085, 0.7788008, 1.648721, 4.481689]> : tensor<4xf32>
  %exponential_minus_one = "stablehlo.exponential_minus_one"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %exponential_minus_one, dense<[-0.917915, -0.2211992, 0.6487213, 3.481689]> : tensor<4xf32>
  %logistic = "stablehlo.logistic"(%x) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %logistic, dense<[0.07585818, 0.4378235, 0.6224594, 0.8175744]> : tensor<4xf32>
  %log = "stablehlo.log"(%y) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %log, dense<[1.098612, -0.2876821, 0.6931472, -2.079442]> : tensor<4xf32>
  %log_plus_one = "stablehlo.log_plus_one"(%y) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %log_plus_one, dense<[1.386294, 0.5596158, 1.098612, 0.117783]> : tensor<4xf32>
  %sqrt = "stablehlo.sqrt"(%y) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %sqrt, dense<[1.732051, 0.8660254, 1.414214, 0.3535534]> : tensor<4xf32>
  %rsqrt = "stablehlo.rsqrt"(%y) : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %rsqrt, dense<[0.5773503, 1.154701, 0.7071068, 2.828427]> : tensor<4xf32>
  %add = "stablehlo.add"(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %add, dense<[0.5, 0.5, 2.5, 1.625]> : tensor<4xf32>
  %subtract = "stablehlo.subtract"(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %subtract, dense<[-5.5, -1.0, -1.5, 1.375]> : tensor<4xf32>
  %multiply = "stablehlo.multiply"(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %multiply, dense<[-7.5, -0.1875, 1.0, 0.1875]> : tensor<4xf32>
  %divide = "stablehlo.divide"(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %divide, dense<[-0.8333333, -0.3333333, 0.25, 12.0]> : tensor<4xf32>
  %remainder = "stablehlo.remainder"(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %remainder, dense<[-2.5, -0.25, 0.5, 0.0]> : tensor<4xf32>
  %maximum = "stablehlo.maximum"(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %maximum, dense<[3.0, 0.75, 2.0, 1.5]> : tensor<4xf32>
  %minimum = "stablehlo.minimum"(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %minimum, dense<[-2.5, -0.25, 0.5, 0.125]> : tensor<4xf32>
  %atan2 = "stablehlo.atan2"(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %atan2, dense<[-0.6947383, -0.3217506, 0.2449787, 1.487655]> : tensor<4xf32>
  %power = "stablehlo.power"(%y, %x) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %power, dense<[0.06415003, 1.07457, 1.414214, 0.04419417]> : tensor<4xf32>

  // Special values.
  %odd = stablehlo.constant dense<[0x7F800000, 0x7FC00000, -0.0, 1.0e+10]> : tensor<4xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %is_finite = "stablehlo.is_finite"(%odd) : (tensor<4xf32>) -> (tensor<4xi1>)
  check.expect_eq_const %is_finite, dense<[false, false, true, true]> : tensor<4xi1>
  %maximum2 = "stablehlo.maximum"(%odd, %x) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %maximum2, dense<[0x7F800000, 0x7FC00000, 0.5, 10000000000.0]> : tensor<4xf32>
  %convert = "stablehlo.convert"(%odd) : (tensor<4xf32>) -> (tensor<4xi32>)
  check.expect_eq_const %convert, dense<[2147483647, 0, 0, 2147483647]> : tensor<4xi32>
  %convert2 = "stablehlo.convert"(%odd) : (tensor<4xf32>) -> (tensor<4xf16>)
  check.expect_almost_eq_const %convert2, dense<[0x7C00, 0x7E00, -0.0, 0x7C00]> : tensor<4xf16>
  %compare = "stablehlo.compare"(%odd, %zero) {comparison_direction = #stablehlo<comparison_direction GE>} : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xi1>)
  check.expect_eq_const %compare, dense<[true, false, true, true]> : tensor<4xi1>
  %compare2 = "stablehlo.compare"(%odd, %zero) {comparison_direction = #stablehlo<comparison_direction GE>, compare_type = #stablehlo<comparison_type TOTALORDER>} : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xi1>)
  check.expect_eq_const %compare2, dense<[true, true, false, true]> : tensor<4xi1>
  %reduce_precision = "stablehlo.reduce_precision"(%x) {exponent_bits = 2 : i32, mantissa_bits = 1 : i32} : (tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %reduce_precision, dense<[-2.0, -0.0, 0.0, 1.5]> : tensor<4xf32>
  %bitcast_convert = "stablehlo.bitcast_convert"(%x) : (tensor<4xf32>) -> (tensor<4x2xui16>)
  check.expect_eq_const %bitcast_convert, dense<[[0, 49184], [0, 48768], [0, 16128], [0, 16320]]> : tensor<4x2xui16>

  // Integers wrap, and division by zero and long shifts have values.
  %i = stablehlo.constant dense<[-128, -7, 5, 127]> : tensor<4xi8>
  %j = stablehlo.constant dense<[-1, 2, 0, 9]> : tensor<4xi8>
  %not = "stablehlo.not"(%i) : (tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %not, dense<[127, 6, -6, -128]> : tensor<4xi8>
  %popcnt = "stablehlo.popcnt"(%i) : (tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %popcnt, dense<[1, 6, 2, 7]> : tensor<4xi8>
  %count_leading_zeros = "stablehlo.count_leading_zeros"(%i) : (tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %count_leading_zeros, dense<[0, 0, 5, 1]> : tensor<4xi8>
  %abs2 = "stablehlo.abs"(%i) : (tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %abs2, dense<[-128, 7, 5, 127]> : tensor<4xi8>
  %add2 = "stablehlo.add"(%i, %j) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %add2, dense<[127, -5, 5, -120]> : tensor<4xi8>
  %divide2 = "stablehlo.divide"(%i, %j) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %divide2, dense<[-128, -3, -1, 14]> : tensor<4xi8>
  %remainder2 = "stablehlo.remainder"(%i, %j) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %remainder2, dense<[0, -1, 5, 1]> : tensor<4xi8>
  %power2 = "stablehlo.power"(%i, %j) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %power2, dense<[0, 49, 1, 127]> : tensor<4xi8>
  %and = "stablehlo.and"(%i, %j) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %and, dense<[-128, 0, 0, 9]> : tensor<4xi8>
  %or = "stablehlo.or"(%i, %j) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %or, dense<[-1, -5, 5, 127]> : tensor<4xi8>
  %xor = "stablehlo.xor"(%i, %j) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %xor, dense<[127, -5, 5, 118]> : tensor<4xi8>
  %shift_left = "stablehlo.shift_left"(%i, %j) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %shift_left, dense<[0, -28, 5, 0]> : tensor<4xi8>
  %shift_right_arithmetic = "stablehlo.shift_right_arithmetic"(%i, %j) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %shift_right_arithmetic, dense<[-1, -2, 5, 0]> : tensor<4xi8>
  %shift_right_logical = "stablehlo.shift_right_logical"(%i, %j) : (tensor<4xi8>, tensor<4xi8>) -> (tensor<4xi8>)
  check.expect_eq_const %shift_right_logical, dense<[0, 62, 5, 0]> : tensor<4xi8>

  // A scalar stands for a whole operand.
  %low = stablehlo.constant dense<-1.0> : tensor<f32>
  %no = stablehlo.constant dense<false> : tensor<i1>
  %pick = stablehlo.constant dense<[true, false, false, true]> : tensor<4xi1>
  %clamp = "stablehlo.clamp"(%low, %x, %y) : (tensor<f32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %clamp, dense<[-1.0, -0.25, 0.5, 0.125]> : tensor<4xf32>
  %select = "stablehlo.select"(%no, %x, %y) : (tensor<i1>, tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %select, dense<[3.0, 0.75, 2.0, 0.125]> : tensor<4xf32>
  %select2 = "stablehlo.select"(%pick, %x, %y) : (tensor<4xi1>, tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>)
  check.expect_almost_eq_const %select2, dense<[-2.5, 0.75, 2.0, 1.5]> : tensor<4xf32>

  // Complex numbers.
  %z = stablehlo.constant dense<[(0.5, -1.5), (-2.0, 0.25)]> : tensor<2xcomplex<f32>>
  %complex = "stablehlo.complex"(%x, %y) : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xcomplex<f32>>)
  check.expect_almost_eq_const %complex, dense<[(-2.5, 3.0), (-0.25, 0.75), (0.5, 2.0), (1.5, 0.125)]> : tensor<4xcomplex<f32>>
  %real = "stablehlo.real"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xf32>)
  check.expect_almost_eq_const %real, dense<[0.5, -2.0]> : tensor<2xf32>
  %imag = "stablehlo.imag"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xf32>)
  check.expect_almost_eq_const %imag, dense<[-1.5, 0.25]> : tensor<2xf32>
  %abs3 = "stablehlo.abs"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xf32>)
  check.expect_almost_eq_const %abs3, dense<[1.581139, 2.015564]> : tensor<2xf32>
  %sign2 = "stablehlo.sign"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %sign2, dense<[(0.3162278, -0.9486833), (-0.9922779, 0.1240347)]> : tensor<2xcomplex<f32>>
  %sqrt2 = "stablehlo.sqrt"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %sqrt2, dense<[(1.020083, -0.7352343), (0.08821689, 1.416962)]> : tensor<2xcomplex<f32>>
  %log2 = "stablehlo.log"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %log2, dense<[(0.4581454, -1.249046), (0.7008993, 3.017238)]> : tensor<2xcomplex<f32>>
  %exponential2 = "stablehlo.exponential"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %exponential2, dense<[(0.1166259, -1.644591), (0.131128, 0.03348248)]> : tensor<2xcomplex<f32>>
  %tanh2 = "stablehlo.tanh"(%z) : (tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %tanh2, dense<[(2.124799, -0.2551492), (-0.9682146, 0.01700946)]> : tensor<2xcomplex<f32>>
  %power3 = "stablehlo.power"(%z, %z) : (tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) -> (tensor<2xcomplex<f32>>)
  check.expect_almost_eq_const %power3, dense<[(0.04946851, -0.1866663), (0.1055262, 0.04762399)]> : tensor<2xcomplex<f32>>
  return
}
