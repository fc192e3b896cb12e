// Each function is checked as it is, and then with a fault planted in its per-device form.
// RUN: shardwright partition %s -o %t

sdy.mesh @mesh = <["x"=2]>

// The update is a billionth of the weight.
// RUN: shardwright check %s --func tiny_update | filecheck %s --check-prefix=ALL-TESTED
// RUN: sed '/@tiny_update/,/@threshold/{/all_reduce/,/return/s/stablehlo.add/stablehlo.maximum/;}' %t | not shardwright check %s --func tiny_update --local - 2>&1 | filecheck %s --check-prefix=DIFFERS
// ALL-TESTED: equal on 2 devices
// ALL-TESTED-NOT: untested
// DIFFERS: error: result 0 differs
func.func @tiny_update(%w: tensor<4x4xf32>, %x: tensor<8x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<4x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %g = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] : (tensor<8x4xf32>, tensor<8x4xf32>) -> tensor<4x4xf32>
  %rate = stablehlo.constant dense<1.0e-9> : tensor<4x4xf32>
  %step = stablehlo.multiply %g, %rate : tensor<4x4xf32>
  %0 = stablehlo.subtract %w, %step : tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

// The sum counts only above 10, so it takes larger arguments. With small ones, nothing is shown.
// RUN: shardwright check %s --func threshold | filecheck %s --check-prefix=ALL-TESTED
// RUN: sed '/@threshold/,/@out_of_reach/{/all_reduce/,/return/s/stablehlo.add/stablehlo.multiply/;}' %t | not shardwright check %s --func threshold --local - 2>&1 | filecheck %s --check-prefix=DIFFERS
// RUN: not shardwright check %s --func threshold --range arg0=-1..1 2>&1 | filecheck %s --check-prefix=CONSTANT
// CONSTANT: error: {{.*}}inconclusive: no result of @threshold is finite and depends on the arguments
// CONSTANT: note: give arguments like the real ones
func.func @threshold(%x: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> tensor<2xf32> {
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %s = stablehlo.reduce(%x init: %z) applies stablehlo.add across dimensions = [0] : (tensor<4x2xf32>, tensor<f32>) -> tensor<2xf32>
  %c = stablehlo.constant dense<10.0> : tensor<2xf32>
  %0 = stablehlo.maximum %s, %c : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// One result is tested, but no drawn argument lets the all_reduce count.
// RUN: not shardwright check %s --func out_of_reach 2>&1 | filecheck %s --check-prefix=UNTESTED
// RUN: shardwright check %s --func out_of_reach --range arg0=1e9..2e9 | filecheck %s --check-prefix=ALL-TESTED
func.func @out_of_reach(%x: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<2xf32>, tensor<4x2xf32>) {
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  // UNTESTED: verdicts.mlir:{{.*}} stablehlo.all_reduce: inconclusive: a fault in this collective would not have shown
  %s = stablehlo.reduce(%x init: %z) applies stablehlo.add across dimensions = [0] : (tensor<4x2xf32>, tensor<f32>) -> tensor<2xf32>
  %c = stablehlo.constant dense<1.0e9> : tensor<2xf32>
  %0 = stablehlo.maximum %s, %c : tensor<2xf32>
  return %0, %x : tensor<2xf32>, tensor<4x2xf32>
}

// RUN: shardwright check %s --func dead_code | filecheck %s --check-prefix=DEAD
// DEAD: equal on 2 devices
func.func @dead_code(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %n: tensor<i32>) -> tensor<4xf32> {
  %magic = stablehlo.constant dense<123456789> : tensor<i32>
  // DEAD: untested: stablehlo.exponential at {{.*}}verdicts.mlir:[[@LINE+1]]:
  %e = stablehlo.exponential %x : tensor<4xf32>
  %rare = stablehlo.compare EQ, %n, %magic : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %y = stablehlo.select %rare, %e, %x : tensor<i1>, tensor<4xf32>
  // DEAD: not reached: branch 0 of stablehlo.if at {{.*}}verdicts.mlir:[[@LINE+1]]:
  %0 = "stablehlo.if"(%rare) ({
    %r = stablehlo.reverse %y, dims = [0] : tensor<4xf32>
    stablehlo.return %r : tensor<4xf32>
  }, {
    stablehlo.return %y : tensor<4xf32>
  }) : (tensor<i1>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// In bf16, rounding decides the order of many of these sums.
// RUN: shardwright check %s --func near_ties --seed 1
// RUN: shardwright check %s --func near_ties --seed 2
// RUN: not shardwright check %s --func near_ties --atol 1 2>&1 | filecheck %s --check-prefix=DIFFERS
func.func @near_ties(%x: tensor<64x256xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> tensor<256xi32> {
  %z = stablehlo.constant dense<0.0> : tensor<bf16>
  %s = stablehlo.reduce(%x init: %z) applies stablehlo.add across dimensions = [0] : (tensor<64x256xbf16>, tensor<bf16>) -> tensor<256xbf16>
  %i = stablehlo.iota dim = 0 : tensor<256xi32>
  %0:2 = "stablehlo.sort"(%s, %i) <{dimension = 0 : i64}> ({
  ^bb0(%a: tensor<bf16>, %b: tensor<bf16>, %c: tensor<i32>, %d: tensor<i32>):
    %less = stablehlo.compare LT, %a, %b : (tensor<bf16>, tensor<bf16>) -> tensor<i1>
    stablehlo.return %less : tensor<i1>
  }) : (tensor<256xbf16>, tensor<256xi32>) -> (tensor<256xbf16>, tensor<256xi32>)
  return %0#1 : tensor<256xi32>
}
