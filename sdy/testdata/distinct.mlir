// Values whose shardings differ are never merged.
// RUN: sdy-opt %s --canonicalize --cse | FileCheck %s

sdy.mesh @m = <["x"=2]>

// CHECK-LABEL: func @ops
// CHECK: return %0, %1, %0, %2, %3, %2 :
func.func @ops(%a: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = stablehlo.abs %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>} : tensor<8x8xf32>
  %1 = stablehlo.abs %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"x"}]>]>} : tensor<8x8xf32>
  %2 = stablehlo.abs %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>} : tensor<8x8xf32>
  %3 = sdy.reshard %a <@m, [{"x"}, {}]> : tensor<8x8xf32>
  %4 = sdy.reshard %a <@m, [{"x", ?}, {}]> : tensor<8x8xf32>
  %5 = sdy.reshard %a <@m, [{"x"}, {}]> : tensor<8x8xf32>
  return %0, %1, %2, %3, %4, %5 : tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: func @constants
// CHECK-COUNT-2: stablehlo.constant
func.func @constants() -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = stablehlo.constant {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>} dense<1.0> : tensor<8x8xf32>
  %1 = stablehlo.constant {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"x"}]>]>} dense<1.0> : tensor<8x8xf32>
  return %0, %1 : tensor<8x8xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: func @folds
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: sdy.sharding_constraint
func.func @folds(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"x"}]>}) -> tensor<8x8xf32> {
  %0 = stablehlo.reshape %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>} : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %unused = sdy.sharding_constraint %a <@m, [{}, {"x"}]> : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// A value without a sharding is whole on each device, unlike the operand.
// CHECK-LABEL: func @fold_before_collective
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: sdy.all_slice
func.func @fold_before_collective(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"x"}]>}) -> tensor<8x8xf32> {
  %0 = stablehlo.reshape %a : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = sdy.all_slice [{"x"}, {}] %0 out_sharding=<@m, [{"x"}, {}]> : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}
