// RUN: sdy-opt %s --split-input-file --sdy-drop-sharding-and-mesh | FileCheck %s --implicit-check-not=sdy.

sdy.mesh @m = <["x"=2]>

// CHECK: func @main(%arg0: tensor<8x8xf32> {test.kept}) -> tensor<8x8xf32> {
// CHECK-NEXT: %0 = stablehlo.abs %arg0 {test.kept} :
// CHECK-NEXT: return %0
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>, test.kept}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {}]>}) {
  %0 = sdy.all_gather [{"x"}, {}] %a out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  %1 = sdy.sharding_constraint %0 <@m, [{}, {"x"}]> : tensor<8x8xf32>
  sdy.sharding_group %1 group_id=0 : tensor<8x8xf32>
  %2 = stablehlo.abs %1 {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"x"}]>]>, test.kept} : tensor<8x8xf32>
  return %2 : tensor<8x8xf32>
}

// -----

// CHECK: <mesh = #stablehlo.mesh<axes=[<name = "x", size = 2>], device_ids=dense<[1, 0]>
module attributes {sdy.per_device = {main = (tensor<16x8xf32>) -> ()}} {
  sdy.mesh @m = <["x"=2], device_ids=[1, 0]>
  func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) {
    %0 = "stablehlo.all_gather"(%a) {all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @m, axes = [#stablehlo.axis_ref<name = "x">]>} : (tensor<8x8xf32>) -> tensor<16x8xf32>
    return
  }
}

// -----

// CHECK: sdy.mesh @needed
sdy.mesh @needed = <["x"=2]>
sdy.mesh @other = <["y"=2]>

func.func @main(%a: tensor<8x8xf32>) {
  // CHECK: sdy.manual_computation(%arg0) in_shardings=[<@needed, [{"x"}, {}]>]
  // CHECK: sdy.return
  sdy.manual_computation(%a) in_shardings=[<@needed, [{"x"}, {}]>] out_shardings=[] manual_axes={"x"} (%b: tensor<4x8xf32>) {
    sdy.return
  } : (tensor<8x8xf32>) -> ()
  // CHECK: sdy.named_computation<"f">(%arg0) (%arg1
  // CHECK: sdy.return
  sdy.named_computation<"f">(%a) in_shardings=[<@other, [{"y"}, {}]>] (%b: tensor<8x8xf32>) {
    sdy.return
  } : (tensor<8x8xf32>) -> ()
  return
}
