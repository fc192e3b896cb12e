// Reducing a complete value is a reshard. The bare conversion would sum its copies, so it refuses.
// RUN: sdy-opt --sdy-convert-global-to-local --verify-diagnostics %s
// RUN: sdy-opt --sdy-partition %s | FileCheck %s --implicit-check-not=stablehlo.all_ --implicit-check-not=reduce_scatter
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=4]>

// CHECK: stablehlo.negate
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.negate %a : tensor<8xf32>
  // expected-error @+1 {{the operand is complete, so reducing it along "x" would count it once for each device}}
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@mesh, [{}]> : tensor<8xf32>
  return %1 : tensor<8xf32>
}
