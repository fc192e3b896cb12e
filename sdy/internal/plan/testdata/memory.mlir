// Each weight is used on the way up and on the way down. With room, it is gathered once.
// RUN: shardwright partition %s | FileCheck %s --check-prefix=ONCE --implicit-check-not=stablehlo.all_gather
// ONCE-COUNT-4: stablehlo.all_gather

// RUN: shardwright explain %s --device-memory 13000 --json | FileCheck %s --check-prefix=AGAIN
// RUN: shardwright check %s --device-memory 13000
// AGAIN: "totals"
// AGAIN-NEXT: "bytes": {{(18432|21504)}}

// RUN: not shardwright partition %s --device-memory 1KiB 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: memory.mlir:{{[0-9]+:[0-9]+}}: error: {{.*}}no plan fits in 1 KiB: the least that was found needs
// NONE: note: {{.*}} for arg0

// The memory of a machine is only an aim.
// RUN: echo '{"version": 1, "flops": 1e9, "memory": 1024, "memory_bandwidth": 1e9, "links": [{"bandwidth": 1e8, "latency": 0}]}' > %t.json
// RUN: shardwright partition %s --machine %t.json -o %t.mlir 2>&1 | FileCheck %s --check-prefix=AIM
// AIM: warning: {{.*}}no plan fits in 1 KiB

// RUN: not shardwright partition %s --machine tpu-v9 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: there is no machine "tpu-v9"; name one of a100,

sdy.mesh @mesh = <["x"=4]>
!a = tensor<32x32xf32>
!w = tensor<32x32xf32>
func.func @main(%f0: !a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>},
    %w0: !w {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %w1: !w {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %w2: !w {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %w3: !w {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (!a {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %f1 = stablehlo.dot %f0, %w0 : (!a, !w) -> !a
  %f2 = stablehlo.dot %f1, %w1 : (!a, !w) -> !a
  %f3 = stablehlo.dot %f2, %w2 : (!a, !w) -> !a
  %f4 = stablehlo.dot %f3, %w3 : (!a, !w) -> !a
  %f5 = stablehlo.dot_general %f4, %w3, contracting_dims = [1] x [1] : (!a, !w) -> !a
  %f6 = stablehlo.dot_general %f5, %w2, contracting_dims = [1] x [1] : (!a, !w) -> !a
  %f7 = stablehlo.dot_general %f6, %w1, contracting_dims = [1] x [1] : (!a, !w) -> !a
  %f8 = stablehlo.dot_general %f7, %w0, contracting_dims = [1] x [1] : (!a, !w) -> !a
  return %f8 : !a
}
