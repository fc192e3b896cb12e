// XLA adds up the starts of two dynamic_slices in a row, before it clamps them. Only the plain form does without the barrier.
// RUN: shardwright partition %s | FileCheck %s
// RUN: shardwright check %s
// RUN: shardwright partition %s --emit=xla | FileCheck %s --check-prefix=XLA --implicit-check-not=xla_only
// RUN: shardwright partition %s --emit=plain | FileCheck %s --check-prefix=PLAIN --implicit-check-not=optimization_barrier
// oracle: arg1 = 100

sdy.mesh @mesh = <["x"=2]>

// CHECK: %[[SLICE:.*]] = stablehlo.dynamic_slice %arg0, %arg1
// CHECK: %[[KEPT:.*]] = stablehlo.optimization_barrier {sdy.xla_only} %[[SLICE]]
// CHECK: stablehlo.dynamic_slice %[[KEPT]], {{.*}} sizes = [6]
// XLA-COUNT-2: stablehlo.optimization_barrier
// PLAIN: stablehlo.optimization_barrier %arg2
func.func @main(%x: tensor<13xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}, %i: tensor<i64>, %y: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) -> (tensor<12xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %0 = stablehlo.dynamic_slice %x, %i, sizes = [12] : (tensor<13xf32>, tensor<i64>) -> tensor<12xf32>
  %1 = stablehlo.optimization_barrier %y : tensor<4xf32>
  return %0, %1 : tensor<12xf32>, tensor<4xf32>
}
