// A stack that is split by layer is split anew once, before the loop. Inside, gathering the activations
// would move as many bytes as scattering the product does, and the tie goes to keeping them split.
// RUN: shardwright partition %s | FileCheck %s --implicit-check-not=stablehlo.all_gather
// RUN: shardwright check %s
// CHECK: stablehlo.all_to_all
// CHECK: stablehlo.while
// CHECK: stablehlo.reduce_scatter

sdy.mesh @mesh = <["x"=2]>
!a = tensor<4x16xf32>
func.func @main(%stack: tensor<6x16x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}, {}]>},
    %x: !a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> !a {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0:2 = stablehlo.while(%i = %zero, %h = %x) : tensor<i32>, !a cond {
    %n = stablehlo.constant dense<6> : tensor<i32>
    %go = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %layer = stablehlo.dynamic_slice %stack, %i, %zero, %zero, sizes = [1, 16, 16] : (tensor<6x16x16xf32>, tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<1x16x16xf32>
    %w = stablehlo.reshape %layer : (tensor<1x16x16xf32>) -> tensor<16x16xf32>
    %y = stablehlo.dot %h, %w : (!a, tensor<16x16xf32>) -> !a
    %z = stablehlo.tanh %y : !a
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %z : tensor<i32>, !a
  }
  return %0#1 : !a
}
