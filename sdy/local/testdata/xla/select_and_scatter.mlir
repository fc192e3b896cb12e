// With padding at the end of a row XLA breaks ties in another order. If only the last shard had that padding,
// it and its neighbour would pick different elements of the window that they share.
// RUN: shardwright partition %s | FileCheck %s --implicit-check-not=select_and_scatter --implicit-check-not=all_gather
// RUN: shardwright check %s
// oracle: arg0 in 0..1

sdy.mesh @mesh = <["x"=2]>

// CHECK: stablehlo.select_and_scatter{{.*}}padding = dense<{{\[\[}}0, 1], [0, 1]]>
func.func @main(%a: tensor<64x32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, %g: tensor<32x16xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) -> (tensor<64x32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = "stablehlo.select_and_scatter"(%a, %g, %zero) <{window_dimensions = array<i64: 3, 3>, window_strides = array<i64: 2, 2>, padding = dense<[[0, 1], [0, 1]]> : tensor<2x2xi64>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.compare GE, %p, %q : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %r : tensor<i1>
  }, {
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<64x32xi32>, tensor<32x16xi32>, tensor<i32>) -> tensor<64x32xi32>
  return %0 : tensor<64x32xi32>
}
