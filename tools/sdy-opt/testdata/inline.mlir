// RUN: sdy-opt %s --split-input-file --inline --symbol-dce | FileCheck %s

sdy.mesh @mesh = <["x"=2, "y"=2]>

// CHECK-LABEL: func @shardings_become_constraints
// CHECK-NEXT: %0 = stablehlo.sine %arg0
// CHECK-NEXT: %1 = sdy.sharding_constraint %0 <@mesh, [{"y"}]>
// CHECK-NEXT: %2 = sdy.sharding_constraint %1 <@mesh, [{"x"}]>
// CHECK-NEXT: %3 = stablehlo.sine %2
// CHECK-NEXT: %4 = sdy.sharding_constraint %3 <@mesh, [{"y"}]>
// CHECK-NEXT: %5 = sdy.sharding_constraint %4 <@mesh, [{}]>
// CHECK-NEXT: return %5
// CHECK-NOT: private
func.func @shardings_become_constraints(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<4xf32> {
  %0 = call @f(%x) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"y"}]>]>} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = call @f(%0) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}]>]>} : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
func.func private @f(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>})
    -> (tensor<4xf32> {jax.result_info = "y", sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>}) {
  %0 = stablehlo.sine %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

sdy.mesh @one = <[], device_ids=[1]>

// CHECK-LABEL: func @calls_that_stay
// CHECK-NEXT: call @log
// CHECK-NEXT: call @log() {my.note}
// CHECK-NEXT: stablehlo.composite
// CHECK: func private @log
// CHECK: func private @decomposition
// CHECK-NOT: @unused
func.func @calls_that_stay() {
  call @log() {sdy.sharding = #sdy.sharding_per_value<[<@one, []>]>} : () -> ()
  call @log() {my.note} : () -> ()
  stablehlo.composite "my.op" {decomposition = @decomposition} : () -> ()
  return
}
func.func private @log() {
  stablehlo.custom_call @log() {has_side_effect = true} : () -> ()
  return
}
func.func private @decomposition() { return }
func.func private @unused() { return }

// -----

sdy.mesh @mesh = <["x"=2]>

// CHECK-LABEL: func @in_a_manual_computation
// CHECK-NEXT: sdy.manual_computation
// CHECK-NEXT: stablehlo.sine %arg1
// CHECK-NOT: private
func.func @in_a_manual_computation(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%y: tensor<2xf32>) {
    %1 = func.call @f(%y) : (tensor<2xf32>) -> tensor<2xf32>
    sdy.return %1 : tensor<2xf32>
  } : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func private @f(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = stablehlo.sine %x : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// CHECK-LABEL: func @per_device
// CHECK-NEXT: return %arg0
module attributes {sdy.per_device = {per_device = (tensor<4xf32>) -> tensor<4xf32>}} {
  sdy.mesh @mesh = <["x"=2]>
  func.func @per_device(%x: tensor<2xf32>) -> tensor<2xf32> {
    %0 = call @f(%x) : (tensor<2xf32>) -> tensor<2xf32>
    return %0 : tensor<2xf32>
  }
  func.func private @f(%x: tensor<2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<2xf32> {
    return %x : tensor<2xf32>
  }
}
