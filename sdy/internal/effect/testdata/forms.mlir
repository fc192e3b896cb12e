// RUN: split-file %s %t
// RUN: shardwright partition %t/host.mlir 2>&1 | FileCheck %s --check-prefix=HOST --implicit-check-not=warning --implicit-check-not=sdy.once
// HOST: "stablehlo.if"
// HOST-NEXT: "stablehlo.outfeed"
// HOST: "stablehlo.if"
// HOST-NEXT: "stablehlo.infeed"
// HOST: stablehlo.bitcast_convert {{.*}} -> tensor<4x2xui32>
// HOST: "stablehlo.all_reduce"
// HOST: "stablehlo.if"
// HOST-NEXT: @append_to_log

// The other devices hand the token on.
// RUN: shardwright partition %t/ordered.mlir --emit=xla | FileCheck %s --check-prefix=ORDERED
// ORDERED: sdy.manual_computation{{.*}} (%[[TOKEN:[a-z0-9]+]]: !stablehlo.token
// ORDERED: "stablehlo.if"
// ORDERED-NEXT: @xla_ffi_python_cpu_callback{{.*}} : (!stablehlo.token, tensor<8x8xf32>)
// ORDERED: stablehlo.return %[[TOKEN]],
// RUN: shardwright explain %t/ordered.mlir

// RUN: shardwright partition %t/rng.mlir | FileCheck %s --check-prefix=RNG
// RNG: "stablehlo.if"
// RNG-NEXT: stablehlo.rng
// RNG: "stablehlo.all_reduce"

// Every device calls it, with a tile that has no padding.
// RUN: shardwright partition %t/partitioned.mlir | FileCheck %s --check-prefix=TILES --implicit-check-not=stablehlo.if
// TILES: @xla_ffi_partitioned_python_cpu_callback{{.*}} : (tensor<2x3xf32>) -> ()

// RUN: shardwright check %t/single_devices.mlir
// RUN: shardwright partition %t/single_devices.mlir | FileCheck %s --check-prefix=SINGLE
// SINGLE: %arg0: tensor<5x8xf32> {sdy.sharding = #sdy.sharding<@maximal_mesh_3, []>}

// RUN: not shardwright partition %t/dynamic.mlir 2>&1 | FileCheck %s --check-prefix=DYNAMIC
// DYNAMIC: dynamic.mlir:3:8: error: stablehlo.custom_call: it must run on one device, and only tensors of static shape

//--- host.mlir
// The global program logs once, so the devices together must too.
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %t: !stablehlo.token) -> (tensor<4x2xf32>, !stablehlo.token) {
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %loss = stablehlo.reduce(%x init: %z) applies stablehlo.add across dimensions = [0, 1] : (tensor<4x2xf32>, tensor<f32>) -> tensor<f32>
  %t1 = "stablehlo.outfeed"(%loss, %t) <{outfeed_config = ""}> : (tensor<f32>, !stablehlo.token) -> !stablehlo.token
  %in:2 = "stablehlo.infeed"(%t1) <{infeed_config = ""}> : (!stablehlo.token) -> (tensor<4x2xf32>, !stablehlo.token)
  stablehlo.custom_call @append_to_log(%loss) {has_side_effect = true} : (tensor<f32>) -> ()
  %y = stablehlo.add %x, %in#0 : tensor<4x2xf32>
  return %y, %in#1 : tensor<4x2xf32>, !stablehlo.token
}
//--- ordered.mlir
// JAX's io_callback(ordered=True).
module @jit__lambda attributes {mhlo.num_partitions = 8 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["data"=2, "stage"=2, "model"=2]> {stablehlo.mesh = {axes = [{name = "data", size = 2 : i64}, {name = "stage", size = 2 : i64}, {name = "model", size = 2 : i64}]}}
  sdy.mesh @maximal_mesh_0 = <[], device_ids=[0]> {stablehlo.mesh = {axes = [], device_ids = dense<0> : tensor<1xi64>}}
  func.func public @main(%arg0: !stablehlo.token {jax.token = true}, %arg1: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {"model"}]>}) -> (!stablehlo.token {jax.token = true}, tensor<8x8xf32> {jax.result_info = "result"}) {
    %0:2 = stablehlo.custom_call @xla_ffi_python_cpu_callback(%arg0, %arg1) {backend_config = "", has_side_effect = true, mhlo.backend_config = {index = 0 : ui64}, operand_layouts = [dense<> : tensor<0xindex>, dense<[1, 0]> : tensor<2xindex>], result_layouts = [dense<> : tensor<0xindex>, dense<[1, 0]> : tensor<2xindex>], sdy.sharding = #sdy.sharding_per_value<[<@maximal_mesh_0, []>, <@maximal_mesh_0, []>]>} : (!stablehlo.token, tensor<8x8xf32>) -> (!stablehlo.token, tensor<8x8xf32>)
    %1 = stablehlo.add %0#1, %arg1 : tensor<8x8xf32>
    return %0#0, %1 : !stablehlo.token, tensor<8x8xf32>
  }
}
//--- rng.mlir
// Each device has a generator of its own, so one must draw and send.
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %lo = stablehlo.constant dense<0.0> : tensor<f32>
  %hi = stablehlo.constant dense<1.0> : tensor<f32>
  %s = stablehlo.constant dense<[4]> : tensor<1xi64>
  %0 = stablehlo.rng %lo, %hi, %s, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
//--- single_devices.mlir
func.func @inlined_maximal_mesh(%arg0: tensor<5x8xf32> {sdy.sharding = #sdy.sharding<mesh<[], device_ids=[3]>, []>}) -> tensor<5x8xf32> {
  %0 = stablehlo.add %arg0, %arg0 {sdy.sharding = #sdy.sharding_per_value<[<mesh<[], device_ids=[7]>, []>]>} : tensor<5x8xf32>
  return %0 : tensor<5x8xf32>
}
//--- partitioned.mlir
sdy.mesh @mesh = <["x"=2, "y"=2]>
sdy.mesh @first = <[], device_ids=[0]>
func.func @main(%x: tensor<4x3xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) {
  stablehlo.custom_call @xla_ffi_partitioned_python_cpu_callback(%x) {has_side_effect = true, sdy.sharding = #sdy.sharding_per_value<[<@first, []>]>} : (tensor<4x3xf32>) -> ()
  return
}
//--- dynamic.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main() -> tensor<?xf32> {
  %0 = stablehlo.custom_call @read() {has_side_effect = true} : () -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
