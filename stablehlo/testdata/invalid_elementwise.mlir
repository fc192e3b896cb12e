// RUN: sdy-opt %s --split-input-file --verify-diagnostics

func.func @tanh_c1(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.tanh %a : (tensor<2xf32>) -> tensor<3xf32>
  return
}

// -----
func.func @tanh(%a: tensor<2xi32>) {
  // expected-error @+1 {{must be a ranked tensor of float}}
  stablehlo.tanh %a : (tensor<2xi32>) -> tensor<2xi32>
  return
}

// -----
func.func @subtract_c1(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.subtract %a, %b : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @subtract_c1(%a: tensor<2xf32>, %b: tensor<2xf16>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.subtract %a, %b : (tensor<2xf32>, tensor<2xf16>) -> tensor<2xf32>
  return
}

// -----
func.func @abs_c1(%a: tensor<2xcomplex<f32>>) {
  // expected-error @+1 {{constraint C1 or C2)}}
  stablehlo.abs %a : (tensor<2xcomplex<f32>>) -> tensor<2xf64>
  return
}

// -----
func.func @add_c1(%a: tensor<?xf32, #stablehlo.bounds<1>>, %b: tensor<2xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.add %a, %b : (tensor<?xf32, #stablehlo.bounds<1>>, tensor<2xf32>) -> tensor<?xf32>
  return
}

// -----
func.func @exponential(%a: tensor<2xf32>) {
  // expected-error @+1 {{needs the mode TOLERANCE}}
  stablehlo.exponential %a {result_accuracy = #stablehlo.result_accuracy<atol = 1.0e-5, ulps = 2, mode = #stablehlo.result_accuracy_mode<HIGHEST>>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @add_c2(%a: tensor<2x2xf32>, %b: tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.add %a, %b : (tensor<2x2xf32>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,2.0}>>
  return
}

// -----
func.func @add_c3(%a: tensor<2x2x!quant.uniform<i16:f32, 0.5>>, %b: tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.add %a, %b : (tensor<2x2x!quant.uniform<i16:f32, 0.5>>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,2.0}>>
  return
}

// -----
func.func @add_c4(%a: tensor<2x2x!quant.uniform<i8:f16, 0.5>>, %b: tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.add %a, %b : (tensor<2x2x!quant.uniform<i8:f16, 0.5>>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,2.0}>>
  return
}

// -----
func.func @add_c5(%a: tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, %b: tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C5)}}
  stablehlo.add %a, %b : (tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32, 0.5>>
  return
}

// -----
func.func @add_c6(%a: tensor<2x2x!quant.uniform<i8:f32:0, {0.5,0.25}>>, %b: tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C6)}}
  stablehlo.add %a, %b : (tensor<2x2x!quant.uniform<i8:f32:0, {0.5,0.25}>>, tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,2.0}>>
  return
}

// -----
func.func @add_c7(%a: tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, %b: tensor<2x2x!quant.uniform<i8:f32:0, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C7)}}
  stablehlo.add %a, %b : (tensor<2x2x!quant.uniform<i8:f32, 0.5:3>>, tensor<2x2x!quant.uniform<i8:f32:0, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,2.0}>>
  return
}

// -----
func.func @bitcast_convert_c1(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.bitcast_convert %a : (tensor<2xf32>) -> tensor<2x3xi8>
  return
}

// -----
func.func @bitcast_convert_c1(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.bitcast_convert %a : (tensor<2xf32>) -> tensor<2x5xf6E2M3FN>
  return
}

// -----
func.func @bitcast_convert_c2(%a: tensor<2xcomplex<f32>>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.bitcast_convert %a : (tensor<2xcomplex<f32>>) -> tensor<2x4xi8>
  return
}

// -----
func.func @clamp_c1(%a: tensor<3xf32>, %b: tensor<2xf32>, %c: tensor<2xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.clamp %a, %b, %c : (tensor<3xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @clamp_c2(%a: tensor<f32>, %b: tensor<2xf32>, %c: tensor<3xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.clamp %a, %b, %c : (tensor<f32>, tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @clamp_c3(%a: tensor<f16>, %b: tensor<2xf32>, %c: tensor<2xf32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.clamp %a, %b, %c : (tensor<f16>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @clamp_c4(%a: tensor<f32>, %b: tensor<2xf32>, %c: tensor<2xf32>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.clamp %a, %b, %c : (tensor<f32>, tensor<2xf32>, tensor<2xf32>) -> tensor<f32>
  return
}

// -----
func.func @compare_c2(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<2xf32>, tensor<2xf32>) -> tensor<3xi1>
  return
}

// -----
func.func @complex_i1(%a: tensor<2xf16>, %b: tensor<2xf16>) {
  // expected-error @+1 {{constraint I1)}}
  stablehlo.complex %a, %b : (tensor<2xf16>, tensor<2xf16>) -> tensor<2xcomplex<f32>>
  return
}

// -----
func.func @convert_c1(%a: tensor<2xf8E4M3FN>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.convert %a : (tensor<2xf8E4M3FN>) -> tensor<3xi2>
  return
}

// -----
func.func @reduce_precision_c2(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.reduce_precision %a, format = e0m10 : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_precision(%a: tensor<2xf32>) {
  // expected-error @+1 {{such as e5m10}}
  stablehlo.reduce_precision %a, format = half : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_precision_c3(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.reduce_precision"(%a) {exponent_bits = 8 : i32, mantissa_bits = -1 : i32} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @select_c1(%a: tensor<3xi1>, %b: tensor<2xf32>, %c: tensor<2xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.select %a, %b, %c : (tensor<3xi1>, tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @select_c2(%a: tensor<i1>, %b: tensor<2xf32>, %c: tensor<3xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.select %a, %b, %c : (tensor<i1>, tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @uniform_dequantize_c1(%a: tensor<2x!quant.uniform<i8:f32, 0.5:3>>) {
  // expected-error @+1 {{constraint C1 or C2)}}
  stablehlo.uniform_dequantize %a : (tensor<2x!quant.uniform<i8:f32, 0.5:3>>) -> tensor<2xf16>
  return
}

// -----
func.func @uniform_quantize_c2(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.uniform_quantize %a : (tensor<2xf32>) -> tensor<2x!quant.uniform<i8:f16, 0.5>>
  return
}

// -----
func.func @uniform_quantize(%a: tensor<3xf32>) {
  // expected-error @+1 {{must be a ranked tensor of quantized}}
  stablehlo.uniform_quantize %a : (tensor<3xf32>) -> tensor<3x!quant.uniform<i8:f32:0, {0.5,0.25}>>
  return
}
