// RUN: toy-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: !dual.number<tensor<f32>>) {
  // expected-error @+1 {{exp or sin}}
  %y = dual.apply #dual.function<tan> to %x : !dual.number<tensor<f32>>
  return
}

// -----

func.func @f(%x: !dual.number<tensor<f32>>, %other: !dual.number<tensor<f64>>) {
  // expected-error @+1 {{the body must take and yield a !dual.number<tensor<f32>>}}
  %y = dual.repeat 2 times %v = %x : !dual.number<tensor<f32>> {
    dual.yield %other : !dual.number<tensor<f64>>
  }
  return
}

// -----

func.func @f(%x: tensor<i32>) {
  // expected-error @+1 {{a static tensor of floats}}
  %y = dual.variable %x : tensor<i32>
  return
}
