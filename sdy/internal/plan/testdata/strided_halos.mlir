// The rows are thinned before the columns travel, and the plan's price must count on that.
// RUN: shardwright explain %s --json | FileCheck %s
// RUN: shardwright partition %s | FileCheck %s --check-prefix=LOCAL
// RUN: shardwright check %s
// CHECK: "totals"
// CHECK-NEXT: "bytes": 64,
// LOCAL: collective_permute{{.*}} -> tensor<16x1xf32>
// LOCAL-NOT: collective_permute
sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @main(%a: tensor<62x64xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>})
    -> (tensor<31x62xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) {
  %0 = stablehlo.slice %a [0:62:2, 2:64] : (tensor<62x64xf32>) -> tensor<31x62xf32>
  return %0 : tensor<31x62xf32>
}
