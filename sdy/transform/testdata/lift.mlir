// RUN: sdy-opt %s --sdy-lift-inlined-meshes | FileCheck %s
// RUN: sdy-opt %s --sdy-lift-inlined-meshes --sdy-lift-inlined-meshes | FileCheck %s

// CHECK: sdy.mesh @first = <["x"=2]> {stablehlo.mesh = {axes = [{name = "x", size = 2 : i64}]}}
// CHECK-NEXT: sdy.mesh @mesh = <["x"=2], device_ids=[1, 0]> {{.*}}device_ids = dense<[1, 0]> : tensor<2xi64>
// CHECK-NEXT: sdy.mesh @maximal_mesh_1 = <[], device_ids=[1]>
// CHECK-NEXT: sdy.mesh @empty_mesh = <[]>
sdy.mesh @first = <["x"=2]>
sdy.mesh @mesh = <["x"=2]>

// The duplicate's name goes to a new mesh, and its users to the first.
// CHECK-NEXT: func @main(%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>})
func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<mesh<["x"=2], device_ids=[1, 0]>, [{"x"}, {}]>}) {
  // CHECK-NEXT: <@first, [{"x"}, {}]>
  %0 = sdy.reshard %a <@mesh, [{"x"}, {}]> : tensor<8x8xf32>
  // CHECK-NEXT: <@first, [{}, {"x"}]>
  %1 = stablehlo.abs %a {sdy.sharding = #sdy.sharding_per_value<[<mesh<["x"=2]>, [{}, {"x"}]>]>} : tensor<8x8xf32>
  // CHECK-NEXT: <@maximal_mesh_1, []>
  %2 = sdy.reshard %a <mesh<[], device_ids=[1]>, []> : tensor<8x8xf32>
  // CHECK-NEXT: <@empty_mesh, [{}, {}]>
  %3 = sdy.reshard %a <mesh<[]>, [{}, {}]> : tensor<8x8xf32>
  // CHECK-NEXT: <mesh = @first,
  %4 = "stablehlo.all_gather"(%a) {all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "x">]>} : (tensor<8x8xf32>) -> tensor<16x8xf32>
  return
}
