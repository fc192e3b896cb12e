// RUN: sdy-opt %s --cse | FileCheck %s

// CHECK-LABEL: @unused_pure_ops_go
// CHECK-NEXT: return
func.func @unused_pure_ops_go(%x: tensor<2xf32>, %state: tensor<2xui64>) {
  %0 = stablehlo.custom_call @quiet(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  %2:2 = stablehlo.rng_bit_generator %state, algorithm = DEFAULT : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
  %3 = stablehlo.partition_id : tensor<ui32>
  %4 = chlo.erf %x : tensor<2xf32> -> tensor<2xf32>
  return
}

// CHECK-LABEL: @unused_effects_stay
// CHECK-NEXT: custom_call @loud
// CHECK-NEXT: collective_permute
// CHECK-NEXT: infeed
// CHECK-NEXT: outfeed
// CHECK-NEXT: send
// CHECK-NEXT: recv
// CHECK-NEXT: check.expect_eq
// CHECK-NEXT: stablehlo.case
// CHECK-NEXT: custom_call @nested
func.func @unused_effects_stay(%x: tensor<2xf32>, %t: !stablehlo.token, %i: tensor<i32>) {
  %0 = stablehlo.custom_call @loud(%x) {has_side_effect = true} : (tensor<2xf32>) -> tensor<2xf32>
  %1 = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>,
    channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<2xf32>) -> tensor<2xf32>
  %2 = "stablehlo.infeed"(%t) : (!stablehlo.token) -> !stablehlo.token
  %3 = "stablehlo.outfeed"(%t) : (!stablehlo.token) -> !stablehlo.token
  %4 = "stablehlo.send"(%t) {channel_handle = #stablehlo.channel_handle<handle = 2, type = 1>} : (!stablehlo.token) -> !stablehlo.token
  %5 = "stablehlo.recv"(%t) {channel_handle = #stablehlo.channel_handle<handle = 2, type = 1>} : (!stablehlo.token) -> !stablehlo.token
  check.expect_eq %x, %x : tensor<2xf32>
  "stablehlo.case"(%i) ({
    stablehlo.custom_call @nested() {has_side_effect = true} : () -> ()
    stablehlo.return
  }) : (tensor<i32>) -> ()
  return
}

// CHECK-LABEL: @draws_are_not_merged
// CHECK-COUNT-2: stablehlo.rng
func.func @draws_are_not_merged(%a: tensor<f32>, %shape: tensor<1xi64>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = stablehlo.rng %a, %a, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<2xf32>
  %1 = stablehlo.rng %a, %a, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}
