// XLA skips the padding of a reduce_window, so a halo may not spell it out where the initial value counts.
// RUN: shardwright partition %s | FileCheck %s
// RUN: shardwright check %s
// oracle: arg1 = 100

sdy.mesh @mesh = <["x"=4]>

// CHECK-NOT: stablehlo.collective_permute
// CHECK: stablehlo.all_gather
// CHECK: stablehlo.reduce_window{{.*}}padding = dense<{{\[\[}}0, 1]]>
func.func @main(%a: tensor<32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %start: tensor<i32>) -> (tensor<32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = "stablehlo.reduce_window"(%a, %start) <{window_dimensions = array<i64: 2>, padding = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<32xi32>, tensor<i32>) -> tensor<32xi32>
  return %0 : tensor<32xi32>
}
