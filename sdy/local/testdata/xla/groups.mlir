// XLA disregards device_ids in replica groups that name mesh axes.
// RUN: shardwright partition %s --enable-rgv3 | FileCheck %s
// RUN: shardwright check %s --enable-rgv3

sdy.mesh @mesh = <["x"=2, "y"=2], device_ids=[0, 3, 1, 2]>

// CHECK: stablehlo.all_gather{{.*}}replica_groups = dense<{{\[\[}}0, 1], [3, 2]]>
func.func @main(%x: tensor<4x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<4x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"y"}]>}) {
  return %x : tensor<4x4xi32>
}
