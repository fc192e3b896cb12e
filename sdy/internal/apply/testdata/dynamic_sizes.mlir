// A dynamic size may lie beside a split one that does not divide.
// RUN: sdy-opt --sdy-partition %s | FileCheck %s
// RUN: echo 'func.func @main(%%a: tensor<3x7xf32>) -> tensor<3x7xf32> { return %%a : tensor<3x7xf32> }' | shardwright run - -o %t
// RUN: shardwright check %s %t/result0.npy

sdy.mesh @mesh = <["x"=4]>

// CHECK: @main(%arg0: tensor<?x2xf32>
// CHECK: stablehlo.all_gather{{.*}}-> tensor<?x8xf32>
func.func @main(%a: tensor<?x7xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) -> (tensor<?x7xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}, tensor<?x7xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %0 = stablehlo.negate %a : tensor<?x7xf32>
  %1 = stablehlo.abs %a : tensor<?x7xf32>
  return %0, %1 : tensor<?x7xf32>, tensor<?x7xf32>
}
