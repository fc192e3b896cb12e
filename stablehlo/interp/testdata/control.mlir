// RUN: shardwright run %s
// Loops, branches, calls and tuples, and regions that use values from outside.

func.func private @factorial(%n: tensor<i32>) -> tensor<i32> {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %done = stablehlo.compare LE, %n, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %result = "stablehlo.if"(%done) ({
    stablehlo.return %one : tensor<i32>
  }, {
    %less = stablehlo.subtract %n, %one : tensor<i32>
    %rest = func.call @factorial(%less) : (tensor<i32>) -> tensor<i32>
    %product = stablehlo.multiply %n, %rest : tensor<i32>
    stablehlo.return %product : tensor<i32>
  }) : (tensor<i1>) -> tensor<i32>
  return %result : tensor<i32>
}

func.func @main() {
  %one = stablehlo.constant dense<1> : tensor<i32>
  %five = stablehlo.constant dense<5> : tensor<i32>
  %factorial = stablehlo.composite "math.factorial" %five {decomposition = @factorial} : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %factorial, dense<120> : tensor<i32>

  // The carried values trade places.
  %fibonacci:2 = stablehlo.while(%a = %one, %b = %one) : tensor<i32>, tensor<i32>
  cond {
    %more = stablehlo.compare LT, %b, %factorial : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %sum = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %b, %sum : tensor<i32>, tensor<i32>
  }
  check.expect_eq_const %fibonacci#0, dense<89> : tensor<i32>

  %negative = stablehlo.negate %one : tensor<i32>
  %last = "stablehlo.case"(%negative) ({
    stablehlo.return %one : tensor<i32>
  }, {
    stablehlo.return %five : tensor<i32>
  }) : (tensor<i32>) -> tensor<i32>
  check.expect_eq_const %last, dense<5> : tensor<i32>

  %token = stablehlo.create_token : !stablehlo.token
  %inner = stablehlo.tuple %one, %token : tuple<tensor<i32>, !stablehlo.token>
  %outer = stablehlo.tuple %inner, %five : tuple<tuple<tensor<i32>, !stablehlo.token>, tensor<i32>>
  %second = stablehlo.get_tuple_element %outer[1] : (tuple<tuple<tensor<i32>, !stablehlo.token>, tensor<i32>>) -> tensor<i32>
  %held = stablehlo.optimization_barrier %second : tensor<i32>
  %annotated = stablehlo.custom_call @LayoutConstraint(%held) : (tensor<i32>) -> tensor<i32>
  %probed = interpreter.probe %annotated, probe_id = "five" : tensor<i32>
  interpreter.print %probed : tensor<i32>
  check.expect_eq_const %probed, dense<5> : tensor<i32>

  // The first body runs on all elements at once, and the second on one at a time.
  %v = stablehlo.iota dim = 0 : tensor<4xi32>
  %shifted = "stablehlo.map"(%v) ({
  ^bb0(%x: tensor<i32>):
    %y = stablehlo.add %x, %negative : tensor<i32>
    stablehlo.return %y : tensor<i32>
  }) {dimensions = array<i64: 0>} : (tensor<4xi32>) -> tensor<4xi32>
  check.expect_eq_const %shifted, dense<[-1, 0, 1, 2]> : tensor<4xi32>
  %called = "stablehlo.map"(%v) ({
  ^bb0(%x: tensor<i32>):
    %y = stablehlo.add %x, %one : tensor<i32>
    %z = func.call @factorial(%y) : (tensor<i32>) -> tensor<i32>
    stablehlo.return %z : tensor<i32>
  }) {dimensions = array<i64: 0>} : (tensor<4xi32>) -> tensor<4xi32>
  check.expect_eq_const %called, dense<[1, 2, 6, 24]> : tensor<4xi32>

  // A long reduction keeps the order of its elements: this body keeps the later one.
  %long = stablehlo.iota dim = 0 : tensor<40001xi32>
  %latest = stablehlo.reduce(%long init: %negative) across dimensions = [0] : (tensor<40001xi32>, tensor<i32>) -> tensor<i32>
    reducer(%earlier: tensor<i32>, %later: tensor<i32>) {
      stablehlo.return %later : tensor<i32>
    }
  check.expect_eq_const %latest, dense<40000> : tensor<i32>
  %sum = stablehlo.reduce(%long init: %five) applies stablehlo.add across dimensions = [0] : (tensor<40001xi32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %sum, dense<800020005> : tensor<i32>

  %shape = stablehlo.constant dense<200> : tensor<1xi64>
  %drawn = stablehlo.rng %one, %five, %shape, distribution = UNIFORM : (tensor<i32>, tensor<i32>, tensor<1xi64>) -> tensor<200xi32>
  %least = stablehlo.reduce(%drawn init: %factorial) applies stablehlo.minimum across dimensions = [0] : (tensor<200xi32>, tensor<i32>) -> tensor<i32>
  %most = stablehlo.reduce(%drawn init: %negative) applies stablehlo.maximum across dimensions = [0] : (tensor<200xi32>, tensor<i32>) -> tensor<i32>
  check.expect_eq_const %least, dense<1> : tensor<i32>
  check.expect_eq_const %most, dense<4> : tensor<i32>
  return
}
