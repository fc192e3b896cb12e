// RUN: shardwright explain %s --plan --func weights_are_gathered | FileCheck %s
// RUN: shardwright check %s --func weights_are_gathered
// RUN: shardwright check %s --func sum_stays_partial
// RUN: shardwright check %s --func rounding_completes_the_sum
// RUN: shardwright check %s --func gather_leaves_the_loop
// RUN: shardwright check %s --func written_carry_binds

sdy.mesh @mesh = <["x"=4]>
!a = tensor<64x8xf32>
!w = tensor<8x8xf32>

// Propagation splits the activations as the weights are. The plan keeps the batch split.
// CHECK-LABEL: @weights_are_gathered
// CHECK-NOT: copy tensor<64x8xf32>
// CHECK-COUNT-2: copy tensor<8x8xf32> <@mesh, [{}, {"x"}]> -> replicated by all_gather
// CHECK-NOT: copy
func.func @weights_are_gathered(%x: !a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %v: !w {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %w: !w {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) -> (!a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %0 = stablehlo.dot %x, %v : (!a, !w) -> !a
  %1 = stablehlo.tanh %0 : !a
  %2 = stablehlo.dot %1, %w : (!a, !w) -> !a
  return %2 : !a
}

func.func private @add_product(%sum: !w, %x: !a) -> !w attributes {no_inline} {
  %0 = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] : (!a, !a) -> !w
  %1 = stablehlo.add %sum, %0 : !w
  return %1 : !w
}

// CHECK-LABEL: @add_product
// CHECK-NOT: copy
// CHECK: stablehlo.add local {{.*}} -> (<@mesh, [{}, {}], unreduced={"x"}>)
// CHECK-LABEL: @sum_stays_partial
// CHECK: stablehlo.while carry 1 <@mesh, [{}, {}], unreduced={"x"}>
// CHECK-NOT: all_reduce
// CHECK: {{^}}  line {{.*}} by all_reduce, for operand 0 of func.return
func.func @sum_stays_partial(%x: !a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (!w {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %zeros = stablehlo.constant dense<0.0> : !w
  %first = stablehlo.constant dense<0> : tensor<i32>
  %out:2 = stablehlo.while(%i = %first, %sum = %zeros) : tensor<i32>, !w
  cond {
    %n = stablehlo.constant dense<5> : tensor<i32>
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %0 = func.call @add_product(%sum, %x) : (!w, !a) -> !w
    stablehlo.return %next, %0 : tensor<i32>, !w
  }
  return %out#1 : !w
}

// CHECK-LABEL: @rounding_completes_the_sum
// CHECK: copy tensor<8x8xf32> {{.*}} for operand 0 of stablehlo.convert
func.func @rounding_completes_the_sum(%x: !a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<8x8xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %0 = stablehlo.dot_general %x, %x, contracting_dims = [0] x [0] : (!a, !a) -> !w
  %1 = stablehlo.convert %0 : (!w) -> tensor<8x8xbf16>
  return %1 : tensor<8x8xbf16>
}

func.func private @layer(%x: !a, %w: !w) -> !a attributes {no_inline} {
  %0 = stablehlo.dot %x, %w : (!a, !w) -> !a
  return %0 : !a
}

// CHECK-LABEL: @layer
// CHECK-NOT: copy
// CHECK-LABEL: @gather_leaves_the_loop
// CHECK: {{^}}  line {{.*}} by all_gather, for operand 1 of func.call
// CHECK-NOT: copy
func.func @gather_leaves_the_loop(%x: !a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %w: !w {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (!a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %first = stablehlo.constant dense<0> : tensor<i32>
  %out:3 = stablehlo.while(%i = %first, %y = %x, %v = %w) : tensor<i32>, !a, !w
  cond {
    %n = stablehlo.constant dense<3> : tensor<i32>
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %0 = func.call @layer(%y, %v) : (!a, !w) -> !a
    stablehlo.return %next, %0, %v : tensor<i32>, !a, !w
  }
  return %out#1 : !a
}

// CHECK-LABEL: @written_carry_binds
// CHECK: stablehlo.while carry 1 <@mesh, [{}, {"x"}]>
func.func @written_carry_binds(%x: !a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (!a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %first = stablehlo.constant dense<0> : tensor<i32>
  %out:2 = stablehlo.while(%i = %first, %y = %x) : tensor<i32>, !a
      attributes {sdy.sharding = #sdy.sharding_per_value<[<@mesh, []>, <@mesh, [{}, {"x"}]>]>}
  cond {
    %n = stablehlo.constant dense<3> : tensor<i32>
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %0 = stablehlo.tanh %y : !a
    stablehlo.return %next, %0 : tensor<i32>, !a
  }
  return %out#1 : !a
}
