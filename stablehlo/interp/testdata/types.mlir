// RUN: shardwright run %s
// Element types that Go lacks, and the rounding of long sums.

!q = tensor<3x!quant.uniform<i8:f32, 0.5:-10>>

func.func @main() {
  %nibbles = stablehlo.constant dense<[7, -8]> : tensor<2xi4>
  %wrapped = stablehlo.add %nibbles, %nibbles : tensor<2xi4>
  check.expect_eq_const %wrapped, dense<[-2, 0]> : tensor<2xi4>
  %byte = stablehlo.bitcast_convert %nibbles : (tensor<2xi4>) -> tensor<ui8>
  check.expect_eq_const %byte, dense<0x87> : tensor<ui8>

  // Ties go to even, and a format without infinities overflows to NaN.
  %x = stablehlo.constant dense<[17.0, 19.0, 500.0]> : tensor<3xf32>
  %f8 = stablehlo.convert %x : (tensor<3xf32>) -> tensor<3xf8E4M3FN>
  check.expect_eq_const %f8, dense<[16.0, 20.0, 0x7F]> : tensor<3xf8E4M3FN>
  %big = stablehlo.constant dense<256.0> : tensor<bf16>
  %one = stablehlo.constant dense<1.0> : tensor<bf16>
  %same = stablehlo.add %big, %one : tensor<bf16>
  check.expect_eq %same, %big : tensor<bf16>
  %next = stablehlo.constant dense<258.0> : tensor<bf16>
  check.expect_close %big, %next : tensor<bf16>, tensor<bf16>
  check.expect_almost_eq %big, %next, tolerance = 2.0 : tensor<bf16>

  // One by one, this sum would stop at 256.
  %ones = stablehlo.constant dense<1.0> : tensor<4096xbf16>
  %zero = stablehlo.constant dense<0.0> : tensor<bf16>
  %count = stablehlo.reduce(%ones init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4096xbf16>, tensor<bf16>) -> tensor<bf16>
  check.expect_eq_const %count, dense<4096.0> : tensor<bf16>

  // The body may be wider than the operand.
  %bytes = stablehlo.constant dense<100> : tensor<3xi8>
  %init = stablehlo.constant dense<0> : tensor<i8>
  %total = "stablehlo.reduce"(%bytes, %init) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %s = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %s : tensor<i32>
  }) {dimensions = array<i64: 0>} : (tensor<3xi8>, tensor<i8>) -> tensor<i32>
  check.expect_eq_const %total, dense<300> : tensor<i32>

  %q = stablehlo.uniform_quantize %x : (tensor<3xf32>) -> !q
  %stored = stablehlo.bitcast_convert %q : (!q) -> tensor<3xi8>
  check.expect_eq_const %stored, dense<[24, 28, 127]> : tensor<3xi8>
  %negated = stablehlo.negate %q : !q
  %real = stablehlo.uniform_dequantize %negated : (!q) -> tensor<3xf32>
  check.expect_eq_const %real, dense<[-17.0, -19.0, -59.0]> : tensor<3xf32>
  return
}
