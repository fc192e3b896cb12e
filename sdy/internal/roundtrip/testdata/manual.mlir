// RUN: sdy-opt %s --sdy-import-mhlo-shardings | FileCheck %s --implicit-check-not=xla.sdy --implicit-check-not=inlineable
// RUN: shardwright check %s

// The inner computation has its attributes on the call, as XLA wrote them until 2025, and its body is called twice.
// CHECK:      sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%arg1: tensor<4xf32>) {
// CHECK-COUNT-2: sdy.manual_computation(%{{.*}}) in_shardings=[<@mesh, [{"y"}]>] out_shardings=[<@mesh, [{"y"}]>] manual_axes={"y"} (%arg2: tensor<2xf32>) {
// CHECK:      } {mhlo.frontend_attributes = {vendor.group = "1"}} : (tensor<8xf32>) -> tensor<8xf32>
// CHECK-NEXT: sdy.manual_computation() in_shardings=[] out_shardings=[] manual_axes={} () {
module attributes {mhlo.frontend_attributes = {xla.sdy.meshes = "{mesh = #sdy.mesh<[\22x\22=2, \22y\22=2]>}"}} {
  func.func @main(%x: tensor<8xf32>) -> tensor<8xf32> {
    %0 = stablehlo.custom_call @xla.sdy.GlobalToLocalShape(%x) {has_side_effect = true, mhlo.frontend_attributes = {
      xla.sdy.in_shardings = "#sdy.sharding_per_value<[<@mesh, [{\22x\22}]>]>", xla.sdy.manual_axes = "#sdy<manual_axes{\22x\22}>"}} : (tensor<8xf32>) -> tensor<4xf32>
    %1 = call @xla.sdy.manual_computation_body(%0) {mhlo.frontend_attributes = {inlineable = "false", vendor.group = "1"}} : (tensor<4xf32>) -> tensor<4xf32>
    %2 = stablehlo.custom_call @xla.sdy.LocalToGlobalShape(%1) {has_side_effect = true, mhlo.frontend_attributes = {
      xla.sdy.out_shardings = "#sdy.sharding_per_value<[<@mesh, [{\22x\22}]>]>", xla.sdy.manual_axes = "#sdy<manual_axes{\22x\22}>"}} : (tensor<4xf32>) -> tensor<8xf32>
    call @xla.sdy.manual_computation_body_1() : () -> ()
    return %2 : tensor<8xf32>
  }
  func.func @xla.sdy.manual_computation_body(%x: tensor<4xf32>) -> tensor<4xf32> {
    %0 = stablehlo.custom_call @xla.sdy.GlobalToLocalShape(%x) : (tensor<4xf32>) -> tensor<2xf32>
    %1 = call @xla.sdy.manual_computation_body_0(%0) {mhlo.frontend_attributes = {xla.sdy.manual_axes = "#sdy<manual_axes{\22y\22}>",
      xla.sdy.in_shardings = "#sdy.sharding_per_value<[<@mesh, [{\22y\22}]>]>", xla.sdy.out_shardings = "#sdy.sharding_per_value<[<@mesh, [{\22y\22}]>]>"}}
      : (tensor<2xf32>) -> tensor<2xf32>
    %2 = stablehlo.custom_call @xla.sdy.LocalToGlobalShape(%1) : (tensor<2xf32>) -> tensor<4xf32>
    %3 = stablehlo.custom_call @xla.sdy.GlobalToLocalShape(%2) : (tensor<4xf32>) -> tensor<2xf32>
    %4 = call @xla.sdy.manual_computation_body_0(%3) {mhlo.frontend_attributes = {xla.sdy.manual_axes = "#sdy<manual_axes{\22y\22}>",
      xla.sdy.in_shardings = "#sdy.sharding_per_value<[<@mesh, [{\22y\22}]>]>", xla.sdy.out_shardings = "#sdy.sharding_per_value<[<@mesh, [{\22y\22}]>]>"}}
      : (tensor<2xf32>) -> tensor<2xf32>
    %5 = stablehlo.custom_call @xla.sdy.LocalToGlobalShape(%4) : (tensor<2xf32>) -> tensor<4xf32>
    return %5 : tensor<4xf32>
  }
  func.func @xla.sdy.manual_computation_body_0(%x: tensor<2xf32>) -> tensor<2xf32> {
    %0 = stablehlo.multiply %x, %x : tensor<2xf32>
    return %0 : tensor<2xf32>
  }
  func.func @xla.sdy.manual_computation_body_1() {
    return
  }
}
