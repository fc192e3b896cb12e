// RUN: sdy-opt %s --canonicalize | FileCheck %s

sdy.mesh @m = <["u"=1, "x"=2]>

// CHECK-LABEL: func @cuts_nothing
// CHECK-NEXT: %0 = stablehlo.abs %arg0
// CHECK-NEXT: return %0, %arg0
func.func @cuts_nothing(%a: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0:2 = sdy.manual_computation(%a) in_shardings=[<@m, [{"u"}, {}]>] out_shardings=[<@m, [{"u"}, {}]>, <@m, [{}, {}]>] manual_axes={"u"} (%b: tensor<8x8xf32>) {
    %1 = stablehlo.abs %b : tensor<8x8xf32>
    sdy.return %1, %b : tensor<8x8xf32>, tensor<8x8xf32>
  } : (tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>)
  return %0#0, %0#1 : tensor<8x8xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: func @collective_needs_the_sharding
// CHECK-NEXT: sdy.manual_computation
func.func @collective_needs_the_sharding(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = sdy.manual_computation(%a) in_shardings=[<@m, [{"x"}, {}]>] out_shardings=[<@m, [{}, {}]>] manual_axes={} (%b: tensor<8x8xf32>) {
    %1 = sdy.all_gather [{"x"}, {}] %b out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
    sdy.return %1 : tensor<8x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: func @speaks_of_devices
// CHECK-NEXT: sdy.manual_computation
func.func @speaks_of_devices() -> tensor<ui32> {
  %0 = sdy.manual_computation() in_shardings=[] out_shardings=[<@m, []>] manual_axes={"u"} () {
    %1 = stablehlo.partition_id : tensor<ui32>
    sdy.return %1 : tensor<ui32>
  } : () -> tensor<ui32>
  return %0 : tensor<ui32>
}

// CHECK-LABEL: func @unused_operands
// CHECK-NEXT: sdy.manual_computation(%arg1) in_shardings=[<@m, [{}, {"x"}]>] out
// CHECK: sdy.manual_computation(%arg0) in_shardings=[<@m, [{}, {}]>] out
func.func @unused_operands(%a: tensor<8x8xf32>, %b: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = sdy.manual_computation(%a, %b) in_shardings=[<@m, [{}, {}]>, <@m, [{}, {"x"}]>] out_shardings=[<@m, [{}, {"x"}]>] manual_axes={"x"} (%c: tensor<8x8xf32>, %d: tensor<8x4xf32>) {
    sdy.return %d : tensor<8x4xf32>
  } : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
  // One operand stays to name the mesh.
  sdy.manual_computation(%a, %b) in_shardings=[<@m, [{}, {}]>, <@m, [{}, {}]>] out_shardings=[] manual_axes={"x"} (%c: tensor<8x8xf32>, %d: tensor<8x8xf32>) {
    stablehlo.custom_call @log() {has_side_effect = true} : () -> ()
    sdy.return
  } : (tensor<8x8xf32>, tensor<8x8xf32>) -> ()
  return %0 : tensor<8x8xf32>
}
