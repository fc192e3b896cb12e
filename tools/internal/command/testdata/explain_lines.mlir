// A group is a line of the user's, whether or not the helper that holds the op is inlined.

// RUN: shardwright explain %s --top 0 | FileCheck %s --implicit-check-not=linear.py
// RUN: shardwright explain %s --top 0 --propagate=false | FileCheck %s --implicit-check-not=linear.py
// CHECK-DAG: 192 B {{.*}} 3 all_gather x constraint model.py:3 from model.py:20{{$}}
// CHECK-DAG: 64 B {{.*}} 1 all_gather x constraint model.py:3 from model.py:21{{$}}
// CHECK-DAG: 64 B {{.*}} 1 all_gather x constraint model.py:30{{$}}
// CHECK-DAG: 64 B {{.*}} 1 all_gather x constraint model.py:30 backward
// CHECK-DAG: 64 B {{.*}} 1 all_gather x constraint model.py:31{{$}}
// CHECK-DAG: 64 B {{.*}} 1 all_gather x constraint model.py:40{{$}}
// CHECK: at model.py:3, called from model.py:20

!t = tensor<32xf32>
#split = #sdy.sharding<@mesh, [{"x"}]>
#library = loc("dense"("env/site-packages/flax/linear.py":270:1))
sdy.mesh @mesh = <["x"=2]>
func.func @main(%a: !t {sdy.sharding = #split}, %b: !t {sdy.sharding = #split}, %c: !t {sdy.sharding = #split}, %d: !t {sdy.sharding = #split},
    %e: !t {sdy.sharding = #split}, %f: !t {sdy.sharding = #split}, %g: !t {sdy.sharding = #split}, %h: !t {sdy.sharding = #split})
    -> (!t, !t, !t, !t, !t, !t, !t, !t) {
  %0 = call @own(%a) : (!t) -> !t loc("jit(f)/jit(own)"("model.py":20:1))
  %1 = call @own(%b) : (!t) -> !t loc("jit(f)/jit(own)"("model.py":20:1))
  %2 = call @own(%c) : (!t) -> !t loc("jit(f)/jit(own)"("model.py":20:1))
  %3 = call @own(%d) : (!t) -> !t loc("jit(f)/jit(own)"("model.py":21:1))
  %4 = call @theirs(%e) : (!t) -> !t loc("jit(f)/jvp(jit(theirs))"("model.py":30:1))
  %5 = call @theirs(%f) : (!t) -> !t loc("jit(f)/transpose(jvp(jit(theirs)))"("model.py":30:1))
  %6 = call @theirs(%g) : (!t) -> !t loc("jit(f)/jvp(jit(theirs))"("model.py":31:1))
  %7 = sdy.sharding_constraint %h <@mesh, [{}]> : !t loc("jit(f)/constraint"(callsite(#library at callsite("model.py":40:1 at "train.py":1:1))))
  return %0, %1, %2, %3, %4, %5, %6, %7 : !t, !t, !t, !t, !t, !t, !t, !t
}
func.func private @own(%x: !t {sdy.sharding = #split}) -> !t {
  %0 = sdy.sharding_constraint %x <@mesh, [{}]> : !t loc("constraint"("model.py":3:1))
  return %0 : !t
}
// It was lowered for its first call, and has the line of that.
func.func private @theirs(%x: !t {sdy.sharding = #split}) -> !t {
  %0 = sdy.sharding_constraint %x <@mesh, [{}]> : !t loc("constraint"(callsite(#library at "model.py":30:1)))
  return %0 : !t
}
