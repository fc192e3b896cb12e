// RUN: shardwright run %s
// RUN: sdy-opt %s --chlo-legalize-to-stablehlo | shardwright run -
// exp(710) overflows f64, but half of it does not.

func.func @main() {
  %x = stablehlo.constant dense<[710.0, -710.0, 709.5, 711.0]> : tensor<4xf64>
  %sinh = chlo.sinh %x : tensor<4xf64> -> tensor<4xf64>
  %want_sinh = stablehlo.constant dense<[1.1169973830808557e308, -1.1169973830808557e308, 6.774931596573164e307, 0x7FF0000000000000]> : tensor<4xf64>
  check.expect_close %sinh, %want_sinh, max_ulp_difference = 4 : tensor<4xf64>, tensor<4xf64>
  %cosh = chlo.cosh %x : tensor<4xf64> -> tensor<4xf64>
  %want_cosh = stablehlo.abs %want_sinh : tensor<4xf64>
  check.expect_close %cosh, %want_cosh, max_ulp_difference = 4 : tensor<4xf64>, tensor<4xf64>

  %y = stablehlo.constant dense<709.75> : tensor<f64>
  %exp = stablehlo.exponential %y : tensor<f64>
  %want_exp = stablehlo.constant dense<1.7398368732641605e308> : tensor<f64>
  check.expect_close %exp, %want_exp, max_ulp_difference = 4 : tensor<f64>, tensor<f64>

  %z = stablehlo.constant dense<(-710.0, 1.0)> : tensor<complex<f64>>
  %complex = chlo.sinh %z : tensor<complex<f64>> -> tensor<complex<f64>>
  %want_complex = stablehlo.constant dense<(-6.035162617272641e307, 9.399208879688905e307)> : tensor<complex<f64>>
  check.expect_close %complex, %want_complex, max_ulp_difference = 6 : tensor<complex<f64>>, tensor<complex<f64>>
  return
}
