// A difference names the first op whose tiles differ, with its line of Python.
// RUN: not shardwright check %s --func wrong_rule 2>&1 | filecheck %s --check-prefix=RULE
// RUN: shardwright partition %s -o %t
// RUN: sed s/stablehlo.sine/stablehlo.cosine/ %t | not shardwright check %s --func layers --local - 2>&1 | filecheck %s --check-prefix=SINE
// RUN: sed s/stablehlo.add/stablehlo.maximum/ %t | not shardwright check %s --func layers --local - 2>&1 | filecheck %s --check-prefix=DOT

sdy.mesh @mesh = <["x"=2]>

// RULE: note: the first op whose tiles differ is this stablehlo.custom_call, from model.py:7
func.func @wrong_rule(%x: tensor<4x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %a: tensor<4x4xf32>) -> tensor<4x8xf32> {
  %0 = stablehlo.tanh %x : tensor<4x8xf32> loc("model.py":6:0)
  %1:2 = stablehlo.custom_call @Qr(%0) {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, j], [i]) {i=4, j=8}, custom>} : (tensor<4x8xf32>) -> (tensor<4x8xf32>, tensor<4xf32>) loc("model.py":7:0)
  %2 = stablehlo.exponential %1#0 : tensor<4x8xf32> loc("model.py":8:0)
  return %2 : tensor<4x8xf32>
}

// A product whose parts are summed rightly is not blamed.
// SINE: note: the first op whose tiles differ is this stablehlo.sine, from model.py:13
// DOT: note: the first op whose tiles differ is this stablehlo.dot_general, from model.py:12
func.func @layers(%x: tensor<4x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %w: tensor<8x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> tensor<4x2xf32> {
  %0 = stablehlo.tanh %x : tensor<4x8xf32> loc("model.py":11:0)
  %1 = stablehlo.dot_general %0, %w, contracting_dims = [1] x [0] : (tensor<4x8xf32>, tensor<8x2xf32>) -> tensor<4x2xf32> loc("model.py":12:0)
  %2 = stablehlo.sine %1 : tensor<4x2xf32> loc("model.py":13:0)
  %3 = stablehlo.exponential %2 : tensor<4x2xf32> loc("model.py":14:0)
  return %3 : tensor<4x2xf32>
}
