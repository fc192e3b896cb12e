// RUN: split-file %s %t
// RUN: shardwright check %t/callee.mlir
// RUN: shardwright check %t/callee.mlir --propagate=false
// RUN: shardwright check %t/recursive.mlir
// RUN: shardwright check %t/group.mlir
// RUN: shardwright check %t/single_device.mlir
// RUN: shardwright check %t/second_mesh.mlir 2>&1 | FileCheck %s --check-prefix=MESH
// MESH: warning: {{.*}} mesh @other is ignored inside a manual computation on @mesh
// MESH: equal on 4 devices

// The conversion alone changes no sharding, so it refuses.
// RUN: not sdy-opt --sdy-convert-global-to-local %t/collective.mlir 2>&1 | FileCheck %s --check-prefix=MANUAL
// RUN: not shardwright partition %t/collective.mlir 2>&1 | FileCheck %s --check-prefix=MANUAL
// MANUAL: error: sdy.all_slice: axis "m" is manual in a caller
// MANUAL: note: it is made manual here

//--- callee.mlir
// The callee names the manual axis.
sdy.mesh @mesh = <["m"=2, "x"=2, "y"=2]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"m"}, {"x"}]>}, %z: tensor<4x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"m"}, {"x"}]>}) -> (tensor<8x8xf32>, tensor<4x8xf32>) {
  %1 = func.call @f(%z) : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %0 = sdy.manual_computation(%a) in_shardings=[<@mesh, [{"m"}, {"x"}]>] out_shardings=[<@mesh, [{"m"}, {"x"}]>] manual_axes={"m"} (%b: tensor<4x8xf32>) {
    %r = func.call @f(%b) : (tensor<4x8xf32>) -> tensor<4x8xf32>
    sdy.return %r : tensor<4x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0, %1 : tensor<8x8xf32>, tensor<4x8xf32>
}
func.func private @f(%b: tensor<4x8xf32>) -> tensor<4x8xf32> {
 %c = sdy.sharding_constraint %b <@mesh, [{"m"}, {}]> : tensor<4x8xf32>
 %r = stablehlo.reverse %c, dims=[0,1] : tensor<4x8xf32>
 return %r : tensor<4x8xf32>
}
//--- recursive.mlir
// One callee is used inside and outside a manual computation.
sdy.mesh @mesh = <["m"=2, "x"=2, "y"=2]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"m"}, {"x"}]>}, %z: tensor<4x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"m"}, {"x"}]>}) -> (tensor<8x8xf32>, tensor<4x8xf32>) {
  %1 = func.call @f(%z) : (tensor<4x8xf32>) -> tensor<4x8xf32>
  %0 = sdy.manual_computation(%a) in_shardings=[<@mesh, [{"m"}, {"x"}]>] out_shardings=[<@mesh, [{"m"}, {"x"}]>] manual_axes={"m"} (%b: tensor<4x8xf32>) {
    %r = func.call @f(%b) : (tensor<4x8xf32>) -> tensor<4x8xf32>
    sdy.return %r : tensor<4x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0, %1 : tensor<8x8xf32>, tensor<4x8xf32>
}
func.func private @f(%b: tensor<4x8xf32>) -> tensor<4x8xf32> {
 %p = stablehlo.constant dense<false> : tensor<i1>
 %q = stablehlo.reverse %b, dims=[0,1] : tensor<4x8xf32>
 %r = "stablehlo.if"(%p) ({
  %x = func.call @f(%q) : (tensor<4x8xf32>) -> tensor<4x8xf32>
  stablehlo.return %x : tensor<4x8xf32>
 }, {
  stablehlo.return %q : tensor<4x8xf32>
 }) : (tensor<i1>) -> tensor<4x8xf32>
 return %r : tensor<4x8xf32>
}
//--- single_device.mlir
// A constraint inside names one device.
sdy.mesh @mesh = <["m"=2, "x"=2, "y"=2]>
sdy.mesh @m2 = <[], device_ids=[0]>
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"m"}, {"x"}]>}) -> tensor<8x8xf32> {
  %0 = sdy.manual_computation(%a) in_shardings=[<@mesh, [{"m"}, {"x"}]>] out_shardings=[<@mesh, [{"m"}, {"x"}]>] manual_axes={"m"} (%b: tensor<4x8xf32>) {
    %c = sdy.sharding_constraint %b <@m2, []> : tensor<4x8xf32>
    %r = stablehlo.tanh %c : tensor<4x8xf32>
    sdy.return %r : tensor<4x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}
//--- group.mlir
// The group would hand the outer member's "m" to the callee.
sdy.mesh @mesh = <["m"=2, "x"=2]>
func.func @main(%a: tensor<8x8xi32>, %z: tensor<4x8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"m"}, {"x"}]>}) -> (tensor<8x8xi32>, tensor<4x8xi32>) {
  sdy.sharding_group %z group_id=0 : tensor<4x8xi32>
  %0 = sdy.manual_computation(%a) in_shardings=[<@mesh, [{"m"}, {?}]>] out_shardings=[<@mesh, [{"m"}, {?}]>] manual_axes={"m"} (%b: tensor<4x8xi32>) {
    %r = func.call @f(%b) : (tensor<4x8xi32>) -> tensor<4x8xi32>
    %s = func.call @f(%r) : (tensor<4x8xi32>) -> tensor<4x8xi32>
    sdy.return %s : tensor<4x8xi32>
  } : (tensor<8x8xi32>) -> tensor<8x8xi32>
  return %0, %z : tensor<8x8xi32>, tensor<4x8xi32>
}
func.func private @f(%b: tensor<4x8xi32>) -> tensor<4x8xi32> {
  %r = stablehlo.reverse %b, dims = [0] : tensor<4x8xi32>
  sdy.sharding_group %r group_id=0 : tensor<4x8xi32>
  %s = stablehlo.multiply %r, %b : tensor<4x8xi32>
  return %s : tensor<4x8xi32>
}
//--- second_mesh.mlir
sdy.mesh @mesh = <["m"=2, "x"=2]>
sdy.mesh @other = <["all"=4]>
func.func @main(%a: tensor<8x8xi32>) -> tensor<8x8xi32> {
  %0 = sdy.manual_computation(%a) in_shardings=[<@mesh, [{"m"}, {"x"}]>] out_shardings=[<@mesh, [{"m"}, {"x"}]>] manual_axes={"m"} (%b: tensor<4x8xi32>) {
    %c = sdy.sharding_constraint %b <@other, [{"all"}, {}]> : tensor<4x8xi32>
    %r = stablehlo.reverse %c, dims = [0] : tensor<4x8xi32>
    sdy.return %r : tensor<4x8xi32>
  } : (tensor<8x8xi32>) -> tensor<8x8xi32>
  return %0 : tensor<8x8xi32>
}
//--- collective.mlir
sdy.mesh @mesh = <["m"=2]>
func.func @main(%a: tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"m"}]>}) -> (tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"m"}]>}) {
  %0 = sdy.manual_computation(%a) in_shardings=[<@mesh, [{"m"}]>] out_shardings=[<@mesh, [{"m"}]>] manual_axes={"m"} (%b: tensor<4xi32>) {
    %r = func.call @f(%b) : (tensor<4xi32>) -> tensor<4xi32>
    sdy.return %r : tensor<4xi32>
  } : (tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}
func.func private @f(%b: tensor<4xi32>) -> tensor<4xi32> {
  %0 = sdy.all_slice [{"m"}] %b out_sharding=<@mesh, [{"m"}]> : tensor<4xi32>
  %1 = sdy.all_gather [{"m"}] %0 out_sharding=<@mesh, [{}]> : tensor<4xi32>
  return %1 : tensor<4xi32>
}
