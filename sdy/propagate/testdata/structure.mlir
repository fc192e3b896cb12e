// RUN: sdy-opt %s --sdy-propagation-pipeline | FileCheck %s --implicit-check-not='?' --implicit-check-not=sdy.sharding_group

sdy.mesh @m = <["x"=4, "y"=2]>

// CHECK-LABEL: func @loop
// CHECK-SAME: (%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {"y"}]>},
// CHECK-NEXT: while({{.*}} attributes {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {"y"}]>]>}
func.func @loop(%a: tensor<8x8xf32>, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %go: tensor<i1>) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}, {"y"}]>}) {
  %0 = stablehlo.while(%i = %a) : tensor<8x8xf32> cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %1 = stablehlo.add %i, %b : tensor<8x8xf32>
    stablehlo.return %1 : tensor<8x8xf32>
  }
  return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: func @branches
// CHECK-SAME: %arg1: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>},
// CHECK: }) {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>}
func.func @branches(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %b: tensor<8x8xf32>, %which: tensor<i32>) -> tensor<8x8xf32> {
  %0 = "stablehlo.case"(%which) ({
    stablehlo.return %a : tensor<8x8xf32>
  }, {
    stablehlo.return %b : tensor<8x8xf32>
  }) : (tensor<i32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: func @optimization_barrier
// CHECK-NEXT: barrier {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>, <@m, [{}, {}]>]>}
func.func @optimization_barrier(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %b: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0:2 = stablehlo.optimization_barrier %a, %b : tensor<8x8xf32>, tensor<8x8xf32>
  return %0#0, %0#1 : tensor<8x8xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: func @named
// CHECK-NEXT: in_shardings=[<@m, [{"x"}, {}]>] out_shardings=[<@m, [{}, {"x"}]>]
func.func @named(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) -> tensor<8x8xf32> {
  %0 = sdy.named_computation<"flip">(%a) (%b: tensor<8x8xf32>) {
    %1 = stablehlo.transpose %b, dims = [1, 0] : (tensor<8x8xf32>) -> tensor<8x8xf32>
    sdy.return %1 : tensor<8x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// Free axes cross the boundary. A manual axis stays out of a sharding that lacks it.
// CHECK-LABEL: func @manual
// CHECK-NEXT: in_shardings=[<@m, [{"y", "x"}, {}]>, <@m, [{}, {}]>] out_shardings=[<@m, [{"y", "x"}, {}]>]
// CHECK-NEXT: dot {{.*}} {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>}
func.func @manual(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y", "x"}, {}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>}) -> tensor<8x8xf32> {
  %0 = sdy.manual_computation(%a, %b) in_shardings=[<@m, [{"y", ?}, {?}]>, <@m, [{?}, {?}]>] out_shardings=[<@m, [{"y", ?}, {?}]>]
      manual_axes={"y"} (%c: tensor<4x8xf32>, %d: tensor<8x8xf32>) {
    %1 = stablehlo.dot %c, %d : (tensor<4x8xf32>, tensor<8x8xf32>) -> tensor<4x8xf32>
    sdy.return %1 : tensor<4x8xf32>
  } : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// A closed constraint is copied to its operand, so "y" stays out of that.
// CHECK-LABEL: func @closed_constraint
// CHECK-NEXT: abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>}
// CHECK-NEXT: sdy.reshard %0 <@m, [{"x"}, {}]>
func.func @closed_constraint(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>}) -> tensor<8x8xf32> {
  %0 = stablehlo.abs %a : tensor<8x8xf32>
  %1 = sdy.sharding_constraint %0 <@m, [{"x"}, {}]> : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

// CHECK-LABEL: func @dangling_constraint
// CHECK-NEXT: abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>}
// CHECK-NEXT: return %0
func.func @dangling_constraint(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = stablehlo.abs %a : tensor<8x8xf32>
  %1 = sdy.sharding_constraint %0 <@m, [{"x", ?}, {?}]> : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: func @chain_of_constraints
// CHECK: %1 = sdy.reshard %0 <@m, [{}, {"x"}]>
// CHECK-NEXT: abs %1
func.func @chain_of_constraints(%a: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = sdy.sharding_constraint %a <@m, [{"x"}, {}]> : tensor<8x8xf32>
  %1 = sdy.sharding_constraint %0 <@m, [{}, {"x"}]> : tensor<8x8xf32>
  %2 = stablehlo.abs %a : tensor<8x8xf32>
  return %1, %2 : tensor<8x8xf32>, tensor<8x8xf32>
}

// Groups that share a member are one.
// CHECK-LABEL: func @groups
// CHECK-SAME: %arg1: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %arg2: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>})
func.func @groups(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %b: tensor<8x8xf32>, %c: tensor<8x8xf32>) {
  %0 = stablehlo.abs %a : tensor<8x8xf32>
  sdy.sharding_group %0 group_id=1 : tensor<8x8xf32>
  sdy.sharding_group %b group_id=1 : tensor<8x8xf32>
  sdy.sharding_group %b group_id=2 : tensor<8x8xf32>
  sdy.sharding_group %c group_id=2 : tensor<8x8xf32>
  return
}

// CHECK-LABEL: func @barriers
// CHECK-SAME: %arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>})
// CHECK-NEXT: %0 = sdy.reshard %arg0 <@m, [{"x"}, {"y"}]>
// CHECK-NEXT: %1 = sdy.reshard %arg0 <@m, [{}, {}]>
// CHECK-NEXT: return %0, %1, %arg0
func.func @barriers(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {?}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}, {"y"}]>}, tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = sdy.propagation_barrier %a allowed_direction=FORWARD : tensor<8x8xf32>
  %1 = sdy.propagation_barrier %a allowed_direction=BACKWARD : tensor<8x8xf32>
  %2 = sdy.propagation_barrier %a allowed_direction=FORWARD : tensor<8x8xf32>
  return %0, %1, %2 : tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>
}

// Each use has a copy of the constant, and those that end up alike share one.
// CHECK-LABEL: func @constants
// CHECK-SAME: %arg2: tensor<8x8xf32>, %arg3
// CHECK-NEXT: %[[ROWS:.*]] = sdy.constant {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>}
// CHECK-NEXT: %[[COLUMNS:.*]] = sdy.constant {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"y"}]>]>}
// CHECK-NEXT: %[[WHOLE:.*]] = stablehlo.constant dense
// CHECK-NEXT: add %arg0, %[[ROWS]]
// CHECK-NEXT: add %arg1, %[[COLUMNS]]
// CHECK-NEXT: add %arg2, %[[WHOLE]]
// CHECK-NEXT: add %arg3, %[[ROWS]]
func.func @constants(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>}, %c: tensor<8x8xf32>, %d: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) -> (tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>) {
  %k = stablehlo.constant dense<1.0> : tensor<8x8xf32>
  %0 = stablehlo.add %a, %k : tensor<8x8xf32>
  %1 = stablehlo.add %b, %k : tensor<8x8xf32>
  %2 = stablehlo.add %c, %k : tensor<8x8xf32>
  %3 = stablehlo.add %d, %k : tensor<8x8xf32>
  return %0, %1, %2, %3 : tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>
}

// Both sides of a collective stay as they are, even if the signature is cut.
// CHECK-LABEL: func @collectives
// CHECK-SAME: %arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {}]>},
// CHECK-NEXT: all_slice [{"x"}, {}] %arg0 out_sharding=<@m, [{"x"}, {}]>
// CHECK-NEXT: add %0, %arg1 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {"y"}]>]>}
// CHECK-NEXT: %2 = sdy.reshard %arg2 <@m, [{"x"}]>
// CHECK-NEXT: all_gather [{"x"}] %2
func.func @collectives(%a: tensor<8x8xf32>, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>}, %c: tensor<3xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}, {"y"}]>}, tensor<8x8xf32>, tensor<3xf32>) {
  %0 = sdy.all_slice [{"x"}, {}] %a out_sharding=<@m, [{"x"}, {?}]> : tensor<8x8xf32>
  %1 = stablehlo.add %0, %b : tensor<8x8xf32>
  %2 = sdy.all_gather [{"x"}] %c out_sharding=<@m, [{}]> : tensor<3xf32>
  return %a, %1, %2 : tensor<8x8xf32>, tensor<8x8xf32>, tensor<3xf32>
}

// go-xla ends functions so.
// CHECK-LABEL: func @stablehlo_return
// CHECK-SAME: -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>})
func.func @stablehlo_return(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) -> tensor<8x8xf32> {
  stablehlo.return %a : tensor<8x8xf32>
}
