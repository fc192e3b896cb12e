// RUN: sdy-opt %s --sdy-partition | FileCheck %s
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=2]>
func.func @main(%v: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<8xf32> {
  // CHECK: stablehlo.negate %arg0 : tensor<4xf32>
  %0 = stablehlo.negate %v : tensor<8xf32>
  return %0 : tensor<8xf32>
}
