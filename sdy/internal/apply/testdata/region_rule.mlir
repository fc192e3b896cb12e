// An op cannot shrink while its region takes whole tensors, whatever rule is written on it. One on scalars can.
// RUN: sdy-opt --allow-unregistered-dialect --sdy-partition %s | FileCheck %s

sdy.mesh @mesh = <["x"=4]>

// CHECK-LABEL: @tensors
// CHECK: stablehlo.all_gather
// CHECK: (tensor<8xf32>) -> tensor<8xf32>
func.func @tensors(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = "my.apply"(%a) ({
  ^bb0(%v: tensor<8xf32>):
    %n = stablehlo.negate %v : tensor<8xf32>
    "my.yield"(%n) : (tensor<8xf32>) -> ()
  }) {sdy.sharding_rule = #sdy.op_sharding_rule<([i])->([i]) {i=8}, custom>} : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: @scalars
// CHECK-NOT: stablehlo.all_
// CHECK: (tensor<2xf32>) -> tensor<2xf32>
func.func @scalars(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = "my.map"(%a) ({
  ^bb0(%v: tensor<f32>):
    %n = stablehlo.negate %v : tensor<f32>
    "my.yield"(%n) : (tensor<f32>) -> ()
  }) {sdy.sharding_rule = #sdy.op_sharding_rule<([i])->([i]) {i=8}, custom>} : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
