// RUN: sdy-opt %s --split-input-file --verify-diagnostics

func.func @expect_almost_eq(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{must have one type}}
  "check.expect_almost_eq"(%a, %b) {tolerance = 0.5} : (tensor<2xf32>, tensor<3xf32>) -> ()
  return
}

// -----
func.func @expect_close(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{one shape}}
  "check.expect_close"(%a, %b) {min_ulp_difference = 1 : ui64, max_ulp_difference = 3 : ui64} : (tensor<2xf32>, tensor<3xf32>) -> ()
  return
}

// -----
func.func @expect_eq_const(%a: tensor<3xf32>) {
  // expected-error @+1 {{compares tensor<3xf32>}}
  "check.expect_eq_const"(%a) {value = dense<1.0> : tensor<2xf32>} : (tensor<3xf32>) -> ()
  return
}

// -----
func.func private @callee(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  return %arg0 : tensor<2xf32>
}
func.func @run_parallel(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{one positive number of partitions}}
  "interpreter.run_parallel"(%a, %b) {programs = [[@callee], []]} : (tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}

// -----
func.func private @callee(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  return %arg0 : tensor<2xf32>
}
func.func @run_parallel(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{@absent is no function}}
  "interpreter.run_parallel"(%a, %b) {programs = [[@callee], [@absent]]} : (tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}

// -----
func.func private @callee(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  return %arg0 : tensor<2xf32>
}
func.func @run_parallel(%a: tensor<2xf32>) {
  // expected-error @+1 {{together take 2 values}}
  "interpreter.run_parallel"(%a) {programs = [[@callee], [@callee]]} : (tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}

// -----
func.func private @callee(%arg0: tensor<2xf32>) -> tensor<2xf32> {
  return %arg0 : tensor<2xf32>
}
func.func @run_parallel(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{cannot take arguments}}
  "interpreter.run_parallel"(%a, %b) {programs = [[@callee], [@callee]], infeed = [@callee]} : (tensor<2xf32>, tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  return
}
