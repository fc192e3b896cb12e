// RUN: sdy-opt %s --mlir-print-op-generic | sdy-opt -o %t
// The round-trip test of the registry also demands that this file prints as it is written.
module {
  func.func @abs(%arg0: tensor<2xf32>) {
    %0 = stablehlo.abs %arg0 : tensor<2xf32>
    return
  }
  func.func @cbrt(%arg0: tensor<2xf32>) {
    %0 = stablehlo.cbrt %arg0 : tensor<2xf32>
    return
  }
  func.func @ceil(%arg0: tensor<2xf32>) {
    %0 = stablehlo.ceil %arg0 : tensor<2xf32>
    return
  }
  func.func @cosine(%arg0: tensor<2xf32>) {
    %0 = stablehlo.cosine %arg0 : tensor<2xf32>
    return
  }
  func.func @exponential(%arg0: tensor<2xf32>) {
    %0 = stablehlo.exponential %arg0 : tensor<2xf32>
    return
  }
  func.func @exponential_minus_one(%arg0: tensor<2xf32>) {
    %0 = stablehlo.exponential_minus_one %arg0 : tensor<2xf32>
    return
  }
  func.func @floor(%arg0: tensor<2xf32>) {
    %0 = stablehlo.floor %arg0 : tensor<2xf32>
    return
  }
  func.func @log(%arg0: tensor<2xf32>) {
    %0 = stablehlo.log %arg0 : tensor<2xf32>
    return
  }
  func.func @log_plus_one(%arg0: tensor<2xf32>) {
    %0 = stablehlo.log_plus_one %arg0 : tensor<2xf32>
    return
  }
  func.func @logistic(%arg0: tensor<2xf32>) {
    %0 = stablehlo.logistic %arg0 : tensor<2xf32>
    return
  }
  func.func @negate(%arg0: tensor<2xf32>) {
    %0 = stablehlo.negate %arg0 : tensor<2xf32>
    return
  }
  func.func @round_nearest_afz(%arg0: tensor<2xf32>) {
    %0 = stablehlo.round_nearest_afz %arg0 : tensor<2xf32>
    return
  }
  func.func @round_nearest_even(%arg0: tensor<2xf32>) {
    %0 = stablehlo.round_nearest_even %arg0 : tensor<2xf32>
    return
  }
  func.func @rsqrt(%arg0: tensor<2xf32>) {
    %0 = stablehlo.rsqrt %arg0 : tensor<2xf32>
    return
  }
  func.func @sign(%arg0: tensor<2xf32>) {
    %0 = stablehlo.sign %arg0 : tensor<2xf32>
    return
  }
  func.func @sine(%arg0: tensor<2xf32>) {
    %0 = stablehlo.sine %arg0 : tensor<2xf32>
    return
  }
  func.func @sqrt(%arg0: tensor<2xf32>) {
    %0 = stablehlo.sqrt %arg0 : tensor<2xf32>
    return
  }
  func.func @tan_2(%arg0: tensor<2xf32>) {
    %0 = stablehlo.tan %arg0 : tensor<2xf32>
    return
  }
  func.func @tanh(%arg0: tensor<2xf32>) {
    %0 = stablehlo.tanh %arg0 : tensor<2xf32>
    return
  }
  func.func @count_leading_zeros(%arg0: tensor<2xi32>) {
    %0 = stablehlo.count_leading_zeros %arg0 : tensor<2xi32>
    return
  }
  func.func @not(%arg0: tensor<2xi32>) {
    %0 = stablehlo.not %arg0 : tensor<2xi32>
    return
  }
  func.func @popcnt(%arg0: tensor<2xi32>) {
    %0 = stablehlo.popcnt %arg0 : tensor<2xi32>
    return
  }
  func.func @add(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.add %arg0, %arg1 : tensor<2xf32>
    return
  }
  func.func @atan2(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.atan2 %arg0, %arg1 : tensor<2xf32>
    return
  }
  func.func @divide(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.divide %arg0, %arg1 : tensor<2xf32>
    return
  }
  func.func @maximum(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.maximum %arg0, %arg1 : tensor<2xf32>
    return
  }
  func.func @minimum(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.minimum %arg0, %arg1 : tensor<2xf32>
    return
  }
  func.func @multiply(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.multiply %arg0, %arg1 : tensor<2xf32>
    return
  }
  func.func @power(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.power %arg0, %arg1 : tensor<2xf32>
    return
  }
  func.func @remainder(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.remainder %arg0, %arg1 : tensor<2xf32>
    return
  }
  func.func @subtract(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.subtract %arg0, %arg1 : tensor<2xf32>
    return
  }
  func.func @and(%arg0: tensor<2xui4>, %arg1: tensor<2xui4>) {
    %0 = stablehlo.and %arg0, %arg1 : tensor<2xui4>
    return
  }
  func.func @or(%arg0: tensor<2xui4>, %arg1: tensor<2xui4>) {
    %0 = stablehlo.or %arg0, %arg1 : tensor<2xui4>
    return
  }
  func.func @shift_left(%arg0: tensor<2xui4>, %arg1: tensor<2xui4>) {
    %0 = stablehlo.shift_left %arg0, %arg1 : tensor<2xui4>
    return
  }
  func.func @shift_right_arithmetic(%arg0: tensor<2xui4>, %arg1: tensor<2xui4>) {
    %0 = stablehlo.shift_right_arithmetic %arg0, %arg1 : tensor<2xui4>
    return
  }
  func.func @shift_right_logical(%arg0: tensor<2xui4>, %arg1: tensor<2xui4>) {
    %0 = stablehlo.shift_right_logical %arg0, %arg1 : tensor<2xui4>
    return
  }
  func.func @xor(%arg0: tensor<2xui4>, %arg1: tensor<2xui4>) {
    %0 = stablehlo.xor %arg0, %arg1 : tensor<2xui4>
    return
  }
  func.func @abs_2(%arg0: tensor<2xcomplex<f32>>) {
    %0 = stablehlo.abs %arg0 : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
    return
  }
  func.func @real(%arg0: tensor<2xcomplex<f32>>) {
    %0 = stablehlo.real %arg0 : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
    return
  }
  func.func @imag(%arg0: tensor<2xcomplex<f32>>) {
    %0 = stablehlo.imag %arg0 : (tensor<2xcomplex<f32>>) -> tensor<2xf32>
    return
  }
  func.func @add_2(%arg0: tensor<?xf32, #stablehlo.bounds<4>>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.add %arg0, %arg1 : (tensor<?xf32, #stablehlo.bounds<4>>, tensor<2xf32>) -> tensor<?xf32>
    return
  }
  func.func @exponential_2(%arg0: tensor<2xf32>) {
    %0 = stablehlo.exponential %arg0 {result_accuracy = #stablehlo.result_accuracy<atol = 1.000000e-05, ulps = 2, mode = #stablehlo.result_accuracy_mode<TOLERANCE>>} : tensor<2xf32>
    return
  }
  func.func @add_3(%arg0: tensor<2x2x!quant.uniform<i8:f32, 5.000000e-01:3>>, %arg1: tensor<2x2x!quant.uniform<i8:f32:1, {5.000000e-01,2.500000e-01}>>) {
    %0 = stablehlo.add %arg0, %arg1 : (tensor<2x2x!quant.uniform<i8:f32, 5.000000e-01:3>>, tensor<2x2x!quant.uniform<i8:f32:1, {5.000000e-01,2.500000e-01}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {5.000000e-01,2.000000e+00}>>
    return
  }
  func.func @bitcast_convert(%arg0: tensor<2xf32>) {
    %0 = stablehlo.bitcast_convert %arg0 : (tensor<2xf32>) -> tensor<2x4xi8>
    return
  }
  func.func @clamp(%arg0: tensor<f32>, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>) {
    %0 = stablehlo.clamp %arg0, %arg1, %arg2 : (tensor<f32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    return
  }
  func.func @compare(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.compare LT, %arg0, %arg1, TOTALORDER : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xi1>
    return
  }
  func.func @complex(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0 = stablehlo.complex %arg0, %arg1 : tensor<2xcomplex<f32>>
    return
  }
  func.func @convert(%arg0: tensor<2xf8E4M3FN>) {
    %0 = stablehlo.convert %arg0 : (tensor<2xf8E4M3FN>) -> tensor<2xi2>
    return
  }
  func.func @is_finite(%arg0: tensor<2xf32>) {
    %0 = stablehlo.is_finite %arg0 : (tensor<2xf32>) -> tensor<2xi1>
    return
  }
  func.func @reduce_precision(%arg0: tensor<2xf32>) {
    %0 = stablehlo.reduce_precision %arg0, format = e5m10 : tensor<2xf32>
    return
  }
  func.func @reduce_precision_2(%arg0: tensor<2xf32>) {
    %0 = stablehlo.reduce_precision %arg0, format = e8m0 : tensor<2xf32>
    return
  }
  func.func @select(%arg0: tensor<i1>, %arg1: tensor<2xf32>, %arg2: tensor<2xf32>) {
    %0 = stablehlo.select %arg0, %arg1, %arg2 : tensor<i1>, tensor<2xf32>
    return
  }
  func.func @uniform_dequantize(%arg0: tensor<2x!quant.uniform<i8:f32, 5.000000e-01:3>>) {
    %0 = stablehlo.uniform_dequantize %arg0 : (tensor<2x!quant.uniform<i8:f32, 5.000000e-01:3>>) -> tensor<2xf32>
    return
  }
  func.func @uniform_quantize(%arg0: tensor<2xf32>) {
    %0 = stablehlo.uniform_quantize %arg0 : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f32:0, {5.000000e-01,2.500000e-01}>>
    return
  }
}
