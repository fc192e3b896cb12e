// RUN: sdy-opt --sdy-prepare %s -o %t
// RUN: filecheck %s < %t
// RUN: sdy-opt --sdy-prepare %t | diff - %t
// RUN: shardwright check %s --func through_a_call_and_an_inner_loop
// RUN: shardwright check %s --func written

sdy.mesh @mesh = <["x"=2]>

// CHECK-LABEL: func @through_a_call_and_an_inner_loop
// CHECK: %[[LOOP:.*]]:2 = stablehlo.while(%{{[^ ]*}} = %c, %{{[^ ]*}} = %arg1) :
// CHECK: stablehlo.while(%{{[^,]*}}, %{{[^,]*}}) :
// CHECK: stablehlo.add %{{.*}}, %arg0 : tensor<8xf32>
// CHECK: return %arg0, %[[LOOP]]#1
func.func @through_a_call_and_an_inner_loop(%w: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %three = stablehlo.constant dense<3> : tensor<i32>
  %0:4 = stablehlo.while(%a = %w, %i = %zero, %n = %three, %b = %x) : tensor<8xf32>, tensor<i32>, tensor<i32>, tensor<8xf32>
  cond {
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %1:3 = stablehlo.while(%c = %a, %j = %zero, %d = %b) : tensor<8xf32>, tensor<i32>, tensor<8xf32>
    cond {
      %more = stablehlo.compare LT, %j, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      %2:2 = func.call @step(%c, %d) : (tensor<8xf32>, tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>)
      %next = stablehlo.add %j, %one : tensor<i32>
      stablehlo.return %2#0, %next, %2#1 : tensor<8xf32>, tensor<i32>, tensor<8xf32>
    }
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %1#0, %next, %n, %1#2 : tensor<8xf32>, tensor<i32>, tensor<i32>, tensor<8xf32>
  }
  return %0#0, %0#3 : tensor<8xf32>, tensor<8xf32>
}

func.func private @step(%w: tensor<8xf32>, %x: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {
  %0 = stablehlo.add %x, %w : tensor<8xf32>
  return %w, %0 : tensor<8xf32>, tensor<8xf32>
}

// The first carry's sharding is written on the loop, and the second's in the body. The third's
// two disagree, and the last two change places.
// CHECK-LABEL: func @written
// CHECK: %[[A:.*]] = sdy.sharding_constraint %arg0 <@mesh, [{"x"}]>
// CHECK-NEXT: %[[B:.*]] = sdy.sharding_constraint %arg1 <@mesh, [{?}], replicated={"x"}>
// CHECK-NEXT: %[[LOOP:.*]]:4 = stablehlo.while
// CHECK-SAME: sdy.sharding_per_value<[<@mesh, []>, <@mesh, [{"x"}]>, <@mesh, [{}]>, <@mesh, [{?}]>]>
// CHECK: } do {
// CHECK-NEXT: sdy.sharding_constraint %{{.*}} <@mesh, [{}]>
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: stablehlo.return
// CHECK: return %[[A]], %[[B]], %[[LOOP]]#1, %[[LOOP]]#2
func.func @written(%x: tensor<8xf32>, %y: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0:6 = stablehlo.while(%a = %x, %b = %y, %i = %zero, %c = %x, %d = %x, %e = %y) : tensor<8xf32>, tensor<8xf32>, tensor<i32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
  attributes {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>, <@mesh, [{?}]>, <@mesh, []>, <@mesh, [{"x"}]>, <@mesh, [{}]>, <@mesh, [{?}]>]>}
  cond {
    %more = stablehlo.compare LT, %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %1 = sdy.sharding_constraint %b <@mesh, [{?}], replicated={"x"}> : tensor<8xf32>
    %2 = sdy.sharding_constraint %c <@mesh, [{}]> : tensor<8xf32>
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %a, %1, %next, %2, %e, %d : tensor<8xf32>, tensor<8xf32>, tensor<i32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
  }
  return %0#0, %0#1, %0#3, %0#4 : tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>
}
