// RUN: sdy-opt %s --mlir-print-op-generic | sdy-opt -o %t
// The round-trip test of the registry also demands that this file prints as it is written.
module {
  func.func private @callee(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    return %arg0 : tensor<2xf32>
  }
  func.func @expect_almost_eq(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    check.expect_almost_eq %arg0, %arg1, tolerance = 5.000000e-01 : tensor<2xf32>
    return
  }
  func.func @expect_almost_eq_const(%arg0: tensor<2xf32>) {
    check.expect_almost_eq_const %arg0, dense<1.000000e+00> : tensor<2xf32> {tolerance = 5.000000e-01 : f64}
    return
  }
  func.func @expect_close(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    check.expect_close %arg0, %arg1, max_ulp_difference = 3, min_ulp_difference = 1 : tensor<2xf32>, tensor<2xf32>
    return
  }
  func.func @expect_close_2(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    check.expect_close %arg0, %arg1 : tensor<2xf32>, tensor<2xf32>
    return
  }
  func.func @expect_eq(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    check.expect_eq %arg0, %arg1 : tensor<2xf32>
    return
  }
  func.func @expect_eq_const(%arg0: tensor<2xf32>) {
    check.expect_eq_const %arg0, dense<1.000000e+00> : tensor<2xf32>
    return
  }
  func.func @expect_serialized_eq(%arg0: tensor<2xf32>) {
    check.expect_serialized_eq %arg0, probe_id = "p", iter = 2 : tensor<2xf32>
    return
  }
  func.func @print(%arg0: tensor<2xf32>) {
    "interpreter.print"(%arg0) : (tensor<2xf32>) -> ()
    return
  }
  func.func @probe(%arg0: tensor<2xf32>) {
    %0 = interpreter.probe %arg0, probe_id = "p" : tensor<2xf32>
    return
  }
  func.func @run_parallel(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) {
    %0:2 = "interpreter.run_parallel"(%arg0, %arg1) <{programs = [[@callee], [@callee]]}> : (tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
    return
  }
}
