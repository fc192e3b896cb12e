// RUN: sdy-opt %s --cse | FileCheck %s
// RUN: sdy-opt %s --cse --canonicalize --inline --symbol-dce | FileCheck %s

sdy.mesh @mesh = <["x"=2]>

// CHECK-LABEL: func @effects_stay
// CHECK-COUNT-2: stablehlo.custom_call @log
// CHECK-COUNT-2: stablehlo.collective_permute
// CHECK-COUNT-2: stablehlo.infeed
// CHECK-COUNT-2: stablehlo.rng
// CHECK: sdy.manual_computation
// CHECK-NEXT: stablehlo.custom_call @log
func.func @effects_stay(%x: tensor<f32>, %token: !stablehlo.token, %shape: tensor<1xi64>) {
  %0 = stablehlo.custom_call @log(%x) {has_side_effect = true} : (tensor<f32>) -> tensor<f32>
  %1 = stablehlo.custom_call @log(%x) {has_side_effect = true} : (tensor<f32>) -> tensor<f32>
  %2 = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<f32>) -> tensor<f32>
  %3 = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<f32>) -> tensor<f32>
  %4:2 = "stablehlo.infeed"(%token) : (!stablehlo.token) -> (tensor<f32>, !stablehlo.token)
  %5:2 = "stablehlo.infeed"(%token) : (!stablehlo.token) -> (tensor<f32>, !stablehlo.token)
  %6 = stablehlo.rng %x, %x, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4xf32>
  %7 = stablehlo.rng %x, %x, %shape, distribution = NORMAL : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4xf32>
  sdy.manual_computation(%x) in_shardings=[<@mesh, []>] out_shardings=[] manual_axes={"x"} (%y: tensor<f32>) {
    stablehlo.custom_call @log(%y) {has_side_effect = true} : (tensor<f32>) -> ()
    sdy.return
  } : (tensor<f32>) -> ()
  return
}

// CHECK-LABEL: func @shardings_keep_ops_apart
// CHECK-NEXT: %0 = stablehlo.sine %arg0 {sdy.sharding
// CHECK-NEXT: %1 = stablehlo.sine %arg0 :
// CHECK-NEXT: return %0, %0, %1
func.func @shardings_keep_ops_apart(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %0 = stablehlo.sine %x {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : tensor<4xf32>
  %1 = stablehlo.sine %x {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : tensor<4xf32>
  %2 = stablehlo.sine %x : tensor<4xf32>
  return %0, %1, %2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: func @nothing_enters_a_manual_computation
// CHECK: stablehlo.constant
// CHECK-NEXT: sdy.manual_computation
// CHECK-NEXT: stablehlo.constant
func.func @nothing_enters_a_manual_computation() -> (tensor<2xf32>, tensor<4xf32>) {
  %c = stablehlo.constant dense<1.0> : tensor<2xf32>
  %0 = sdy.manual_computation() in_shardings=[] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} () {
    %d = stablehlo.constant dense<1.0> : tensor<2xf32>
    sdy.return %d : tensor<2xf32>
  } : () -> tensor<4xf32>
  return %c, %0 : tensor<2xf32>, tensor<4xf32>
}
