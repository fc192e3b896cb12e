// RUN: sdy-opt %s --split-input-file --verify-diagnostics

func.func @case_c1(%a: tensor<i32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.case"(%a) : (tensor<i32>) -> tensor<i32>
  return
}

// -----
func.func @case_c2(%a: tensor<i32>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.case"(%a) ({
    stablehlo.return %a : tensor<i32>
  }, {
  ^bb0(%x: tensor<f32>):
    stablehlo.return %a : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  return
}

// -----
func.func @case_c3(%a: tensor<i32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.case"(%a) ({
    stablehlo.return %a : tensor<i32>
  }, {
    stablehlo.return %a, %a : tensor<i32>, tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  return
}

// -----
func.func @case_c4(%a: tensor<i32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.case"(%a) ({
    stablehlo.return %a : tensor<i32>
  }, {
    stablehlo.return %a : tensor<i32>
  }) : (tensor<i32>) -> tensor<f32>
  return
}

// -----
func.func @if_c1(%a: tensor<i1>, %b: tensor<2xf32>, %c: tensor<?xf32, #stablehlo.bounds<4>>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.if"(%a) ({
    stablehlo.return %b : tensor<2xf32>
  }, {
  ^bb0(%x: tensor<f32>):
    stablehlo.return %c : tensor<?xf32, #stablehlo.bounds<4>>
  }) : (tensor<i1>) -> tensor<?xf32, #stablehlo.bounds<4>>
  return
}

// -----
func.func @if_c2(%a: tensor<i1>, %b: tensor<2xi32>, %c: tensor<?xf32, #stablehlo.bounds<4>>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.if"(%a) ({
    stablehlo.return %b : tensor<2xi32>
  }, {
    stablehlo.return %c : tensor<?xf32, #stablehlo.bounds<4>>
  }) : (tensor<i1>) -> tensor<?xf32, #stablehlo.bounds<4>>
  return
}

// -----
func.func @if_c3(%a: tensor<i1>, %b: tensor<2xf32>, %c: tensor<?xf32, #stablehlo.bounds<4>>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.if"(%a) ({
    stablehlo.return %b : tensor<2xf32>
  }, {
    stablehlo.return %c : tensor<?xf32, #stablehlo.bounds<4>>
  }) : (tensor<i1>) -> tensor<5xf32>
  return
}

// -----
func.func @get_tuple_element_c1(%a: tuple<tensor<2xf32>, !stablehlo.token>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.get_tuple_element %a[2] : (tuple<tensor<2xf32>, !stablehlo.token>) -> !stablehlo.token
  return
}

// -----
func.func @get_tuple_element_c2(%a: tuple<tensor<2xf32>, !stablehlo.token>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.get_tuple_element %a[0] : (tuple<tensor<2xf32>, !stablehlo.token>) -> !stablehlo.token
  return
}

// -----
func.func @while_c1(%a: tensor<i1>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.while"(%a) ({
  ^bb0(%x: tensor<i1>, %w: tensor<f32>):
    stablehlo.return %x : tensor<i1>
  }, {
  ^bb0(%y: tensor<i1>):
    stablehlo.return %y : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  return
}

// -----
func.func @while_c1(%a: tensor<i1>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.while"(%a) ({
  ^bb0(%x: tensor<i1>):
    stablehlo.return %x, %x : tensor<i1>, tensor<i1>
  }, {
  ^bb0(%y: tensor<i1>):
    stablehlo.return %y : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  return
}

// -----
func.func @while_c2(%a: tensor<i1>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.while"(%a) ({
  ^bb0(%x: tensor<i1>):
    stablehlo.return %x : tensor<i1>
  }, {
  ^bb0(%y: tensor<i1>, %w: tensor<f32>):
    stablehlo.return %y : tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  return
}

// -----
func.func @while_c2(%a: tensor<i1>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.while"(%a) ({
  ^bb0(%x: tensor<i1>):
    stablehlo.return %x : tensor<i1>
  }, {
  ^bb0(%y: tensor<i1>):
    stablehlo.return %y, %y : tensor<i1>, tensor<i1>
  }) : (tensor<i1>) -> tensor<i1>
  return
}

// -----
func.func @while_c3(%a: tensor<i1>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.while"(%a) ({
  ^bb0(%x: tensor<i1>):
    stablehlo.return %x : tensor<i1>
  }, {
  ^bb0(%y: tensor<i1>):
    stablehlo.return %y : tensor<i1>
  }) : (tensor<i1>) -> tensor<f32>
  return
}
