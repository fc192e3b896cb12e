// RUN: sdy-opt %s --split-input-file --sdy-import-mhlo-shardings | FileCheck %s --implicit-check-not=xla.sdy --implicit-check-not=mhlo.sharding

// CHECK-LABEL: module @markers attributes {mhlo.frontend_attributes = {vendor.mode = "fast"}}
// CHECK-NEXT: sdy.mesh @mesh = <["x"=2, "y"=2]>
module @markers attributes {mhlo.frontend_attributes = {vendor.mode = "fast", xla.sdy.use_tuple_args = "True",
    xla.sdy.meshes = "{mesh = #sdy.mesh<[\22x\22=2, \22y\22=2]>}"}} {
  // CHECK-NEXT: @main(%arg0: tensor<4xf32> {mhlo.frontend_attributes = {vendor.kind = "input"}, sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>})
  // CHECK-SAME: -> (tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>}, tensor<4xf32>)
  func.func @main(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2,2]<=[4] last_tile_dim_replicate}",
      mhlo.frontend_attributes = {vendor.kind = "input", xla.sdy.sharding = "#sdy.sharding<@mesh, [{\22x\22}]>"}})
      -> (tensor<4xf32> {mhlo.sharding = "{replicated}"}, tensor<4xf32>) {
    // CHECK-NEXT: %0 = sdy.sharding_constraint %arg0 <@mesh, [{"x", ?}]>
    %0 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{replicated}",
      mhlo.frontend_attributes = {xla.sdy.sharding = "#sdy.sharding_per_value<[<@mesh, [{\\\22x\\\22, ?}]>]>"}} : (tensor<4xf32>) -> tensor<4xf32>
    // CHECK-NEXT: sdy.sharding_group %0 group_id=3
    stablehlo.custom_call @xla.sdy.ShardingGroup(%0) {mhlo.frontend_attributes = {xla.sdy.sharding_group_id = "3 : i64"}} : (tensor<4xf32>) -> ()
    // CHECK-NEXT: %1 = sdy.propagation_barrier %0 allowed_direction=BACKWARD
    %1 = stablehlo.custom_call @local_xla.sdy.PropagationBarrier(%0) {xla.sdy.allowed_direction = "2 : i32"} : (tensor<4xf32>) -> tensor<4xf32>
    // CHECK-NEXT: %2 = stablehlo.custom_call @vendor.op(%1) {mhlo.frontend_attributes = {vendor.name = "n"},
    // CHECK-SAME: sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}]>]>, sdy.sharding_rule = #sdy.op_sharding_rule<([i])->([i]) {i=4}, custom>}
    %2 = stablehlo.custom_call @vendor.op(%1) {mhlo.frontend_attributes = {vendor.name = "n", xla.sdy.sharding = "#sdy.sharding_per_value<[<@mesh, [{}]>]>",
      xla.sdy.sharding_rule = "#sdy.op_sharding_rule<([i])->([i]) {i=4}, custom>"}} : (tensor<4xf32>) -> tensor<4xf32>
    // Beside the result, a use of its marker is only guided.
    // CHECK-NEXT: %3 = sdy.sharding_constraint %2 <@mesh, [{"y", ?}]>
    // CHECK-NEXT: %4 = stablehlo.abs %3
    // CHECK-NEXT: return %2, %4
    %3 = stablehlo.custom_call @xla.sdy.FuncResultSharding(%2) {mhlo.frontend_attributes = {xla.sdy.sharding = "#sdy.sharding_per_value<[<@mesh, [{\22y\22}]>]>"}}
      : (tensor<4xf32>) -> tensor<4xf32>
    %4 = stablehlo.abs %3 : tensor<4xf32>
    return %3, %4 : tensor<4xf32>, tensor<4xf32>
  }
}

// -----

// The shardings of tuples are those of @main. What has only XLA's notation joins their mesh.
// CHECK-LABEL: module @tuples
// CHECK: @main(%arg0: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>})
module @tuples attributes {mhlo.frontend_attributes = {xla.sdy.meshes = "{mesh = #sdy.mesh<[\22x\22=2]>}",
    xla.sdy.tuple_args_shardings = "#sdy.sharding_per_value<[<@mesh, [{\22x\22}]>]>"}} {
  sdy.mesh @mesh = <["x"=2]>
  func.func @main(%x: tensor<4xf32>) -> (tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
    return %x : tensor<4xf32>
  }
}
