// RUN: shardwright run %s
// Manual computations in a global program.

sdy.mesh @mesh = <["x"=2, "y"=2]>
sdy.mesh @permuted = <["x"=2, "y"=2], device_ids=[3, 1, 2, 0]>

func.func private @id() -> tensor<1xui32> {
  %0 = stablehlo.partition_id : tensor<ui32>
  %1 = stablehlo.reshape %0 : (tensor<ui32>) -> tensor<1xui32>
  return %1 : tensor<1xui32>
}

func.func @main() {
  %v = sdy.constant dense<[1, 2, 30, 40]> : tensor<4xui32>

  // partition_id is the device's id in the whole mesh.
  %ids = sdy.manual_computation() in_shardings=[] out_shardings=[<@permuted, [{"y", "x"}]>] manual_axes={"x", "y"} () {
    %0 = func.call @id() : () -> tensor<1xui32>
    sdy.return %0 : tensor<1xui32>
  } : () -> tensor<4xui32>
  check.expect_eq_const %ids, dense<[3, 2, 1, 0]> : tensor<4xui32>

  // So are the ids in groups and pairs, although y is free.
  %swapped:2 = sdy.manual_computation(%v) in_shardings=[<@mesh, [{"x", "y"}]>] out_shardings=[<@mesh, [{"x"}]>, <@mesh, [{}]>] manual_axes={"x"} (%tile: tensor<2xui32>) {
    %0 = "stablehlo.collective_permute"(%tile) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<[[0, 2], [2, 0], [1, 3], [3, 1]]> : tensor<4x2xi64>} : (tensor<2xui32>) -> tensor<2xui32>
    %1 = func.call @id() : () -> tensor<1xui32>
    %2 = "stablehlo.all_gather"(%1) {all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 2, type = 1>, use_global_device_ids,
      replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "x">]>} : (tensor<1xui32>) -> tensor<2xui32>
    sdy.return %0, %2 : tensor<2xui32>, tensor<2xui32>
  } : (tensor<4xui32>) -> (tensor<4xui32>, tensor<2xui32>)
  check.expect_eq_const %swapped#0, dense<[30, 40, 1, 2]> : tensor<4xui32>
  check.expect_eq_const %swapped#1, dense<[0, 2]> : tensor<2xui32>

  // A nested body may communicate along an outer axis.
  %nested = sdy.manual_computation(%v) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%half: tensor<2xui32>) {
    %0 = sdy.manual_computation(%half) in_shardings=[<@mesh, [{"y"}]>] out_shardings=[<@mesh, [{"y"}]>] manual_axes={"y"} (%one: tensor<1xui32>) {
      %1 = "stablehlo.collective_permute"(%one) {channel_handle = #stablehlo.channel_handle<handle = 3, type = 1>, source_target_pairs = dense<[[0, 1], [1, 2], [2, 3], [3, 0]]> : tensor<4x2xi64>} : (tensor<1xui32>) -> tensor<1xui32>
      sdy.return %1 : tensor<1xui32>
    } : (tensor<2xui32>) -> tensor<2xui32>
    sdy.return %0 : tensor<2xui32>
  } : (tensor<4xui32>) -> tensor<4xui32>
  check.expect_eq_const %nested, dense<[40, 1, 2, 30]> : tensor<4xui32>

  // An unreduced result stands for the sum of its parts, which its all_reduce leaves as it is.
  %partial = sdy.manual_computation(%v) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{}], unreduced={"x"}>] manual_axes={"x"} (%half: tensor<2xui32>) {
    sdy.return %half : tensor<2xui32>
  } : (tensor<4xui32>) -> tensor<2xui32>
  %sum = sdy.all_reduce {"x"} %partial out_sharding=<@mesh, [{}]> : tensor<2xui32>
  check.expect_eq_const %sum, dense<[31, 42]> : tensor<2xui32>

  %named = sdy.named_computation<"double">(%v) (%arg: tensor<4xui32>) {
    %0 = sdy.reshard %arg <@mesh, [{"y"}]> : tensor<4xui32>
    %1 = sdy.sharding_constraint %0 <@mesh, [{?}]> : tensor<4xui32>
    %2 = sdy.propagation_barrier %1 allowed_direction=NONE : tensor<4xui32>
    sdy.sharding_group %2 group_id=0 : tensor<4xui32>
    %3 = stablehlo.add %2, %arg : tensor<4xui32>
    sdy.return %3 : tensor<4xui32>
  } : (tensor<4xui32>) -> tensor<4xui32>
  check.expect_eq_const %named, dense<[2, 4, 60, 80]> : tensor<4xui32>
  return
}
