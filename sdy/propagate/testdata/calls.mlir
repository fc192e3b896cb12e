// RUN: sdy-opt %s --split-input-file --sdy-propagation-pipeline | FileCheck %s

// A function is cloned once for each way in which it is sharded, and so are its callers.
sdy.mesh @m = <["x"=4, "y"=2]>
// CHECK-LABEL: func @main
// CHECK-NEXT: call @outer(%arg0) {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>}
// CHECK-NEXT: call @outer_0(%arg1) {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"y"}]>]>}
// CHECK-NEXT: call @outer(%0)
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>}) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = call @outer(%a) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = call @outer(%b) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %2 = call @outer(%0) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %2, %1 : tensor<8x8xf32>, tensor<8x8xf32>
}
// CHECK: func.func private @outer(
// CHECK-NEXT: call @inner(
// CHECK: func.func private @outer_0(
// CHECK-NEXT: call @inner_0(
func.func private @outer(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = call @inner(%a) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
// CHECK: func.func private @inner(%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>})
// CHECK: func.func private @inner_0(%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>})
// CHECK-NEXT: abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"y"}]>]>}
// CHECK-NOT: func.func
func.func private @inner(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = stablehlo.abs %a : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// -----

// A public function is an entry point, whoever else calls it.
sdy.mesh @m = <["x"=4]>
// CHECK-LABEL: func @caller
// CHECK-NEXT: call @entry_0(%arg0)
// CHECK: func.func @entry(%arg0: tensor<8x8xf32>) -> tensor<8x8xf32> {
// CHECK: func.func private @entry_0(%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>})
func.func @caller(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) -> tensor<8x8xf32> {
  %0 = call @entry(%a) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
func.func @entry(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  return %a : tensor<8x8xf32>
}

// -----

// What a callee states reaches its caller. A declaration states only its result.
sdy.mesh @m = <["x"=4, "y"=2]>
// CHECK-LABEL: func @outwards
// CHECK-SAME: (%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %arg1: tensor<8x8xf32>) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}, {}]>})
// CHECK: func.func private @declared(tensor<8x8xf32>) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}, {}]>})
func.func @outwards(%a: tensor<8x8xf32>, %b: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = call @annotated(%a) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = call @declared(%b) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0, %1 : tensor<8x8xf32>, tensor<8x8xf32>
}
func.func private @annotated(%a: tensor<8x8xf32>) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) {
  return %a : tensor<8x8xf32>
}
func.func private @declared(tensor<8x8xf32>) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y", ?}, {}]>})

// -----

sdy.mesh @m = <["x"=4]>
// CHECK-LABEL: func @recursion
// CHECK-SAME: -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>})
// CHECK: func.func private @self(%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>},
// CHECK: call @self(
// CHECK-NOT: func.func
func.func @recursion(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %go: tensor<i1>) -> tensor<8x8xf32> {
  %0 = call @self(%a, %go) : (tensor<8x8xf32>, tensor<i1>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
func.func private @self(%a: tensor<8x8xf32>, %go: tensor<i1>) -> tensor<8x8xf32> {
  %0 = "stablehlo.if"(%go) ({
    %stop = stablehlo.not %go : tensor<i1>
    %1 = func.call @self(%a, %stop) : (tensor<8x8xf32>, tensor<i1>) -> tensor<8x8xf32>
    stablehlo.return %1 : tensor<8x8xf32>
  }, {
    stablehlo.return %a : tensor<8x8xf32>
  }) : (tensor<i1>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// -----

// The decomposition of a composite does not take the shardings of a call.
sdy.mesh @m = <["x"=4]>
// CHECK-LABEL: func @composite
// CHECK-NEXT: call @body_0(
// CHECK: func.func private @body(%arg0: tensor<8x8xf32>) -> tensor<8x8xf32> {
func.func @composite(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = call @body(%a) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = stablehlo.composite "my.op" %a {decomposition = @body} : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0, %1 : tensor<8x8xf32>, tensor<8x8xf32>
}
func.func private @body(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  return %a : tensor<8x8xf32>
}
