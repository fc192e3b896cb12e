// RUN: split-file %s %t

// What was only inferred is not padded. What was written is.
// RUN: shardwright partition %t/uneven.mlir --emit=xla | FileCheck %s --check-prefix=INFERRED
// INFERRED: @main(%arg0: tensor<4x2xf32> {{.*}}, %arg1: tensor<3x2xf32> {{.*}} -> (tensor<3x2xf32>
// RUN: shardwright check %t/uneven.mlir
// RUN: shardwright partition %t/uneven.mlir --shard 'arg1=x+?,?' --emit=xla | FileCheck %s --check-prefix=WRITTEN
// WRITTEN: %arg1: tensor<4x2xf32> {{.*}} -> (tensor<3x2xf32>

// RUN: shardwright partition %t/donation.mlir | FileCheck %s --check-prefix=DONATION --implicit-check-not=aliasing_output
// DONATION: jax.buffer_donor = true

// RUN: not shardwright partition %t/entries.mlir --emit=xla 2>&1 | FileCheck %s --check-prefix=TWO
// TWO: entries.mlir:6:1: error: func.func: XLA runs one function, but @main and @twice are both entry points; choose one with --func
// RUN: shardwright partition %t/entries.mlir --emit=xla --func twice | FileCheck %s --check-prefix=CHOSEN
// CHOSEN: func.func public @main
// CHOSEN: stablehlo.add
// RUN: not shardwright partition %t/entries.mlir --func thrice 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: --func names @thrice, but the module defines no such function

// RUN: shardwright partition %t/no_ports.mlir --emit=xla | FileCheck %s --check-prefix=BARE
// BARE: @main() {
// BARE: sdy.manual_computation({{.*}}) {{.*}} manual_axes={"x"}

// No mesh has both a major axis of 2 and a major axis of 3.
// RUN: shardwright partition %t/two_meshes.mlir --emit=xla | FileCheck %s --check-prefix=MESHES
// MESHES: sdy.mesh @[[OTHER:.*]] = <["a"=3, "b"=2]>
// MESHES: -> (tensor<6xi32> {sdy.sharding = #sdy.sharding<@[[OTHER]], [{"a"}]>})
// MESHES: out_shardings=[<@mesh, [{"y"}]>]
// MESHES: %[[MOVED:.*]] = "stablehlo.collective_permute"{{.*}} dense<{{\[\[}}0, 0], [1, 3], [2, 1], [3, 4], [4, 2], [5, 5]]>
// MESHES-NEXT: sdy.return %[[MOVED]]

// RUN: shardwright partition %t/device_ids.mlir --enable-rgv3 | FileCheck %s --check-prefix=IDS
// IDS: replica_groups = dense<{{\[\[}}3, 1, 0, 2]]>
// RUN: shardwright partition %t/sub_axis.mlir --enable-rgv3 --emit=xla | FileCheck %s --check-prefix=SUB --implicit-check-not=mesh_axes
// SUB: replica_groups = dense<{{\[\[}}0, 1, 2, 3]]>

// RUN: not shardwright partition %t/custom_partitioning.mlir --emit=xla 2>&1 | FileCheck %s --check-prefix=PYTHON
// PYTHON: error: stablehlo.custom_call: a custom_partitioning is lowered by Python

// Inside the manual computation, XLA would tell the host that the value is replicated.
// RUN: shardwright partition %t/inspect.mlir --emit=xla | FileCheck %s --check-prefix=INSPECT --implicit-check-not=sdy.inspect
// INSPECT: %[[ZEROS:.*]] = sdy.sharding_constraint {{.*}} <@mesh, [{"x"}]> : tensor<4xf32>
// INSPECT-NEXT: @InspectSharding(%[[ZEROS]])
// INSPECT-NEXT: sdy.manual_computation

// RUN: not shardwright explain %t/donation.mlir --html %t/./donation.mlir 2>&1 | FileCheck %s --check-prefix=INPUT
// RUN: not shardwright partition %t/donation.mlir --manifest %t/donation.mlir 2>&1 | FileCheck %s --check-prefix=INPUT
// INPUT: would overwrite the input
// RUN: shardwright check %t/donation.mlir

//--- uneven.mlir
sdy.mesh @mesh = <["x"=2]>
// Every size in the signature that is split divides. The result is not annotated.
func.func @main(%x: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %b: tensor<3x2xf32>) -> (tensor<3x2xf32>) {
  %0 = stablehlo.slice %x [0:3, 0:2] : (tensor<4x2xf32>) -> tensor<3x2xf32>
  %1 = stablehlo.add %0, %b : tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}
//--- donation.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>, tf.aliasing_output = 0 : i32}) -> (tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  return %x : tensor<4x2xf32>
}
//--- device_ids.mlir
sdy.mesh @mesh = <["x"=4], device_ids=[3, 1, 0, 2]>
func.func @main(%a: tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  return %a : tensor<4xi32>
}
//--- sub_axis.mlir
sdy.mesh @mesh = <["x"=4]>
func.func @main(%a: tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}, tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x":(1)2}]>}) {
  return %a, %a : tensor<4xi32>, tensor<4xi32>
}
//--- entries.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<4xi32> {
  %0 = stablehlo.negate %x : tensor<4xi32>
  return %0 : tensor<4xi32>
}
func.func @twice(%x: tensor<4xi32>) -> tensor<4xi32> {
  %0 = call @main(%x) : (tensor<4xi32>) -> tensor<4xi32>
  %1 = stablehlo.add %0, %0 : tensor<4xi32>
  return %1 : tensor<4xi32>
}
//--- no_ports.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main() {
  return
}
//--- two_meshes.mlir
sdy.mesh @mesh = <["x"=2, "y"=3]>
sdy.mesh @other = <["a"=3, "b"=2]>
func.func @main(%x: tensor<6xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<6xi32> {sdy.sharding = #sdy.sharding<@other, [{"a"}]>}) {
  return %x : tensor<6xi32>
}
//--- custom_partitioning.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @CustomSPMDPartitioning(%x) {sdy.sharding_rule = #sdy.op_sharding_rule<([i])->([i]) {i=4}, custom>} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
//--- inspect.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<4xf32> {
  %0 = stablehlo.custom_call @InspectSharding(%x) {has_side_effect = true} : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
