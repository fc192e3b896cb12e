// RUN: split-file %s %t
// RUN: shardwright check %t/unused_mesh.mlir | FileCheck %s --check-prefix=UNUSED
// UNUSED: equal on 2 devices

// Each replica holds the whole mesh, and --mesh keeps the replicas.
// RUN: shardwright check %t/replicas.mlir
// RUN: shardwright run %t/replicas.mlir --range arg0=1..1 | FileCheck %s --check-prefix=SUM
// SUM: [8, 8]
// RUN: shardwright check %t/replicas.mlir --enable-rgv3
// RUN: shardwright partition %t/replicas.mlir --manifest %t/tiles.json | FileCheck %s --check-prefix=REPLICAS
// REPLICAS: mhlo.num_partitions = 2 : i32, mhlo.num_replicas = 2
// REPLICAS: replica_groups = dense<{{\[\[}}0, 1], [2, 3]]> {{.*}} use_global_device_ids
// RUN: FileCheck %s --check-prefix=MANIFEST < %t/tiles.json
// MANIFEST: "device": 3,{{[[:space:]]*}}"start": [{{[[:space:]]*}}2,
// RUN: shardwright check %t/replicas.mlir --mesh x=4 | FileCheck %s --check-prefix=EIGHT
// EIGHT: equal on 8 devices
// RUN: not shardwright partition %t/replicas.mlir --replica-count 2 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: error: each of the module's 2 replicas holds the whole mesh

// RUN: not shardwright partition %t/across_partitions.mlir 2>&1 | FileCheck %s --check-prefix=ACROSS
// ACROSS: across_partitions.mlir:4:8: error: stablehlo.all_reduce: it connects the devices of a mesh outside a manual computation
// RUN: shardwright check %t/groups_of_one.mlir
// RUN: shardwright partition %t/groups_of_one.mlir 2>&1 | FileCheck %s --check-prefix=ONE --implicit-check-not=stablehlo.all_ --implicit-check-not=warning
// ONE: @main(%arg0: tensor<1x8xf32>

// RUN: shardwright check %t/no_pairs.mlir

// RUN: not sdy-opt --sdy-convert-global-to-local %t/absent_effect.mlir 2>&1 | FileCheck %s --check-prefix=BARE
// BARE: error: {{.*}}names device 2, but the program has 2 devices
// RUN: not shardwright partition %t/absent_device.mlir 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: absent_device.mlir:4:10: error: stablehlo.negate: it names device 4, but the program has 4 devices

// RUN: shardwright partition %t/nested.mlir | FileCheck %s --check-prefix=NESTED
// NESTED: module @inner attributes {sdy.per_device
// NESTED: source_target_pairs = dense<{{\[\[}}0, 3], [1, 2], [2, 1], [3, 0]]>

//--- unused_mesh.mlir
sdy.mesh @small = <["x"=2]>
sdy.mesh @big = <["y"=4]>
func.func @main(%x: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@small, [{"x"}, {}]>}) -> tensor<2xf32> {
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %r = stablehlo.reduce(%x init: %z) applies stablehlo.add across dimensions = [0] : (tensor<4x2xf32>, tensor<f32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
//--- replicas.mlir
// 2 replicas x 2 partitions: a sum over the mesh, then a sum across replicas.
module attributes {mhlo.num_partitions = 2 : i32, mhlo.num_replicas = 2 : i32} {
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> tensor<2xf32> {
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %r = stablehlo.reduce(%x init: %z) applies stablehlo.add across dimensions = [0] : (tensor<4x2xf32>, tensor<f32>) -> tensor<2xf32>
  %0 = "stablehlo.all_reduce"(%r) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({ ^bb0(%a: tensor<f32>, %b: tensor<f32>): %s = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %s : tensor<f32> }) : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}}
//--- across_partitions.mlir
// Its value would depend on the plan. XLA refuses it too.
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<4xi32> {
  %0 = "stablehlo.all_reduce"(%x) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({ ^bb0(%a: tensor<i32>, %b: tensor<i32>): %s = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %s : tensor<i32> }) : (tensor<4xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}
//--- groups_of_one.mlir
module @jit__lambda attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["data"=4, "stage"=1]> {stablehlo.mesh = {axes = [{name = "data", size = 4 : i64}, {name = "stage", size = 1 : i64}]}}
  func.func public @main(%arg0: tensor<4x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {}]>}) -> (tensor<4x8xf32> {jax.result_info = "result"}) {
    %0 = "stablehlo.all_reduce"(%arg0) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0], [1], [2], [3]]> : tensor<4x1xi64>, use_global_device_ids}> ({
    ^bb0(%arg1: tensor<f32>, %arg2: tensor<f32>):
      %1 = stablehlo.add %arg1, %arg2 : tensor<f32>
      %2 = sdy.sharding_constraint %1 <@mesh, []> : tensor<f32>
      stablehlo.return %2 : tensor<f32>
    }) : (tensor<4x8xf32>) -> tensor<4x8xf32>
    return %0 : tensor<4x8xf32>
  }
}
//--- nested.mlir
// The inner mesh's device order counts.
module {
 sdy.mesh @m = <["x"=4], device_ids=[1,0,2,3]>
 module @inner {
  sdy.mesh @m = <["x"=4]>
  func.func @main(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"},{}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"},{}]>}) {
    %0 = stablehlo.reverse %a, dims = [0] {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"},{}]>]>} : tensor<8x8xf32>
    return %0 : tensor<8x8xf32>
  }
 }
}
//--- absent_device.mlir
module attributes {mhlo.num_partitions = 4 : i32} {
  sdy.mesh @one = <[], device_ids=[4]>
  func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
    %0 = stablehlo.negate %a {sdy.sharding = #sdy.sharding_per_value<[<@one, []>]>} : tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}
//--- absent_effect.mlir
sdy.mesh @mesh = <["x"=2]>
sdy.mesh @one = <[], device_ids=[2]>
func.func @main() {
  stablehlo.custom_call @log() {has_side_effect = true, sdy.sharding = #sdy.sharding_per_value<[<@one, []>]>} : () -> ()
  return
}
//--- no_pairs.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<4xf32> {
  %0 = "stablehlo.collective_permute"(%x) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<> : tensor<0x2xi64>}> : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.add %0, %x : tensor<4xf32>
  return %1 : tensor<4xf32>
}
