// Functions, loops, branches, manual computations and single devices.
// RUN: sdy-opt %s --sdy-convert-global-to-local -o %t
// RUN: FileCheck %s < %t
// RUN: shardwright check %s --local %t --func loop
// RUN: shardwright check %s --local %t --func partly_manual
// RUN: shardwright check %s --local %t --func from_one_device
// RUN: not sdy-opt %t --sdy-convert-global-to-local 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: sdy-opt %s --sdy-convert-global-to-local=replica-count=4 -o %t.replicas
// RUN: FileCheck %s --check-prefix=REPLICAS < %t.replicas
// RUN: shardwright check %s --local %t.replicas --func partly_manual

sdy.mesh @mesh = <["x"=2, "y"=2]>
sdy.mesh @one = <[], device_ids=[2]>

// CHECK: sdy.per_device = {
// CHECK-SAME: loop = (tensor<8xi32>, tensor<i32>) -> tensor<8xi32>
// CHECK-NOT: double =
// TWICE: error: {{.*}}already the program of one device

// CHECK-LABEL: func.func private @double(%arg0: tensor<4xi32>
func.func private @double(%x: tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = stablehlo.add %x, %x {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @loop
// CHECK-NOT: sdy.sharding_{{constraint|group}}
func.func @loop(%x: tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %which: tensor<i32>) -> (tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", ?}]>}) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %0:2 = stablehlo.while(%i = %zero, %v = %x) : tensor<i32>, tensor<8xi32> attributes {sdy.sharding = #sdy.sharding_per_value<[<@mesh, []>, <@mesh, [{"x"}]>]>}
  cond {
    %go = stablehlo.compare LE, %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %w = "stablehlo.case"(%which) ({
      %twice = func.call @double(%v) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<8xi32>) -> tensor<8xi32>
      stablehlo.return %twice : tensor<8xi32>
    }, {
      stablehlo.return %v : tensor<8xi32>
    }) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<i32>) -> tensor<8xi32>
    stablehlo.return %next, %w : tensor<i32>, tensor<8xi32>
  }
  sdy.sharding_group %0#1 group_id=0 : tensor<8xi32>
  %1 = sdy.sharding_constraint %0#1 <@mesh, [{"x"}], replicated={"y"}> : tensor<8xi32>
  return %1 : tensor<8xi32>
}

// New channels come after the program's own. Among replicas, the body's ops name replicas.
// CHECK-LABEL: @partly_manual
// CHECK-NOT: manual_computation
// CHECK: "stablehlo.collective_permute"{{.*}}handle = 7,
// CHECK: "stablehlo.all_gather"{{.*}}handle = 8,
// REPLICAS-LABEL: @partly_manual
// REPLICAS: "stablehlo.collective_permute"(%{{.*}}) <{source_target_pairs
func.func @partly_manual(%x: tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", "y"}]>}) -> (tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x", "y"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%half: tensor<4xi32>) {
    %1 = sdy.manual_computation(%half) in_shardings=[<@mesh, [{"y"}]>] out_shardings=[<@mesh, [{"y"}]>] manual_axes={"y"} (%quarter: tensor<2xi32>) {
      %moved = "stablehlo.collective_permute"(%quarter) <{
        channel_handle = #stablehlo.channel_handle<handle = 7, type = 1>, source_target_pairs = dense<[[0, 1], [1, 2], [2, 3], [3, 0]]> : tensor<4x2xi64>
      }> : (tensor<2xi32>) -> tensor<2xi32>
      %id = stablehlo.partition_id : tensor<ui32>
      %signed = stablehlo.convert %id : (tensor<ui32>) -> tensor<i32>
      %ids = stablehlo.broadcast_in_dim %signed, dims = [] : (tensor<i32>) -> tensor<2xi32>
      %sum = stablehlo.add %moved, %ids : tensor<2xi32>
      sdy.return %sum : tensor<2xi32>
    } : (tensor<4xi32>) -> tensor<4xi32>
    %2 = sdy.all_gather [{"y"}] %1 out_sharding=<@mesh, [{}]> : tensor<4xi32>
    sdy.return %2 : tensor<4xi32>
  } : (tensor<8xi32>) -> tensor<8xi32>
  return %0 : tensor<8xi32>
}

// CHECK-LABEL: @from_one_device
// CHECK: stablehlo.select
// CHECK: "stablehlo.all_reduce"
func.func @from_one_device(%x: tensor<4xi32> {sdy.sharding = #sdy.sharding<@one, []>}, %y: tensor<4xi32>) -> (tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %0 = stablehlo.add %x, %y {sdy.sharding = #sdy.sharding_per_value<[<@one, []>]>} : tensor<4xi32>
  %1 = sdy.reshard %0 <@mesh, [{}]> : tensor<4xi32>
  return %1 : tensor<4xi32>
}

// CHECK-LABEL: @effect_on_one_device
// CHECK: %[[GOT:.*]] = "stablehlo.if"
// CHECK-NEXT: stablehlo.custom_call @read
// CHECK: "stablehlo.if"
// CHECK-NEXT: stablehlo.custom_call @write(%[[GOT]])
func.func @effect_on_one_device() {
  %0 = stablehlo.custom_call @read() {has_side_effect = true, sdy.sharding = #sdy.sharding_per_value<[<@one, []>]>} : () -> tensor<4xi32>
  stablehlo.custom_call @write(%0) {has_side_effect = true, sdy.sharding = #sdy.sharding_per_value<[<@one, []>]>} : (tensor<4xi32>) -> ()
  return
}

// CHECK-LABEL: @written_rule
// CHECK: stablehlo.custom_call @row_sums{{.*}} (tensor<2x3xf32>) -> tensor<2xf32>
// CHECK: "stablehlo.all_reduce"
func.func @written_rule(%x: tensor<4x6xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = stablehlo.custom_call @row_sums(%x) {
    sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>,
    sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i]) {i=4, j=6} reduction={j}, custom>
  } : (tensor<4x6xf32>) -> tensor<4xf32>
  %1 = sdy.all_reduce {"y"} %0 out_sharding=<@mesh, [{"x"}]> : tensor<4xf32>
  return %1 : tensor<4xf32>
}
