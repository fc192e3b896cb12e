// RUN: echo '{"version": 1, "name": "toy", "flops": 1e9, "memory": 1e9, "memory_bandwidth": 1e12, "links": [{"devices": 4, "bandwidth": 1e10, "latency": 0}, {"bandwidth": 1e9, "latency": 0}]}' > %t.json

// The answer computes the same values, and partitioning it gives the plan that was priced.
// RUN: shardwright search %s --mesh x=2,y=4 --machine %t.json --json -o %t.mlir > %t.found
// RUN: shardwright check %t.mlir --machine %t.json
// RUN: shardwright explain %t.mlir --machine %t.json --json | cat %t.found - | FileCheck %s --check-prefix=SAME
// SAME: "version": 1
// SAME: "tied": 0
// SAME: "seconds": [[SECONDS:.*]],
// SAME: "totals"
// SAME: "seconds": [[SECONDS]],

// Donated state comes back as it went in, and the work is divided.
// RUN: shardwright partition %t.mlir --machine %t.json | FileCheck %s --check-prefix=DONATED
// DONATED: tf.aliasing_output = 0
// DONATED-SAME: tf.aliasing_output = 1
// DONATED-NOT: (tensor<64x16xf32>, tensor<16x64xf32>) -> tensor<64x64xf32>

// RUN: shardwright search %s --devices 8 --machine %t.json --alternatives 1 | FileCheck %s --check-prefix=TEXT
// TEXT: @main on 8 devices of toy
// TEXT: mesh: x={{.*}}; y lies on the fast links
// TEXT: params['up'] 16x64xf32 P(
// TEXT: The results are sharded as the arguments that they replace.
// TEXT: found
// TEXT-NEXT: data parallel
// TEXT: lower bound

// RUN: shardwright search %s --devices 8 --machine %t.json --json --report %t.txt > %t.found
// RUN: FileCheck %s --check-prefix=TEXT < %t.txt
// RUN: not shardwright search %t.mlir --machine %t.json --report %t.mlir

// Closed dimensions stay, and open ones are searched.
// RUN: shardwright search %s --mesh x=2,y=4 --machine %t.json --shard 'x=y,_' --shard "params['up']=_,?" | FileCheck %s --check-prefix=FIXED
// FIXED: params['up'] 16x64xf32 P(None,
// FIXED: x 64x16xf32 P('y', None)

// RUN: shardwright search %t.mlir --devices 4 --ignore-shardings --machine %t.json | FileCheck %s --check-prefix=OWN
// OWN: on 4 devices
// OWN: the input's own
// OWN: The input's own layout is on 8 devices.

// RUN: sed 's/{tf.aliasing_output = . : i32}//g' %s > %t.kept.mlir
// RUN: shardwright search %t.kept.mlir --devices 4 --machine %t.json | FileCheck %s --check-prefix=UNTIED
// UNTIED: No argument is donated
// RUN: shardwright search %t.kept.mlir --devices 4 --machine %t.json --tie name | FileCheck %s --check-prefix=TIED
// RUN: shardwright search %t.kept.mlir --devices 4 --machine %t.json --tie position | FileCheck %s --check-prefix=TIED
// TIED: The results are sharded as the arguments that they replace.

// RUN: not shardwright search %s --devices 2 --machine %t.json --device-memory 8KiB 2>&1 | FileCheck %s --check-prefix=FULL
// FULL: error: {{.*}}no plan fits in 8 KiB: the least that was found needs
// FULL: note: {{.*}} a tensor<
// FULL: devices would do

// RUN: not shardwright search %t.mlir --devices 4 --machine %t.json 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: the program's mesh has 8 devices, but --devices asks for 4
// A mesh that nothing uses is the one to search on, and no layout to compare with.
// RUN: echo 'sdy.mesh @unused = <["a"=4]>' | cat - %s > %t.meshed.mlir
// RUN: shardwright search %t.meshed.mlir --machine %t.json | FileCheck %s --check-prefix=UNUSED --implicit-check-not="input's own"
// UNUSED: mesh: a=4
// RUN: echo 'func.func @main() { return }' | shardwright search - --devices 2 --machine h100 | FileCheck %s --check-prefix=EMPTY
// EMPTY: mesh: x=2

// RUN: not shardwright search %s --machine %t.json 2>&1 | FileCheck %s --check-prefix=NOMESH
// NOMESH: the program has no mesh
// RUN: echo 'func.func @main(%%a: tensor<?xf32>) { return }' | not shardwright search - --devices 2 --machine h100 2>&1 | FileCheck %s --check-prefix=DYNAMIC
// DYNAMIC: error: {{.*}}tensor<?xf32>

!x = tensor<64x16xf32>
!h = tensor<64x64xf32>
!up = tensor<16x64xf32>
!down = tensor<64x16xf32>
func.func @main(%up: !up {tf.aliasing_output = 0 : i32} loc("params['up']"), %down: !down {tf.aliasing_output = 1 : i32} loc("params['down']"), %x: !x loc("x"))
    -> (!up {jax.result_info = "result['up']"}, !down {jax.result_info = "result['down']"}) {
  %0 = stablehlo.dot %x, %up : (!x, !up) -> !h
  %h = stablehlo.tanh %0 : !h
  %y = stablehlo.dot %h, %down : (!h, !down) -> !x
  %dy = stablehlo.subtract %y, %x : !x
  %ddown = stablehlo.dot_general %h, %dy, contracting_dims = [0] x [0] : (!h, !x) -> !down
  %dh = stablehlo.dot_general %dy, %down, contracting_dims = [1] x [1] : (!x, !down) -> !h
  %dup = stablehlo.dot_general %x, %dh, contracting_dims = [0] x [0] : (!x, !h) -> !up
  %1 = stablehlo.subtract %up, %dup : !up
  %2 = stablehlo.subtract %down, %ddown : !down
  return %1, %2 : !up, !down
}
