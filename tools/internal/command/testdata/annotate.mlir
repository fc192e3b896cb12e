// --mesh and --shard annotate a program that has no shardings.

// RUN: shardwright partition %s --mesh data=2,model=3 --shard arg2=data,_ --shard "params['w*']=_,model" --emit=plain | FileCheck %s --check-prefix=NAMES
// RUN: shardwright check %s --mesh data=2,model=3 --shard arg2=data,_ --shard "params['w*']=_,model"
// NAMES: @main(%arg0: tensor<6x2xf32>, %arg1: tensor<6x2xf32>, %arg2: tensor<2x6xf32>)

// A later --shard wins, and + joins axes.
// RUN: shardwright partition %s --mesh data=2,model=3 --shard "params*=_,_" --shard "params['w2']=data+model,_" --shard result0=_,_ --emit=plain | FileCheck %s --check-prefix=LATER
// LATER: @main(%arg0: tensor<6x6xf32>, %arg1: tensor<1x6xf32>, %arg2: tensor<4x6xf32>) -> (tensor<4x6xf32>

// ? leaves a dimension to propagation.
// RUN: shardwright partition %s --mesh data=2,model=3 --shard result0=data,_ --shard "x=?,_" --emit=plain | FileCheck %s --check-prefix=OPEN
// OPEN: %arg2: tensor<2x6xf32>) -> (tensor<2x6xf32>

// RUN: not shardwright partition %s --mesh data=2,model=3 --shard "params['w3']=_,_" 2>&1 | FileCheck %s --check-prefix=UNMATCHED
// UNMATCHED: annotate.mlir:{{.*}} matches no argument or result; did you mean params[
// RUN: not shardwright partition %s --mesh data=2,model=3 --shard arg3=_,_ 2>&1 | FileCheck %s --check-prefix=RANGE
// RANGE: N must be below 3 for an argument and 1 for a result
// RUN: not shardwright partition %s --mesh data=2,model=3 --shard x=data 2>&1 | FileCheck %s --check-prefix=RANK
// RANK: arg2 (x) is a tensor<4x6xf32> of rank 2
// RUN: not shardwright partition %s --mesh data=2,model=3 --shard x=modle,_ 2>&1 | FileCheck %s --check-prefix=AXIS
// AXIS: there is no axis "modle"
// RUN: not shardwright partition %s --mesh data=2,model=3 --shard x=data,data 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: axis "data" is used twice
// RUN: not shardwright partition %s --shard x=data,_ 2>&1 | FileCheck %s --check-prefix=NO-MESH
// NO-MESH: the program has no mesh; give one with --mesh
// RUN: not shardwright partition %s --mesh data=0 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: mesh axis "data" has size 0

func.func @main(%w1: tensor<6x6xf32> loc("params['w1']"), %w2: tensor<6x6xf32> loc("params['w2']"), %x: tensor<4x6xf32> loc("x"))
    -> (tensor<4x6xf32> {jax.result_info = "result"}) {
  %0 = stablehlo.dot_general %x, %w1, contracting_dims = [1] x [0] : (tensor<4x6xf32>, tensor<6x6xf32>) -> tensor<4x6xf32>
  %1 = stablehlo.dot_general %0, %w2, contracting_dims = [1] x [0] : (tensor<4x6xf32>, tensor<6x6xf32>) -> tensor<4x6xf32>
  return %1 : tensor<4x6xf32>
}
