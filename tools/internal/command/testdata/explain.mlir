// RUN: shardwright explain %s --max-bytes 864 | FileCheck %s
// CHECK: @main on 4 devices (x=4): 3 collectives, 864 B received per device
// CHECK: 1. 384 B 44% 1 all_gather x constraint model.py:4
// CHECK-NEXT: 2. 384 B 44% 3 collective_permute x halo model.py:7
// CHECK-NEXT: 3. 96 B 11% 1 all_reduce x partial model.py:5
// CHECK: 1. sdy.sharding_constraint at model.py:4
// CHECK-NEXT: is [{"x"}, {}] (from arg0 (a)), but the
// CHECK-NEXT: sharding_constraint at model.py:4 asks for [{}, {}].
// CHECK: 2. stablehlo.reverse at model.py:7 {{.*}}: 3 trips of 128 B
// CHECK: Received by axis: x 864 B
// CHECK: This prices Shardwright's plan
// CHECK: only --advice and --html compute it

// Each of the gather's 3 hops takes a second, and each byte a hundredth.
// RUN: echo '{"version": 1, "name": "slow", "flops": 1e12, "memory": 1e9, "memory_bandwidth": 1e12, "links": [{"bandwidth": 100, "latency": 1}]}' > %t.json
// RUN: shardwright explain %s --machine %t.json | FileCheck %s --check-prefix=TIME
// TIME: time {{.*}} s on slow, bound by communicating
// TIME: it fits in 954 MiB
// TIME: 384 B {{.*}} 6.84 s 1 all_gather x constraint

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

// RUN: shardwright explain %s --against-shard a=_,_ | FileCheck %s --check-prefix=AGAINST
// AGAINST: Against another layout on 4 devices (x=4)
// AGAINST: received 864 B 480 B -44%
// AGAINST: Groups that differ
// AGAINST-NEXT: this other
// AGAINST-NEXT: 384 B - x constraint model.py:4
// AGAINST-EMPTY:
// RUN: shardwright explain %s --mesh x=2 --against %s --json | FileCheck %s --check-prefix=FILE
// FILE: "against"
// FILE: "mesh": "x=4"
// FILE: "bytes": 864
// RUN: not shardwright explain %s --against-shard a=y,_ 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: there is no axis "y"
// OTHER: the layout to compare with

// RUN: shardwright explain %s --advice | FileCheck %s --check-prefix=ADVICE --implicit-check-not='only --advice'
// ADVICE: The sharding_constraint at model.py:4 costs more than it saves.
// ADVICE: 384 B received (44%)
// ADVICE: delete the constraint at model.py:4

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
