// A permutation over free axes stays within each position of the manual ones.
// RUN: sdy-opt --sdy-partition %s | FileCheck %s --implicit-check-not=stablehlo.all_
// RUN: shardwright check %s

sdy.mesh @mesh = <["a"=2, "m"=2, "b"=2]>

// CHECK: stablehlo.collective_permute
// CHECK-SAME: [0, 0], [1, 4], [2, 2], [3, 6], [4, 1], [5, 5], [6, 3], [7, 7]
func.func @main(%x: tensor<4x8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"m"}, {"a"}]>}) -> (tensor<4x8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"m"}, {"b"}]>}) {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"m"}, {"a"}]>] out_shardings=[<@mesh, [{"m"}, {"b"}]>] manual_axes={"m"} (%own: tensor<2x8xi32>) {
    %1 = sdy.reshard %own <@mesh, [{}, {"b"}]> : tensor<2x8xi32>
    sdy.return %1 : tensor<2x8xi32>
  } : (tensor<4x8xi32>) -> tensor<4x8xi32>
  return %0 : tensor<4x8xi32>
}
