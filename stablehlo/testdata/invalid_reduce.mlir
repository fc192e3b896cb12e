// RUN: sdy-opt %s --split-input-file --verify-diagnostics

func.func @map_c1(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.map"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<2xf32>, tensor<3xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @map_c2() {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.map"() ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64: 0>} : () -> tensor<2xf32>
  return
}

// -----
func.func @map_c3(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.map"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @map_c4(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.map"(%a, %b) ({
  ^bb0(%x: tensor<f16>, %y: tensor<f16>):
    %z = stablehlo.add %x, %y : tensor<f16>
    stablehlo.return %z : tensor<f16>
  }) {dimensions = array<i64: 0>} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_c3() {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.reduce"() ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64: 1>} : () -> tensor<2xf32>
  return
}

// -----
func.func @reduce_c4(%a: tensor<2x3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64: 2>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_c5(%a: tensor<2x3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C5)}}
  "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64: 1, 1>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_c6(%a: tensor<2x3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {dimensions = array<i64: 1>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_c6(%a: tensor<2x3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>):
    stablehlo.return %x : tensor<f32>
  }) {dimensions = array<i64: 1>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_c6(%a: tensor<2x3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {dimensions = array<i64: 1>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_c6(%a: tensor<2x3xf32>, %b: tensor<i32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64: 1>} : (tensor<2x3xf32>, tensor<i32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_c6(%a: tensor<2x3xf32>, %b: tensor<5xf32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<5xf32>, %y: tensor<5xf32>):
    %z = stablehlo.add %x, %y : tensor<5xf32>
    stablehlo.return %z : tensor<5xf32>
  }) {dimensions = array<i64: 1>} : (tensor<2x3xf32>, tensor<5xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_c7(%a: tensor<2x3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C7 or C8)}}
  "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {dimensions = array<i64: 1>} : (tensor<2x3xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_c6(%a: tensor<2x3xi64>, %b: tensor<i64>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.reduce"(%a, %b) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.add %x, %y : tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {dimensions = array<i64: 1>} : (tensor<2x3xi64>, tensor<i64>) -> tensor<2xi32>
  return
}

// -----
func.func @reduce_c1(%a: tensor<2xf32>, %b: tensor<3xi32>, %c: tensor<f32>, %d: tensor<i32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.reduce"(%a, %b, %c, %d) ({
  ^bb0(%x: tensor<f32>, %i: tensor<i32>, %y: tensor<f32>, %j: tensor<i32>):
    stablehlo.return %x, %j : tensor<f32>, tensor<i32>
  }) {dimensions = array<i64: 0>} : (tensor<2xf32>, tensor<3xi32>, tensor<f32>, tensor<i32>) -> (tensor<f32>, tensor<i32>)
  return
}

// -----
func.func @reduce(%a: tensor<2xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{commutative binary op}}
  stablehlo.reduce(%a init: %b) applies stablehlo.subtract across dimensions = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
  return
}

// -----
func.func @reduce_window_c4(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2, 2>, window_strides = array<i64: 3>, base_dilations = array<i64: 4>, window_dilations = array<i64: 5>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_window_c5(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C5)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 0>, window_strides = array<i64: 3>, base_dilations = array<i64: 4>, window_dilations = array<i64: 5>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_window_c6(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3, 3>, base_dilations = array<i64: 4>, window_dilations = array<i64: 5>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_window_c7(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C7)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 0>, base_dilations = array<i64: 4>, window_dilations = array<i64: 5>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_window_c8(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C8)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, base_dilations = array<i64: 4, 4>, window_dilations = array<i64: 5>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_window_c9(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C9)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, base_dilations = array<i64: 0>, window_dilations = array<i64: 5>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_window_c10(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C10)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, base_dilations = array<i64: 4>, window_dilations = array<i64: 5, 5>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_window_c11(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C11)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, base_dilations = array<i64: 4>, window_dilations = array<i64: 0>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_window_c12(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C12)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, base_dilations = array<i64: 4>, window_dilations = array<i64: 5>, padding = dense<[[1, 0], [0, 0]]> : tensor<2x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_window_c13(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C13)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, base_dilations = array<i64: 4>, window_dilations = array<i64: 5>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_window_c14(%a: tensor<4xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C14 or C15 or C16)}}
  "stablehlo.reduce_window"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, base_dilations = array<i64: 4>, window_dilations = array<i64: 5>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return
}

// -----
func.func @select_and_scatter_c1(%a: tensor<7xf32>, %b: tensor<3xi32>, %c: tensor<f32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.select_and_scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }, {
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<7xf32>, tensor<3xi32>, tensor<f32>) -> tensor<7xf32>
  return
}

// -----
func.func @select_and_scatter_c2(%a: tensor<7xf32>, %b: tensor<2xf32>, %c: tensor<f32>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.select_and_scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }, {
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<7xf32>, tensor<2xf32>, tensor<f32>) -> tensor<7xf32>
  return
}

// -----
func.func @select_and_scatter_c4(%a: tensor<7xf32>, %b: tensor<3xf32>, %c: tensor<f32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.select_and_scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }, {
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64>, window_strides = array<i64: 3>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<7xf32>, tensor<3xf32>, tensor<f32>) -> tensor<7xf32>
  return
}

// -----
func.func @select_and_scatter_c7(%a: tensor<7xf32>, %b: tensor<3xf32>, %c: tensor<f32>) {
  // expected-error @+1 {{constraint C7)}}
  "stablehlo.select_and_scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }, {
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 0>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<7xf32>, tensor<3xf32>, tensor<f32>) -> tensor<7xf32>
  return
}

// -----
func.func @select_and_scatter_c8(%a: tensor<7xf32>, %b: tensor<3xf32>, %c: tensor<f32>) {
  // expected-error @+1 {{constraint C8)}}
  "stablehlo.select_and_scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }, {
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, padding = dense<[[1, 0], [0, 0]]> : tensor<2x2xi64>} : (tensor<7xf32>, tensor<3xf32>, tensor<f32>) -> tensor<7xf32>
  return
}

// -----
func.func @select_and_scatter_c9(%a: tensor<7xf32>, %b: tensor<3xf32>, %c: tensor<f32>) {
  // expected-error @+1 {{constraint C9)}}
  "stablehlo.select_and_scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }, {
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<7xf32>, tensor<3xf32>, tensor<f32>) -> tensor<7xf32>
  return
}

// -----
func.func @select_and_scatter_c10(%a: tensor<7xf32>, %b: tensor<3xf32>, %c: tensor<f32>) {
  // expected-error @+1 {{constraint C10)}}
  "stablehlo.select_and_scatter"(%a, %b, %c) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }, {
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {window_dimensions = array<i64: 2>, window_strides = array<i64: 3>, padding = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<7xf32>, tensor<3xf32>, tensor<f32>) -> tensor<7xf32>
  return
}

// -----
func.func @sort_c3(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.sort"(%a) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {dimension = -1, is_stable = true} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  return
}

// -----
func.func @sort_c4(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.sort"(%a) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {dimension = -3, is_stable = true} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @sort_c5(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C5)}}
  "stablehlo.sort"(%a) ({
  ^bb0(%x: tensor<i32>, %y: tensor<i32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {dimension = -1, is_stable = true} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}
