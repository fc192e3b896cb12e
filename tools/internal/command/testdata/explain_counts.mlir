// What is not a StableHLO collective counts too, and what cannot be counted is named.
// RUN: split-file %s %t

// RUN: shardwright explain %t/send.mlir | FileCheck %s --check-prefix=SEND
// SEND: 3 collectives, 112 B received per device
// SEND: 1. 64 B 57% 1 ragged_all_to_all x written
// SEND-NEXT: 2. 32 B 29% 1 recv x written
// SEND-NEXT: 3. 16 B 14% 1 send x written
// SEND: counts as the most that it can bring

// RUN: shardwright explain %t/kernel.mlir | FileCheck %s --check-prefix=KERNEL
// KERNEL: 1 collective, 100 B received per device
// KERNEL: compute 7 kflop
// KERNEL-NEXT: unknown the cost of @mystery on input line 4{{$}}
// KERNEL: remote_copy
// RUN: shardwright explain %t/kernel.mlir --machine %t/slow.json | FileCheck %s --check-prefix=TRAFFIC
// TRAFFIC: bound by computing (5 s computing

// RUN: not shardwright explain %t/loop.mlir --max-bytes 1GiB 2>&1 | FileCheck %s --check-prefix=LOOP
// LOOP: unknown the trip count of the loop on input line 4
// LOOP: loop.mlir:4:{{.*}} error: stablehlo.while: it communicates, and its trip count is not constant
// RUN: shardwright explain %t/loop.mlir --trip-count 10 --max-bytes 160
// RUN: not shardwright explain %t/loop.mlir --trip-count 10 --max-bytes 159
// RUN: shardwright explain %t/loop.mlir --trip-count 10 --trip-count 4=3 --max-bytes 48
// RUN: not shardwright explain %t/loop.mlir --trip-count 5=3 --max-bytes 1GiB
// RUN: not shardwright explain %t/loop.mlir --trip-count -1 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: expected a count such as 100
// Left free, the carry is gathered before the loop, which pays only for the count that was guessed.
// RUN: grep -v attributes %t/loop.mlir > %t/free.mlir
// RUN: not shardwright explain %t/free.mlir --max-bytes 1GiB
// A loop that moves nothing needs no count.
// RUN: shardwright explain %t/free.mlir --shard arg0=_,_ --max-bytes 0

// The report has the collectives that partition makes: none between two ops on one device.
// RUN: shardwright explain %t/once.mlir | FileCheck %s --check-prefix=ONCE
// ONCE: 2 collectives, 48 B received per device
// ONCE: 1. 32 B 67% 1 all_reduce x once custom_call line 5
// ONCE: arg0 (x) is on one device
// RUN: shardwright partition %t/once.mlir | FileCheck %s --check-prefix=MADE
// MADE-COUNT-2: stablehlo.all_reduce
// MADE-NOT: stablehlo.all_reduce

//--- slow.json
{"version": 1, "flops": 1e12, "memory": 1e9, "memory_bandwidth": 100, "links": [{"bandwidth": 100, "latency": 0}]}
//--- send.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<16xf32>, %i: tensor<2xi32>) -> tensor<32xf32> {
  %0 = sdy.manual_computation(%x, %i) in_shardings=[<@mesh, [{"x"}]>, <@mesh, [{}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%a: tensor<8xf32>, %n: tensor<2xi32>) {
    %t = stablehlo.create_token : !stablehlo.token
    %s = "stablehlo.send"(%a, %t) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>}> : (tensor<8xf32>, !stablehlo.token) -> !stablehlo.token
    %r:2 = "stablehlo.recv"(%s) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>}> : (!stablehlo.token) -> (tensor<8xf32>, !stablehlo.token)
    %half = stablehlo.slice %a [0:4] : (tensor<8xf32>) -> tensor<4xf32>
    %alone = "stablehlo.send"(%half, %t) <{channel_handle = #stablehlo.channel_handle<handle = 2, type = 1>, source_target_pairs = dense<[[1, 0]]> : tensor<1x2xi64>}> : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    %room = stablehlo.constant dense<0.0> : tensor<16xf32>
    %y = stablehlo.custom_call @ragged_all_to_all(%r#0, %room, %n, %n, %n, %n) {api_version = 4 : i32, backend_config = {channel_id = 3 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}}
      : (tensor<8xf32>, tensor<16xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<16xf32>
    sdy.return %y : tensor<16xf32>
  } : (tensor<16xf32>, tensor<2xi32>) -> tensor<32xf32>
  return %0 : tensor<32xf32>
}
//--- kernel.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<0xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) -> tensor<0xf32> {
  %0 = stablehlo.custom_call @tpu_custom_call(%x) {backend_config = "{\22custom_call_config\22: {\22cost_estimate\22: {\22flops\22: 7000, \22bytes_accessed\22: 500, \22remote_bytes_transferred\22: 100}}}"} : (tensor<0xf32>) -> tensor<0xf32>
  %1 = stablehlo.custom_call @mystery(%0) : (tensor<0xf32>) -> tensor<0xf32>
  %2 = stablehlo.custom_call @LayoutConstraint(%1) : (tensor<0xf32>) -> tensor<0xf32>
  return %2 : tensor<0xf32>
}
//--- loop.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %n: tensor<i32>) -> tensor<4x2xf32> {
  %c0 = stablehlo.constant dense<0> : tensor<i32>
  %r:2 = stablehlo.while(%i = %c0, %v = %x) : tensor<i32>, tensor<4x2xf32>
  attributes {sdy.sharding = #sdy.sharding_per_value<[<@mesh, []>, <@mesh, [{"x"}, {}]>]>}
  cond {
    %p = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %p : tensor<i1>
  } do {
    %c1 = stablehlo.constant dense<1> : tensor<i32>
    %j = stablehlo.add %i, %c1 : tensor<i32>
    %w = stablehlo.reverse %v, dims = [0, 1] : tensor<4x2xf32>
    stablehlo.return %j, %w : tensor<i32>, tensor<4x2xf32>
  }
  return %r#1 : tensor<4x2xf32>
}
//--- once.mlir
sdy.mesh @mesh = <["x"=2]>
sdy.mesh @one = <[], device_ids=[1]>
func.func @main(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@one, []>}, %y: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) -> (tensor<8xf32>, tensor<4xf32>) {
  %0 = stablehlo.custom_call @read(%y) {has_side_effect = true} : (tensor<8xf32>) -> tensor<8xf32>
  %1 = stablehlo.custom_call @again(%0) {has_side_effect = true} : (tensor<8xf32>) -> tensor<8xf32>
  %2 = stablehlo.negate %x : tensor<4xf32>
  return %1, %2 : tensor<8xf32>, tensor<4xf32>
}
