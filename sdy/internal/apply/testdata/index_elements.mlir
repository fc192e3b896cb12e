// No collective moves elements of type index, so they stay whole, and may not be annotated otherwise.
// RUN: sdy-opt --sdy-partition --split-input-file --verify-diagnostics %s | FileCheck %s

sdy.mesh @mesh = <["x"=4]>

// CHECK: stablehlo.all_gather{{.*}}-> tensor<8xi64>
// CHECK: arith.index_cast {{.*}} to tensor<8xindex>
// CHECK: stablehlo.dynamic_slice {{.*}} -> tensor<2xi64>
func.func @main(%a: tensor<8xi64> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<8xi64> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = arith.index_cast %a : tensor<8xi64> to tensor<8xindex>
  %1 = arith.index_cast %0 : tensor<8xindex> to tensor<8xi64>
  return %1 : tensor<8xi64>
}

// -----

sdy.mesh @mesh = <["x"=4]>

// expected-error @+1 {{StableHLO cannot move elements of type index}}
func.func @main(%a: tensor<8xindex> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<8xindex> {
  return %a : tensor<8xindex>
}
