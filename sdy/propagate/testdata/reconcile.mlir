// RUN: sdy-opt %s --verify-diagnostics --sdy-propagation-pipeline=reconcile-groups | FileCheck %s

sdy.mesh @m = <["x"=4, "y"=2]>

// CHECK-LABEL: func @main
// CHECK-SAME: (%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %arg1: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>})
// CHECK-DAG: sdy.reshard %arg0 <@m, [{"x"}, {"y"}]>
// CHECK-DAG: sdy.reshard %arg1 <@m, [{"x"}, {"y"}]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>}) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  sdy.sharding_group %a group_id=1 : tensor<8x8xf32>
  sdy.sharding_group %b group_id=1 : tensor<8x8xf32> // expected-warning {{each is resharded}}
  return %a, %b : tensor<8x8xf32>, tensor<8x8xf32>
}
