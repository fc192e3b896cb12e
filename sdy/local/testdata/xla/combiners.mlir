// XLA's collectives cannot apply xor, nor the bitwise combiners of integers.
// RUN: shardwright partition %s | FileCheck %s --implicit-check-not=all_reduce
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=4]>

// CHECK: stablehlo.all_gather
// CHECK: stablehlo.reduce{{.*}}applies stablehlo.xor{{.*}}(tensor<4x3xi32>, tensor<i32>)
func.func @main(%x: tensor<64x3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.xor across dimensions = [0] : (tensor<64x3xi32>, tensor<i32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}
