// RUN: sdy-opt %s --sdy-close-shardings --sdy-sharding-constraint-to-reshard | FileCheck %s

sdy.mesh @m = <["x"=2, "y"=2, "z"=2]>

// A closed dimension without axes may not keep its priority.
// CHECK: %arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}p1, {}], unreduced={"z"}>}
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", ?}p1, {?}p2], replicated={"y"}, unreduced={"z"}>}) -> tensor<8x8xf32> {
  // CHECK-NEXT: sdy.reshard %arg0 <@m, [{}, {"y"}]> {test.kept}
  %0 = sdy.sharding_constraint %a <@m, [{?}, {"y", ?}]> {test.kept} : tensor<8x8xf32>
  // CHECK-NEXT: stablehlo.abs %0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {}]>]>}
  %1 = stablehlo.abs %0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{?}, {?}]>]>} : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}
