// On a large mesh, nothing lists the devices.
// RUN: sdy-opt %s --sdy-convert-global-to-local -o %t
// RUN: FileCheck %s < %t
// RUN: shardwright check %s --local %t --func main
// RUN: sdy-opt %s --sdy-convert-global-to-local='enable-rgv3=true replica-count=6 partition-count=8' -o %t.axes
// RUN: FileCheck %s --check-prefix=AXES < %t.axes
// RUN: shardwright check %s --local %t.axes

sdy.mesh @mesh = <["x"=6, "y"=8]>

// CHECK-LABEL: @main
// CHECK: stablehlo.remainder
// CHECK-NOT: tensor<48xi64>
// XLA counts sub-axes from the other end, so their groups are listed.
// AXES: replica_groups = dense<{{\[\[}}0, 8, 16], [1, 9, 17],
func.func @main(%x: tensor<24xi32>) -> (tensor<24xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>}) {
  %0 = sdy.all_slice [{"y", "x":(2)3}] %x out_sharding=<@mesh, [{"y", "x":(2)3}]> : tensor<24xi32>
  %1 = sdy.all_gather [{"x":(2)3}] %0 out_sharding=<@mesh, [{"y"}]> : tensor<24xi32>
  return %1 : tensor<24xi32>
}
