// sdy's collectives become StableHLO's, under each option.
// RUN: sdy-opt %s --sdy-convert-global-to-local -o %t
// RUN: FileCheck %s < %t
// RUN: shardwright check %s --local %t --func gather_two_dims
// RUN: shardwright check %s --local %t --func scatter_two_dims
// RUN: shardwright check %s --local %t --func exchange
// RUN: shardwright check %s --local %t --func unreduce
// RUN: sdy-opt %s --sdy-convert-global-to-local='per-dim-all-gather=true combine-multi-dimension-reduce-scatter=true enable-rgv3=true replica-count=4' -o %t.other
// RUN: FileCheck %s --check-prefix=OTHER < %t.other
// RUN: shardwright check %s --local %t.other --func gather_two_dims
// RUN: shardwright check %s --local %t.other --func scatter_two_dims
// RUN: shardwright check %s --local %t.other --func exchange
// RUN: shardwright check %s --local %t.other --func unreduce

sdy.mesh @mesh = <["x"=2, "y"=2]>
sdy.mesh @turned = <["x"=2, "y"=2], device_ids=[1, 2, 3, 0]>

// CHECK-LABEL: @gather_two_dims
// CHECK-COUNT-1: "stablehlo.all_gather"{{.*}}handle = 1,{{.*}} -> tensor<4x2x3xi32>
// CHECK-NOT: all_gather
// OTHER: mhlo.num_replicas = 4
// OTHER-LABEL: @gather_two_dims
// OTHER: all_gather_dim = 1{{.*}}axes = [#stablehlo.axis_ref<name = "x">]
// OTHER: all_gather_dim = 0{{.*}}axes = [#stablehlo.axis_ref<name = "y">]
func.func @gather_two_dims(%x: tensor<4x6xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}, {"x"}]>}) -> tensor<4x6xi32> {
  %0 = sdy.all_gather [{"y"}, {"x"}] %x out_sharding=<@mesh, [{}, {}]> : tensor<4x6xi32>
  return %0 : tensor<4x6xi32>
}

// CHECK-LABEL: @scatter_two_dims
// CHECK: "stablehlo.all_reduce"
// CHECK: stablehlo.dynamic_slice
// OTHER-LABEL: @scatter_two_dims
// OTHER: "stablehlo.reduce_scatter"
func.func @scatter_two_dims(%x: tensor<4x4x6xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", "y"}, {}, {}]>}) -> (tensor<4x6xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}, {"x"}]>}) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4x4x6xi32>, tensor<i32>) -> tensor<4x6xi32>
  %1 = sdy.reduce_scatter [{"y"}, {"x"}] %0 out_sharding=<@mesh, [{"y"}, {"x"}]> : tensor<4x6xi32>
  return %1 : tensor<4x6xi32>
}

// Among replicas, these two have no channel.
// CHECK-LABEL: @exchange
// CHECK: "stablehlo.all_to_all"{{.*}}channel_handle
// CHECK: "stablehlo.collective_permute"{{.*}}channel_handle
// OTHER-LABEL: @exchange
// OTHER: "stablehlo.all_to_all"(%{{.*}}) <{concat_dimension
// OTHER: "stablehlo.collective_permute"(%{{.*}}) <{source_target_pairs
func.func @exchange(%x: tensor<4x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", "y"}, {}]>}) -> (tensor<4x4xi32> {sdy.sharding = #sdy.sharding<@turned, [{"y"}, {"x"}]>}) {
  %0 = sdy.all_to_all [{"y"}: 0->1] %x out_sharding=<@mesh, [{"x"}, {"y"}]> : tensor<4x4xi32>
  %1 = sdy.collective_permute %0 out_sharding=<@turned, [{"y"}, {"x"}]> : tensor<4x4xi32>
  return %1 : tensor<4x4xi32>
}

// CHECK-LABEL: @unreduce
func.func @unreduce(%x: tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<4xi32> {
  %0 = sdy.sharded_to_unreduced [{"x"}] %x out_sharding=<@mesh, [{}], unreduced={"x"}> : tensor<4xi32>
  %1 = sdy.replicated_to_unreduced {"y"} %0 out_sharding=<@mesh, [{}], unreduced={"x", "y"}> : tensor<4xi32>
  %2 = sdy.all_reduce {"x", "y"} %1 out_sharding=<@mesh, [{}]> : tensor<4xi32>
  return %2 : tensor<4xi32>
}
