// At the second dot a device holds two quarters of a weight, a whole one, the state, x, and the dot's operand and result.

// RUN: shardwright explain %s --device-memory 1MiB | FileCheck %s
// CHECK: it fits in 1 MiB
// CHECK: Memory at its peak, during stablehlo.dot_general at model.py:{{[23]}}
// CHECK-DAG: 16 KiB {{.*}}% gathered copies
// CHECK-DAG: 16 KiB params['layers'][*]['w']
// CHECK-DAG: 16 KiB {{.*}}% optimizer state
// CHECK-DAG: 16 KiB opt_state.mu
// CHECK-DAG: 8 KiB {{.*}}% parameters
// CHECK-DAG: 8 KiB 2 x params['layers'][*]['w']
// CHECK-DAG: 64 KiB {{.*}}% inputs
// CHECK-DAG: 64 KiB {{.*}}% activations

// RUN: not shardwright explain %s --device-memory 1KiB 2>&1 | FileCheck %s --check-prefix=OVER
// OVER: it does not fit
// OVER: Memory at its peak
// OVER: error: {{.*}} no plan fits in 1 KiB

// RUN: shardwright explain %s --advice | FileCheck %s --check-prefix=ADVICE
// ADVICE: Each device holds 16 KiB of opt_state.mu, replicated along {"x"}.
// ADVICE: 12 KiB of memory
// ADVICE: --shard {{'?}}opt_state.mu=x,_

// A donated argument takes its result along, unless a flag selects that.
// RUN: shardwright partition %s --shard opt_state.mu=x,_ --emit=plain | FileCheck %s --check-prefix=DONATED
// DONATED: -> (tensor<256x64xf32>{{.*}}, tensor<16x64xf32>
// RUN: shardwright partition %s --shard result1=_,x --shard opt_state.mu=x,_ --emit=plain | FileCheck %s --check-prefix=SELECTED
// SELECTED: -> (tensor<256x64xf32>{{.*}}, tensor<64x16xf32>

!w = tensor<64x64xf32>
!x = tensor<1024x64xf32>
#rows = #sdy.sharding<@mesh, [{"x"}, {}]>
#whole = #sdy.sharding<@mesh, [{}, {}]>
sdy.mesh @mesh = <["x"=4]>
func.func @main(%w0: !w {sdy.sharding = #rows} loc("params['layers'][0]['w']"), %w1: !w {sdy.sharding = #rows} loc("params['layers'][1]['w']"),
    %mu: !w {sdy.sharding = #whole, tf.aliasing_output = 1 : i32} loc("opt_state.mu"), %x: !x {sdy.sharding = #rows} loc("x"))
    -> (!x {sdy.sharding = #rows}, !w {sdy.sharding = #whole}) {
  %0 = stablehlo.dot_general %x, %w0, contracting_dims = [1] x [0] : (!x, !w) -> !x loc("model.py":2:1)
  %1 = stablehlo.dot_general %0, %w1, contracting_dims = [1] x [0] : (!x, !w) -> !x loc("model.py":3:1)
  %2 = stablehlo.negate %mu : !w loc("model.py":4:1)
  return %1, %2 : !x, !w
}
