// RUN: sdy-opt %s --canonicalize | FileCheck %s

sdy.mesh @m = <["x"=4]>

// CHECK-LABEL: func @chains
// CHECK-NEXT: %0 = sdy.reshard %arg0 <@m, [{}, {"x"}]>
// CHECK-NEXT: return %0, %0
func.func @chains(%a: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = sdy.reshard %a <@m, [{"x"}, {}]> : tensor<8x8xf32>
  %1 = sdy.reshard %0 <@m, [{}, {"x"}]> : tensor<8x8xf32>
  %2 = sdy.reshard %a <@m, [{}, {"x"}]> : tensor<8x8xf32>
  return %1, %2 : tensor<8x8xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: func @maxima_to_sums
// CHECK-COUNT-2: sdy.reshard
func.func @maxima_to_sums(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {}], unreduced=max{"x"}>}) -> tensor<8x8xf32> {
  %0 = sdy.reshard %a <@m, [{}, {}]> : tensor<8x8xf32>
  %1 = sdy.reshard %0 <@m, [{}, {}], unreduced={"x"}> : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

// The copied views say where the data now is, so the collective still verifies.
// CHECK-LABEL: func @across_views
// CHECK-NEXT: %0 = sdy.reshard %arg0
// CHECK-NEXT: %1 = stablehlo.reshape %0 {{.*}}<@m, [{"x":(1)2}, {"x":(2)2}, {}]>
// CHECK-NEXT: %2 = stablehlo.transpose %1, {{.*}}<@m, [{}, {"x":(2)2}, {"x":(1)2}]>
// CHECK-NEXT: %3 = sdy.all_gather {{.*}} %2
func.func @across_views(%a: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x4x2xf32>) {
  %0 = sdy.reshard %a <@m, [{"x"}, {}]> : tensor<8x8xf32>
  %1 = stablehlo.reshape %a : (tensor<8x8xf32>) -> tensor<2x4x8xf32>
  %2 = stablehlo.transpose %1, dims = [2, 1, 0] : (tensor<2x4x8xf32>) -> tensor<8x4x2xf32>
  %3 = sdy.reshard %2 <@m, [{}, {"x":(2)2}, {"x":(1)2}]> : tensor<8x4x2xf32>
  %4 = sdy.all_gather [{}, {"x":(2)2}, {}] %3 out_sharding=<@m, [{}, {}, {"x":(1)2}]> : tensor<8x4x2xf32>
  return %0, %4 : tensor<8x8xf32>, tensor<8x4x2xf32>
}

// CHECK-LABEL: func @other_elements
// CHECK-COUNT-2: sdy.reshard
func.func @other_elements(%a: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = sdy.reshard %a <@m, [{"x"}, {}]> : tensor<8x8xf32>
  %1 = stablehlo.transpose %a, dims = [1, 0] : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %2 = sdy.reshard %1 <@m, [{"x"}, {}]> : tensor<8x8xf32>
  return %0, %2 : tensor<8x8xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: func @other_branch
// CHECK-COUNT-2: sdy.reshard
func.func @other_branch(%a: tensor<8x8xf32>, %p: tensor<i1>) -> tensor<8x8xf32> {
  %0 = "stablehlo.if"(%p) ({
    %1 = sdy.reshard %a <@m, [{"x"}, {}]> : tensor<8x8xf32>
    stablehlo.return %1 : tensor<8x8xf32>
  }, {
    %1 = sdy.reshard %a <@m, [{"x"}, {}]> : tensor<8x8xf32>
    stablehlo.return %1 : tensor<8x8xf32>
  }) : (tensor<i1>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
