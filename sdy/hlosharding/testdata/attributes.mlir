// RUN: sdy-opt %s --split-input-file --sdy-import-mhlo-shardings | FileCheck %s --implicit-check-not=mhlo.sharding

// CHECK: sdy.mesh @mesh = <["_axis_0"=2, "_axis_1"=2, "_axis_2"=2]>
// CHECK-LABEL: @finest_cut(
// CHECK-SAME: %arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"_axis_0"}, {"_axis_1", "_axis_2"}]>}
// CHECK-SAME: {jax.result_info = "r", sdy.sharding = #sdy.sharding<@mesh, [{"_axis_2", "_axis_0", "_axis_1"}, {}]>}
// CHECK-NEXT: %0 = sdy.sharding_constraint %arg0 <@mesh, [{"_axis_0", "_axis_1"}, {?}]>
// CHECK-NEXT: %1 = stablehlo.negate %0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}]>]>}
// CHECK-NEXT: return %1
func.func @finest_cut(%x: tensor<8x8xf32> {mhlo.sharding = "{devices=[2,4]<=[8]}"})
    -> (tensor<8x8xf32> {jax.result_info = "r", mhlo.sharding = "{devices=[8,1]<=[4,2]T(1,0)}"}) {
  %0 = stablehlo.custom_call @Sharding(%x) {backend_config = "unspecified_dims=[1]", mhlo.sharding = "{devices=[4,1,2]<=[8] last_tile_dim_replicate}"} : (tensor<8x8xf32>) -> tensor<8x8xf32>
  %1 = stablehlo.negate %0 {mhlo.sharding = "{replicated}"} : tensor<8x8xf32>
  %2 = stablehlo.custom_call @Sharding(%1) {backend_config = "unspecified_dims=[0,1]", mhlo.sharding = "{replicated}"} : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return %2 : tensor<8x8xf32>
}

// -----

// Neither list is the order of the mesh, as XLA sorts the replicas.
// CHECK: sdy.mesh @mesh = <["_axis_0"=2, "_axis_1"=2], device_ids=[3, 1, 0, 2]>
// CHECK-LABEL: @device_order(
// CHECK-SAME: <@mesh, [{"_axis_0"}]>{{.*}}<@mesh, [{"_axis_1"}]>
func.func @device_order(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2,2]1,3,0,2 last_tile_dim_replicate}"},
                        %y: tensor<4xf32> {mhlo.sharding = "{devices=[2,2]0,3,1,2 last_tile_dim_replicate}"}) {
  return
}

// -----

// CHECK: sdy.mesh @mesh = <["x"=4]>
// CHECK-LABEL: @named(
// CHECK-SAME: <@mesh, [{"x":(1)2, ?}], unreduced={"x":(2)2}>
func.func @named(%x: tensor<4xf32> {mhlo.sharding = "{mesh['x'=4], [{'x':(1)2, ?}], unreduced={'x':(2)2}}"}) {
  return
}

// -----

// CHECK: sdy.mesh @own
// CHECK-NEXT: @existing_mesh({{.*}}<@own, [{"x":(2)2}]>
sdy.mesh @own = <["x"=4]>
func.func @existing_mesh(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2,2]<=[2,2]T(1,0) last_tile_dim_replicate}"}) {
  return
}

// -----

// CHECK-DAG: sdy.mesh @mesh = <["_axis_0"=2]>
// CHECK-DAG: sdy.mesh @maximal_mesh_1 = <[], device_ids=[1]>
// CHECK-LABEL: @results(
// CHECK-NEXT: @log(%arg0) {{.*}}<[<@maximal_mesh_1, []>]>
// CHECK-NEXT: @pair(%arg0) {{.*}}<[<@mesh, [{"_axis_0"}]>, <@mesh, [{?}]>]>
// CHECK-NEXT: sdy.sharding_group %0#1 group_id=7
func.func @results(%x: tensor<4xf32>) -> tensor<4xf32> {
  stablehlo.custom_call @log(%x) {has_side_effect = true, mhlo.sharding = "{maximal device=1}"} : (tensor<4xf32>) -> ()
  %0:2 = stablehlo.custom_call @pair(%x) {mhlo.sharding = "{{devices=[2]<=[2]}, {unknown shard_as 7}}"} : (tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  return %0#1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: @empty_is_replicated(
// CHECK-SAME: #sdy.sharding<@mesh, [{}]>
func.func private @empty_is_replicated(tensor<4xf32> {mhlo.sharding = ""})
