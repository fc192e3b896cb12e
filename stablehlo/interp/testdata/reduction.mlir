// RUN: shardwright run %s
// Ops that run a region on elements. The expected values are those of XLA on a CPU.

func.func @main() {
  %m = stablehlo.constant dense<[[3, 9, 1, 9], [4, -2, 7, 5]]> : tensor<2x4xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %index = stablehlo.constant dense<[[0, 1, 2, 3], [0, 1, 2, 3]]> : tensor<2x4xi32>
  %ten = stablehlo.constant dense<10> : tensor<i32>
  %reduce = "stablehlo.reduce"(%m, %zero) ({
  ^bb0(%l: tensor<i32>, %r: tensor<i32>):
    %v = stablehlo.add %l, %r : tensor<i32>
    stablehlo.return %v : tensor<i32>
  }) {dimensions = array<i64: 1>} : (tensor<2x4xi32>, tensor<i32>) -> (tensor<2xi32>)
  check.expect_eq_const %reduce, dense<[22, 14]> : tensor<2xi32>
  %reduce2:2 = "stablehlo.reduce"(%m, %index, %zero, %zero) ({
  ^bb0(%a: tensor<i32>, %i: tensor<i32>, %b: tensor<i32>, %j: tensor<i32>):
    %first = stablehlo.compare GE, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %v = stablehlo.maximum %a, %b : tensor<i32>
    %k = stablehlo.select %first, %i, %j : tensor<i1>, tensor<i32>
    stablehlo.return %v, %k : tensor<i32>, tensor<i32>
  }) {dimensions = array<i64: 1>} : (tensor<2x4xi32>, tensor<2x4xi32>, tensor<i32>, tensor<i32>) -> (tensor<2xi32>, tensor<2xi32>)
  check.expect_eq_const %reduce2#0, dense<[9, 7]> : tensor<2xi32>
  check.expect_eq_const %reduce2#1, dense<[1, 2]> : tensor<2xi32>
  %reduce_window = "stablehlo.reduce_window"(%m, %zero) ({
  ^bb0(%l: tensor<i32>, %r: tensor<i32>):
    %v = stablehlo.add %l, %r : tensor<i32>
    stablehlo.return %v : tensor<i32>
  }) {window_dimensions = array<i64: 2, 2>, window_strides = array<i64: 1, 2>, base_dilations = array<i64: 1, 2>, window_dilations = array<i64: 1, 3>, padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>} : (tensor<2x4xi32>, tensor<i32>) -> (tensor<1x3xi32>)
  check.expect_eq_const %reduce_window, dense<[[7, 8, 14]]> : tensor<1x3xi32>
  %source = stablehlo.constant dense<[[10, 20, 30]]> : tensor<1x3xi32>
  %select_and_scatter = "stablehlo.select_and_scatter"(%m, %source, %zero) ({
  ^bb0(%l: tensor<i32>, %r: tensor<i32>):
    %v = stablehlo.compare GE, %l, %r : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %v : tensor<i1>
  }, {
  ^bb0(%l: tensor<i32>, %r: tensor<i32>):
    %v = stablehlo.add %l, %r : tensor<i32>
    stablehlo.return %v : tensor<i32>
  }) {window_dimensions = array<i64: 2, 2>} : (tensor<2x4xi32>, tensor<1x3xi32>, tensor<i32>) -> (tensor<2x4xi32>)
  check.expect_eq_const %select_and_scatter, dense<[[0, 30, 0, 30], [0, 0, 0, 0]]> : tensor<2x4xi32>
  %sort:2 = "stablehlo.sort"(%m, %index) ({
  ^bb0(%l: tensor<i32>, %r: tensor<i32>, %i: tensor<i32>, %j: tensor<i32>):
    %v = stablehlo.compare GT, %l, %r : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %v : tensor<i1>
  }) {dimension = 1 : i64, is_stable = true} : (tensor<2x4xi32>, tensor<2x4xi32>) -> (tensor<2x4xi32>, tensor<2x4xi32>)
  check.expect_eq_const %sort#0, dense<[[9, 9, 3, 1], [7, 5, 4, -2]]> : tensor<2x4xi32>
  check.expect_eq_const %sort#1, dense<[[1, 3, 0, 2], [2, 3, 0, 1]]> : tensor<2x4xi32>
  %map = "stablehlo.map"(%m, %index) ({
  ^bb0(%l: tensor<i32>, %r: tensor<i32>):
    %v = stablehlo.subtract %l, %r : tensor<i32>
    stablehlo.return %v : tensor<i32>
  }) {dimensions = array<i64: 0, 1>} : (tensor<2x4xi32>, tensor<2x4xi32>) -> (tensor<2x4xi32>)
  check.expect_eq_const %map, dense<[[3, 8, -1, 6], [4, -3, 5, 2]]> : tensor<2x4xi32>
  %at = stablehlo.constant dense<[[3], [9], [3]]> : tensor<3x1xi32>
  %updates = stablehlo.constant dense<[[10, 20], [30, 40], [50, 60]]> : tensor<3x2xi32>
  %scatter = "stablehlo.scatter"(%m, %at, %updates) ({
  ^bb0(%l: tensor<i32>, %r: tensor<i32>):
    %v = stablehlo.add %l, %r : tensor<i32>
    stablehlo.return %v : tensor<i32>
  }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1], index_vector_dim = 1>} : (tensor<2x4xi32>, tensor<3x1xi32>, tensor<3x2xi32>) -> (tensor<2x4xi32>)
  check.expect_eq_const %scatter, dense<[[3, 9, 1, 69], [4, -2, 7, 85]]> : tensor<2x4xi32>
  return
}
