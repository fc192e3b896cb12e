// RUN: sdy-opt %s --split-input-file --sdy-import-mhlo-shardings | FileCheck %s --implicit-check-not=mhlo.sharding

// What is made from nothing moves into the body, or is copied if it is also used outside.
// CHECK-LABEL: @constants(
// CHECK-NEXT: %[[ONE:.*]] = stablehlo.constant
// CHECK-NEXT: %[[R:.*]] = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"_axis_0"}]>] out_shardings=[<@mesh, [{"_axis_0"}]>] manual_axes={"_axis_0"} (%arg1: tensor<2xf32>)
// CHECK-NEXT: %[[COPY:.*]] = stablehlo.constant
// CHECK-NEXT: %[[SUM:.*]] = stablehlo.add %arg1, %[[COPY]]
// CHECK-NEXT: %[[ID:.*]] = stablehlo.partition_id
// CHECK-NEXT: %[[Y:.*]] = stablehlo.custom_call @f(%[[SUM]], %[[ID]]) :
// CHECK-NEXT: sdy.return %[[Y]]
// CHECK: return %[[R]], %[[ONE]]
func.func @constants(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<2xf32>) {
  %one = stablehlo.constant dense<1.0> : tensor<2xf32>
  %id = stablehlo.partition_id : tensor<ui32>
  %0 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{devices=[2]<=[2]}"} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.custom_call @SPMDFullToShardShape(%0) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<2xf32>
  %2 = stablehlo.add %1, %one : tensor<2xf32>
  %3 = stablehlo.custom_call @f(%2, %id) {mhlo.sharding = "{manual}"} : (tensor<2xf32>, tensor<ui32>) -> tensor<2xf32>
  %4 = stablehlo.custom_call @Sharding(%3) {mhlo.sharding = "{manual}"} : (tensor<2xf32>) -> tensor<2xf32>
  %5 = stablehlo.custom_call @SPMDShardToFullShape(%4) {mhlo.sharding = "{devices=[2]<=[2]}"} : (tensor<2xf32>) -> tensor<4xf32>
  return %5, %one : tensor<4xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @nested(
// CHECK-NEXT: in_shardings=[<@mesh, [{"_axis_0", ?}]>] {{.*}} manual_axes={"_axis_0"} (%arg1: tensor<2xf32>)
// CHECK-NEXT: sdy.manual_computation(%arg1) in_shardings=[<@mesh, [{"_axis_1"}]>] {{.*}} manual_axes={"_axis_1"} (%arg2: tensor<1xf32>)
// CHECK-NEXT: stablehlo.negate %arg2
func.func @nested(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @Sharding(%x) {backend_config = "unspecified_dims=[0]", mhlo.sharding = "{devices=[2,2]<=[4] last_tile_dim_replicate}"} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.custom_call @SPMDFullToShardShape(%0) {mhlo.sharding = "{devices=[1,2,2]<=[4] last_tile_dims={manual, replicated}}"} : (tensor<4xf32>) -> tensor<2xf32>
  %2 = stablehlo.custom_call @Sharding(%1) {mhlo.sharding = "{devices=[2,2]<=[2,2]T(1,0) last_tile_dims={manual}}"} : (tensor<2xf32>) -> tensor<2xf32>
  %3 = stablehlo.custom_call @SPMDFullToShardShape(%2) {mhlo.sharding = "{manual}"} : (tensor<2xf32>) -> tensor<1xf32>
  %4 = stablehlo.negate %3 : tensor<1xf32>
  %5 = stablehlo.custom_call @SPMDShardToFullShape(%4) {mhlo.sharding = "{devices=[2,2]<=[2,2]T(1,0) last_tile_dims={manual}}"} : (tensor<1xf32>) -> tensor<2xf32>
  %6 = stablehlo.custom_call @SPMDShardToFullShape(%5) {mhlo.sharding = "{devices=[2,2]<=[4] last_tile_dim_replicate}"} : (tensor<2xf32>) -> tensor<4xf32>
  return %6 : tensor<4xf32>
}

// -----

// Both results come from one run of the call.
// CHECK-LABEL: @no_inputs(
// CHECK-NEXT: %0:2 = sdy.manual_computation()
// CHECK-NEXT: call @body
// CHECK-NOT: call
// CHECK: return %0#0, %0#1
func.func @no_inputs() -> (tensor<4xf32>, tensor<2xf32>) {
  %0:2 = call @body() : () -> (tensor<2xf32>, tensor<2xf32>)
  %1 = stablehlo.custom_call @SPMDShardToFullShape(%0#0) {mhlo.sharding = "{devices=[2]<=[2]}"} : (tensor<2xf32>) -> tensor<4xf32>
  %2 = stablehlo.custom_call @SPMDShardToFullShape(%0#1) {mhlo.sharding = "{replicated}"} : (tensor<2xf32>) -> tensor<2xf32>
  return %1, %2 : tensor<4xf32>, tensor<2xf32>
}
func.func private @body() -> (tensor<2xf32>, tensor<2xf32>) {
  %0 = stablehlo.iota dim = 0 {mhlo.sharding = "{manual}"} : tensor<2xf32>
  return %0, %0 : tensor<2xf32>, tensor<2xf32>
}

// -----

// CHECK-LABEL: @tokens(
// CHECK-NEXT: %0 = sdy.manual_computation(%arg0, %arg1) in_shardings=[<@mesh, [{"_axis_0"}]>, <@mesh, []>] out_shardings=[<@mesh, []>]
// CHECK-NEXT: @log(%arg2, %arg3)
// CHECK: return %0 : !stablehlo.token
func.func @tokens(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}, %t: !stablehlo.token) -> !stablehlo.token {
  %0 = stablehlo.custom_call @SPMDFullToShardShape(%x) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<2xf32>
  %1 = stablehlo.custom_call @log(%0, %t) {mhlo.sharding = "{manual}"} : (tensor<2xf32>, !stablehlo.token) -> !stablehlo.token
  return %1 : !stablehlo.token
}

// -----

// The first result is used before the region ends, and the second feeds another region.
// CHECK-LABEL: @interleaved(
// CHECK-NEXT: %0:2 = sdy.manual_computation(%arg0)
// CHECK: %1 = stablehlo.abs %0#0
// CHECK-NEXT: %2 = sdy.manual_computation(%0#1) in_shardings=[<@mesh, [{"_axis_0"}]>]
func.func @interleaved(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) -> (tensor<4xf32>, tensor<2xf32>) {
  %0 = stablehlo.custom_call @SPMDFullToShardShape(%x) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<2xf32>
  %1 = stablehlo.custom_call @SPMDShardToFullShape(%0) {mhlo.sharding = "{devices=[2]<=[2]}"} : (tensor<2xf32>) -> tensor<4xf32>
  %2 = stablehlo.abs %1 : tensor<4xf32>
  %3 = stablehlo.negate %0 : tensor<2xf32>
  %4 = stablehlo.custom_call @SPMDShardToFullShape(%3) {mhlo.sharding = "{devices=[2]<=[2]}"} : (tensor<2xf32>) -> tensor<4xf32>
  %5 = stablehlo.custom_call @SPMDFullToShardShape(%4) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<2xf32>
  %6 = stablehlo.custom_call @SPMDShardToFullShape(%5) {mhlo.sharding = "{replicated}"} : (tensor<2xf32>) -> tensor<2xf32>
  return %2, %6 : tensor<4xf32>, tensor<2xf32>
}

// -----

// With no entry, only the op before the exit says which axes are manual.
// CHECK-LABEL: @partly_manual_iota(
// CHECK-NEXT: sdy.manual_computation() {{.*}} manual_axes={"_axis_0"} ()
func.func @partly_manual_iota() -> tensor<4xf32> {
  %0 = stablehlo.iota dim = 0 {mhlo.sharding = "{devices=[2,2]<=[2,2]T(1,0) last_tile_dims={manual}}"} : tensor<2xf32>
  %1 = stablehlo.custom_call @SPMDShardToFullShape(%0) {mhlo.sharding = "{devices=[4]<=[4]}"} : (tensor<2xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
