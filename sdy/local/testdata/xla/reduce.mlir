// XLA drops the initial value of a reduce that has a single element to reduce, as each tile has here.
// RUN: shardwright partition %s | FileCheck %s
// RUN: shardwright check %s
// oracle: arg1 = 100

sdy.mesh @mesh = <["x"=4]>

// CHECK: %[[ZERO:.*]] = stablehlo.constant dense<0> : tensor<i32>
// CHECK: %[[PART:.*]] = stablehlo.reduce(%arg0 init: %[[ZERO]])
// CHECK: stablehlo.select {{.*}}, %arg1,
// CHECK: stablehlo.add %[[PART]],
func.func @main(%x: tensor<4x3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %start: tensor<i32>) -> (tensor<3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %0 = stablehlo.reduce(%x init: %start) applies stablehlo.add across dimensions = [0] : (tensor<4x3xi32>, tensor<i32>) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}
