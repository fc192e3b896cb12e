// XLA loses some updates where index vectors are empty, so they keep a component once the iota is a batching dimension.
// RUN: sdy-opt %s --sdy-partition | FileCheck %s --implicit-check-not=stablehlo.all_
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=2]>

// CHECK: stablehlo.scatter
// CHECK-SAME: input_batching_dims = [0]
// CHECK-SAME: scatter_dims_to_operand_dims = [2]
func.func @main(%x: tensor<8x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %u: tensor<8x3x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}, {}]>}) -> (tensor<8x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %rows = stablehlo.iota dim = 0 : tensor<8x3x1xi32>
  %0 = "stablehlo.scatter"(%x, %rows, %u) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [2], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 2>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<8x4xi32>, tensor<8x3x1xi32>, tensor<8x3x4xi32>) -> tensor<8x4xi32>
  return %0 : tensor<8x4xi32>
}
