// The sum is scattered on "x", which is major to the free "y". Slicing first leaves a quarter to reduce.
// RUN: shardwright partition %s | FileCheck %s
// RUN: shardwright check %s
sdy.mesh @mesh = <["x"=4, "y"=4]>

// CHECK-LABEL: @main
// CHECK: stablehlo.reduce_scatter
// CHECK: (tensor<8x3xf32>) -> tensor<2x3xf32>
// CHECK-NEXT: stablehlo.collective_permute
func.func @main(%a: tensor<32x3xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}], unreduced={"x"}>})
    -> (tensor<32x3xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", "y"}, {}]>}) {
  return %a : tensor<32x3xf32>
}

// CHECK-LABEL: @uneven
func.func @uneven(%a: tensor<27x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %b: tensor<8x3xf32>)
    -> (tensor<27x3xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", "y"}, {}]>}) {
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [1] x [0] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {}], unreduced={"x"}>]>} : (tensor<27x8xf32>, tensor<8x3xf32>) -> tensor<27x3xf32>
  return %0 : tensor<27x3xf32>
}
