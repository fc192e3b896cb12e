// Once halos have taken the place of the other padding, XLA would read beyond the input for the negative one.
// RUN: shardwright partition %s | FileCheck %s
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=2]>

// CHECK: stablehlo.collective_permute
// CHECK: %[[CUT:.*]] = stablehlo.slice %{{.*}} [0:2, 0:10, 1:8, 0:4]
// CHECK: stablehlo.convolution(%[[CUT]], {{.*}} pad = {{\[\[}}0, 0], [0, 1]]
func.func @main(%a: tensor<2x16x8x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}, {}, {}]>}, %k: tensor<3x2x4x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {}, {}]>}) -> (tensor<2x16x4x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}, {}, {}]>}) {
  %0 = stablehlo.convolution(%a, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [1, 2], pad = [[1, 1], [-1, 1]]}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x16x8x4xf32>, tensor<3x2x4x4xf32>) -> tensor<2x16x4x4xf32>
  return %0 : tensor<2x16x4x4xf32>
}
