// Every command takes every form, from a file or a pipe.
// RUN: sdy-opt %s --emit-bytecode -o %t.bc
// RUN: sdy-opt %t.bc --emit-portable --target=1.0.0 | shardwright partition - --emit-portable -o %t.local
// RUN: sdy-opt %t.local | FileCheck %s --check-prefix=LOCAL
// RUN: shardwright check %t.bc --local %t.local
// RUN: shardwright run %t.local
// RUN: shardwright explain %t.bc | FileCheck %s --check-prefix=EXPLAIN
// LOCAL: @main(%arg0: tensor<2xf32>
// LOCAL: stablehlo.all_reduce
// EXPLAIN: commands.mlir:[[@LINE+40]]

// An export goes back into its container, with its sizes or with other shardings.
// RUN: shardwright partition %S/../../../docs/examples/batch.jaxexport --dim b=2 --emit=xla -o %t.jaxexport
// RUN: sdy-opt %t.jaxexport | FileCheck %s --check-prefix=EXPORT
// RUN: shardwright check %t.jaxexport
// RUN: shardwright partition %S/../../../docs/examples/batch.jaxexport --dim b=2 --mesh d=4 --shard arg0=d,_ --shard arg1=_,_ --emit=xla --emit-jaxexport \
// RUN:   | sdy-opt | FileCheck %s --check-prefix=EXPORT
// RUN: shardwright check %S/stored/collectives.0.5.2-sdy.jaxexport
// EXPORT: @main(%arg0: tensor<4x8xf32>
// EXPORT: sdy.manual_computation

// RUN: not shardwright partition %S/../../../docs/examples/batch.jaxexport 2>&1 | FileCheck %s --check-prefix=OPEN
// OPEN: batch.jaxexport: error: the export has symbolic dimensions without a size: b; add --dim b=SIZE
// RUN: not shardwright run %S/../../../docs/examples/batch.jaxexport --dim b=0 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: batch.jaxexport: error: stablehlo.custom_call: the program rules out these sizes: {{.*}}'b' = 0 from specification '2*b'
// RUN: not shardwright check %S/../../../docs/examples/batch.jaxexport --dim b=1,n=2 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: the export has no symbolic dimension "n"; it has b
// RUN: not shardwright explain %s --dim b=1 2>&1 | FileCheck %s --check-prefix=STATIC
// STATIC: b is given a size, but this is no JAX export with symbolic dimensions

// RUN: not shardwright partition %s --emit=xla -o %t.new.jaxexport 2>&1 | FileCheck %s --check-prefix=TEXT
// TEXT: only an input that is a JAX export can be written as one
// RUN: not shardwright partition %t.jaxexport -o %t.new.jaxexport 2>&1 | FileCheck %s --check-prefix=TILES
// TILES: add --emit=xla
// RUN: not sdy-opt %s --emit-portable 2>&1 | FileCheck %s --check-prefix=TARGET
// TARGET: add --target=VERSION
// RUN: not sdy-opt %s --emit-portable --target=9.0.0 2>&1 | FileCheck %s --check-prefix=NEWER
// NEWER: the known versions of StableHLO are 0.9.0 to
// RUN: not sdy-opt %s --emit-portable --emit-bytecode 2>&1 | FileCheck %s --check-prefix=BOTH
// BOTH: give only one of
// RUN: not sdy-opt %s --emit-bytecode --split-input-file 2>&1 | FileCheck %s --check-prefix=SPLIT
// SPLIT: a binary file holds one module

sdy.mesh @mesh = <["x"=2]>

func.func @main(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<f32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %square = stablehlo.multiply %x, %x : tensor<4xf32>
  %root = stablehlo.tanh %square : tensor<4xf32>
  %sum = stablehlo.reduce(%root init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  return %sum : tensor<f32>
}
