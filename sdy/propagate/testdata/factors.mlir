// RUN: sdy-opt %s --sdy-propagation-pipeline | FileCheck %s --check-prefixes=CHECK,CUT
// RUN: sdy-opt %s --sdy-propagation-pipeline=keep-signatures | FileCheck %s --check-prefixes=CHECK,KEPT

sdy.mesh @m = <["x"=4, "y"=2, "one"=1]>
sdy.mesh @other = <["z"=8]>
sdy.mesh @empty = <[]>

// CHECK-LABEL: func @reshape_makes_sub_axes
// CUT-SAME: -> (tensor<2x4xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {}]>})
// KEPT-SAME: -> (tensor<2x4xf32> {sdy.sharding = #sdy.sharding<@m, [{"x":(1)2}, {"x":(2)2}]>})
// CHECK-NEXT: reshape %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x":(1)2}, {"x":(2)2}]>]>}
func.func @reshape_makes_sub_axes(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}) -> tensor<2x4xf32> {
  %0 = stablehlo.reshape %a : (tensor<8xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// A minor factor cannot be split before the major one is used up.
// CHECK-LABEL: func @reshape_minor_factor
// CHECK-NOT: sharding_per_value
func.func @reshape_minor_factor(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>}) -> tensor<64xf32> {
  %0 = stablehlo.reshape %a : (tensor<8x8xf32>) -> tensor<64xf32>
  return %0 : tensor<64xf32>
}

// CHECK-LABEL: func @uneven
// CUT-SAME: %arg0: tensor<6xf32> {sdy.sharding = #sdy.sharding<@m, [{"x":(1)2}]>}
// KEPT-SAME: %arg0: tensor<6xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>}
// CHECK-NEXT: abs %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}]>]>}
func.func @uneven(%a: tensor<6xf32> {sdy.sharding = #sdy.sharding<@m, [{"one", "x"}]>}) -> tensor<6xf32> {
  %0 = stablehlo.abs %a : tensor<6xf32>
  return %0 : tensor<6xf32>
}

// CHECK-LABEL: func @open_closed_and_replicated
// CHECK-SAME: %arg1: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %arg2: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>})
func.func @open_closed_and_replicated(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {"y"}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}, {}]>},
    %c: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}, {?}], replicated={"x"}>}) -> tensor<8x8xf32> {
  %0 = stablehlo.clamp %a, %b, %c : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: func @one_factor_takes_the_common_prefix
// CHECK-NEXT: add %arg0, %arg1 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"y"}]>]>}
func.func @one_factor_takes_the_common_prefix(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y", "x":(1)2}]>}, %b: tensor<8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y", "x":(2)2}]>}) -> tensor<8xf32> {
  %0 = stablehlo.add %a, %b : tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: func @larger_tensor_wins_an_axis
// CHECK-NEXT: dot %arg0, %arg1 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"x"}]>]>}
func.func @larger_tensor_wins_an_axis(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %b: tensor<8x16xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"x"}]>}) -> tensor<8x16xf32> {
  %0 = stablehlo.dot %a, %b : (tensor<8x8xf32>, tensor<8x16xf32>) -> tensor<8x16xf32>
  return %0 : tensor<8x16xf32>
}

// CHECK-LABEL: func @elementwise_before_dot
// CHECK-NEXT: dot %arg0, %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"x"}]>]>}
func.func @elementwise_before_dot(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"x"}]>}) {
  %0 = stablehlo.dot %a, %a : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = stablehlo.abs %0 : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

// CHECK-LABEL: func @user_priority
// CHECK-SAME: %arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>},
// CHECK-NEXT: add %arg0, %arg1 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"x"}]>]>}
func.func @user_priority(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}p1, {}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"x"}p0]>}) -> tensor<8x8xf32> {
  %0 = stablehlo.add %a, %b : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// An unreduced axis neither spreads nor splits its tensor.
// CHECK-LABEL: func @unreduced
// CHECK-NEXT: dot %arg0, %arg1 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}], unreduced={"y"}>]>}
// CHECK-NEXT: abs %0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {"y"}]>]>}
func.func @unreduced(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {"y"}]>}, %b: tensor<8x8xf32>) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{?}, {"y"}]>}) {
  %0 = stablehlo.dot %a, %b {sdy.sharding = #sdy.sharding_per_value<[<@m, [{?}, {?}], unreduced={"y"}>]>} : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = stablehlo.abs %0 : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

// CHECK-LABEL: func @meshes
// CHECK-SAME: %arg2: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>})
// CHECK-NEXT: add %arg0, %arg1 :
// CHECK-NEXT: add %arg0, %arg2 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>}
func.func @meshes(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@other, [{?}, {"z"}]>},
    %c: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@empty, [{?}, {}]>}) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = stablehlo.add %a, %b : tensor<8x8xf32>
  %1 = stablehlo.add %a, %c : tensor<8x8xf32>
  return %0, %1 : tensor<8x8xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: func @custom_calls
// CHECK-NEXT: @unknown(%arg0) :
// CHECK-NEXT: @flip(%arg0) {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"x"}]>]>,
// CHECK-NEXT: chlo.erf %arg0 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>}
func.func @custom_calls(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) -> (tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = stablehlo.custom_call @unknown(%a) : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = stablehlo.custom_call @flip(%a) {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([j, i]) {i=8, j=8}, custom>} : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %2 = chlo.erf %a : tensor<8x8xf32> -> tensor<8x8xf32>
  return %0, %1, %2 : tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: func @unused_ops_have_no_say
// CHECK-SAME: %arg1: tensor<8x8xf32>)
// CHECK-NEXT: return
func.func @unused_ops_have_no_say(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, %b: tensor<8x8xf32>) {
  %0 = stablehlo.add %a, %b : tensor<8x8xf32>
  return
}
