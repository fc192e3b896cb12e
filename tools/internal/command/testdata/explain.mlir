// RUN: shardwright explain %s --max-bytes 864 | FileCheck %s
// CHECK: @main on 4 devices (x=4): 3 collectives, 864 B received per device
// CHECK: 1. all_gather along x: 384 B (44%), once
// CHECK-NEXT: sdy.sharding_constraint at model.py:4
// CHECK-NEXT: is [{"x"}, {}] (from arg0 (a)), but the
// CHECK-NEXT: sharding_constraint at model.py:4 asks for [{}, {}].
// CHECK: 2. collective_permute along x: 384 B (44%), 3 trips of 128 B
// CHECK-NEXT: stablehlo.reverse at model.py:7
// CHECK: 3. all_reduce along x: 96 B (11%), once
// CHECK-NEXT: stablehlo.reduce at model.py:5
// CHECK: 864 B 100% x, in 3 collectives
// CHECK: This prices Shardwright's plan

// RUN: not shardwright explain %s --top 1 --max-bytes 863 2>&1 | FileCheck %s --check-prefix=BUDGET --implicit-check-not=all_reduce
// BUDGET: ... and 2 more, with 480 B
// BUDGET: over budget: each device receives 864 bytes

// RUN: shardwright explain %s --json | FileCheck %s --check-prefix=JSON
// JSON: "version": 1
// JSON: "bytes_all_devices": 1536
// JSON: "reason": "constraint"
// JSON: "trip_count": 3
// JSON: "reason": "halo"
// JSON: "reason": "partial"

// On two devices: 256 bytes gathered, 3 permutations of 256, and 64 reduced.
// RUN: shardwright explain %s --mesh x=2 --json | FileCheck %s --check-prefix=MESH
// MESH: "totals"
// MESH-NEXT: "bytes": 1088

sdy.mesh @mesh = <["x"=4]>
func.func @main(%a: tensor<8x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>} loc("a"),
    %b: tensor<8x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>})
    -> (tensor<8x16xf32>, tensor<16xf32>, tensor<8x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %0 = stablehlo.tanh %a : tensor<8x16xf32> loc("model.py":3:0)
  %1 = sdy.sharding_constraint %0 <@mesh, [{}, {}]> : tensor<8x16xf32> loc("model.py":4:0)
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %2 = stablehlo.reduce(%b init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<8x16xf32>, tensor<f32>) -> tensor<16xf32> loc("model.py":5:0)
  %first = stablehlo.constant dense<0> : tensor<i32>
  %3:2 = stablehlo.while(%i = %first, %v = %b) : tensor<i32>, tensor<8x16xf32>
      attributes {sdy.sharding = #sdy.sharding_per_value<[<@mesh, []>, <@mesh, [{"x"}, {}]>]>}
  cond {
    %n = stablehlo.constant dense<3> : tensor<i32>
    %more = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %more : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %next = stablehlo.add %i, %one : tensor<i32>
    %r = stablehlo.reverse %v, dims = [0] : tensor<8x16xf32> loc("model.py":7:0)
    stablehlo.return %next, %r : tensor<i32>, tensor<8x16xf32>
  }
  return %1, %2, %3#1 : tensor<8x16xf32>, tensor<16xf32>, tensor<8x16xf32>
}
