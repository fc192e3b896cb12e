// RUN: toy-opt %s --dual-to-stablehlo | FileCheck %s --implicit-check-not=dual.
// RUN: toy-opt %s --dual-to-stablehlo | shardwright run -
// RUN: toy-opt %s --mlir-print-op-generic | toy-opt | toy-opt --dual-to-stablehlo | shardwright run -

!number = !dual.number<tensor<2xf32>>

// CHECK-LABEL: @eighth_power(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
// CHECK: stablehlo.while
func.func private @eighth_power(%x: !number) -> !number {
  %y = dual.repeat 3 times %v = %x : !number {
    %square = dual.mul %v, %v : !number
    dual.yield %square : !number
  }
  return %y : !number
}

func.func @main() {
  %at = stablehlo.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %x = dual.variable %at : tensor<2xf32>
  %power = call @eighth_power(%x) : (!number) -> !number
  %value = dual.value %power : !number
  %slope = dual.slope %power : !number
  check.expect_eq_const %value, dense<[1.0, 256.0]> : tensor<2xf32>
  check.expect_eq_const %slope, dense<[8.0, 1024.0]> : tensor<2xf32>

  // The slope of exp(sin(x)) is exp(sin(x)) * cos(x).
  %sin = dual.apply #dual.function<sin> to %x : !number
  %exp = dual.apply #dual.function<exp> to %sin : !number
  %chained = dual.slope %exp : !number
  check.expect_almost_eq_const %chained, dense<[1.253381, -1.033117]> : tensor<2xf32>
  return
}
