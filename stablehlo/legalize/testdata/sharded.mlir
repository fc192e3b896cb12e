// The expansions need no propagation or resharding before they are localized.
// RUN: sdy-opt %s --chlo-legalize-to-stablehlo -o %t.global
// RUN: FileCheck %s --input-file %t.global --implicit-check-not chlo.
// RUN: sdy-opt %t.global --sdy-convert-global-to-local -o %t.local
// RUN: shardwright check %t.global --local %t.local

sdy.mesh @mesh = <["x"=2, "y"=2]>

!t = tensor<4x6xf32>
#xy = #sdy.sharding<@mesh, [{"x"}, {"y"}]>
#x_ = #sdy.sharding<@mesh, [{"x"}, {}]>

// CHECK: stablehlo.convert {{.*}} {my.note, sdy.sharding = {{.*}} -> tensor<4x6xbf16>
func.func @main(%a: tensor<4x6xbf16> {sdy.sharding = #xy}, %b: !t {sdy.sharding = #x_}, %row: tensor<6xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>},
                %init: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %experts: tensor<3x6x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {"y"}]>})
    -> (tensor<4x6xbf16> {sdy.sharding = #xy}, tensor<4x2xi32> {sdy.sharding = #x_}, !t {sdy.sharding = #x_}, tensor<4x2xf32> {sdy.sharding = #xy}) {
  %0 = chlo.erf %a {my.note, sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {"y"}]>]>} : tensor<4x6xbf16> -> tensor<4x6xbf16>
  %1 = chlo.broadcast_add %0, %row {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {"y"}]>]>} : (tensor<4x6xbf16>, tensor<6xbf16>) -> tensor<4x6xbf16>
  %values, %indices = chlo.top_k(%b, k = 2) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>, <@mesh, [{"x"}, {}]>]>} : !t -> (tensor<4x2xf32>, tensor<4x2xi32>)
  %2:2 = chlo.scan(%b) inits (%init) dimension=1 attributes {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>, <@mesh, [{"x"}]>]>} {
  ^bb0(%input: tensor<4xf32>, %carry: tensor<4xf32>):
    %sum = stablehlo.add %input, %carry {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : tensor<4xf32>
    stablehlo.return %sum, %sum : tensor<4xf32>, tensor<4xf32>
  } : (!t, tensor<4xf32>) -> (!t, tensor<4xf32>)
  %sizes = stablehlo.constant dense<[1, 2, 1]> : tensor<3xi32>
  %3 = "chlo.ragged_dot"(%b, %experts, %sizes) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {"y"}]>]>, ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>} : (!t, tensor<3x6x2xf32>, tensor<3xi32>) -> tensor<4x2xf32>
  return %1, %indices, %2#0, %3 : tensor<4x6xbf16>, tensor<4x2xi32>, !t, tensor<4x2xf32>
}
