// Each step is a pass, and leaves a program that the next one reads.
// RUN: sdy-opt %s --sdy-propagation-pipeline --sdy-insert-explicit-reshards -o %t.1 && FileCheck %s --check-prefix=RESHARDS < %t.1
// RUN: sdy-opt %t.1 --sdy-resolve-permutation-factors -o %t.2 && FileCheck %s --check-prefix=HALOS < %t.2
// RUN: sdy-opt %t.2 --sdy-reshard-to-collectives -o %t.3 && FileCheck %s --check-prefix=COLLECTIVES < %t.3
// RUN: sdy-opt %t.3 --sdy-pad-for-divisibility -o %t.4 && FileCheck %s --check-prefix=PADDED < %t.4
// RUN: sdy-opt %t.4 --sdy-convert-global-to-local | shardwright check %s --local -
// RUN: not sdy-opt %t.1 --sdy-pad-for-divisibility 2>&1 | FileCheck %s --check-prefix=EARLY

// RESHARDS: stablehlo.slice
// RESHARDS: stablehlo.reduce{{.*}}unreduced=max{"x"}
// RESHARDS: sdy.reshard
// HALOS: sdy.manual_computation
// HALOS: stablehlo.collective_permute
// COLLECTIVES: sdy.all_reduce max {"x"}
// PADDED: stablehlo.reduce{{.*}}(tensor<32x2xf32>, tensor<f32>)
// EARLY: error: stablehlo.slice: a size does not divide{{.*}}run --sdy-resolve-permutation-factors

sdy.mesh @mesh = <["x"=4]>
func.func @main(%a: tensor<32x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> tensor<2xf32> {
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %0 = stablehlo.slice %a [1:32, 0:2] : (tensor<32x2xf32>) -> tensor<31x2xf32>
  %1 = stablehlo.reduce(%0 init: %lowest) applies stablehlo.maximum across dimensions = [0] : (tensor<31x2xf32>, tensor<f32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
