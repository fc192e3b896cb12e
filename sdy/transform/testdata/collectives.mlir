// RUN: sdy-opt %s --canonicalize | FileCheck %s

sdy.mesh @m = <["x"=2, "y"=2]>
sdy.mesh @swapped = <["x"=2, "y"=2], device_ids=[1, 0, 2, 3]>

// CHECK-LABEL: func @null
// CHECK-NEXT: %0 = sdy.all_reduce {"y"} %arg0
// CHECK-NEXT: %1 = sdy.collective_permute %0 out_sharding=<@swapped
// CHECK-NEXT: return %1
func.func @null(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) -> tensor<8x8xf32> {
  %0 = sdy.all_gather [{}, {}] %a out_sharding=<@m, [{"x"}, {}]> : tensor<8x8xf32>
  %1 = sdy.all_reduce {} %0 out_sharding=<@m, [{"x"}, {}]> : tensor<8x8xf32>
  %2 = sdy.collective_permute %1 out_sharding=<@m, [{"x", ?}, {}]> : tensor<8x8xf32>
  %3 = sdy.all_reduce {"y"} %2 out_sharding=<@m, [{"x"}, {}]> : tensor<8x8xf32>
  %4 = sdy.collective_permute %3 out_sharding=<@swapped, [{"x"}, {}]> : tensor<8x8xf32>
  return %4 : tensor<8x8xf32>
}

// The all_reduce would not verify on an operand that is explicitly replicated.
// CHECK-LABEL: func @null_but_needed
// CHECK-NEXT: sdy.all_slice
func.func @null_but_needed(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {}], replicated={"x"}>}) -> tensor<8x8xf32> {
  %0 = sdy.all_slice [{}, {}] %a out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

// CHECK-LABEL: func @undo
// CHECK: %[[WHOLE:.*]] = sdy.all_gather [{"x"}, {}] %arg0
// CHECK: return %arg0, %arg0, %[[WHOLE]]
func.func @undo(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) -> (tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = sdy.sharded_to_unreduced [{"x"}, {}] %a out_sharding=<@m, [{}, {}], unreduced={"x"}> : tensor<8x8xf32>
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  %2 = sdy.all_slice [{"x"}, {}] %1 out_sharding=<@m, [{"x"}, {}]> : tensor<8x8xf32>
  %3 = sdy.replicated_to_unreduced {"y"} %a out_sharding=<@m, [{"x"}, {}], unreduced={"y"}> : tensor<8x8xf32>
  %4 = sdy.all_reduce {"y"} %3 out_sharding=<@m, [{"x"}, {}]> : tensor<8x8xf32>
  return %2, %4, %1 : tensor<8x8xf32>, tensor<8x8xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: func @reduce_scatter
// CHECK-NEXT: %0 = sdy.reduce_scatter max [{"y"}, {}] %arg0 out_sharding=<@m, [{"y"}, {}]>
// CHECK-NEXT: %1 = sdy.all_slice [{"x"}, {}] %0
// CHECK-NEXT: return %1, %1
func.func @reduce_scatter(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {}], unreduced=max{"y"}>}) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
  %0 = sdy.all_reduce max {"y"} %a out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  %1 = sdy.all_slice [{"y", "x"}, {}] %0 out_sharding=<@m, [{"y", "x"}, {}]> : tensor<8x8xf32>
  %2 = sdy.all_slice [{"y", "x"}, {}] %0 out_sharding=<@m, [{"y", "x"}, {}]> : tensor<8x8xf32>
  return %1, %2 : tensor<8x8xf32>, tensor<8x8xf32>
}

// CHECK-LABEL: func @reduced_axis_is_minor
// CHECK-NEXT: sdy.all_reduce
func.func @reduced_axis_is_minor(%a: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = sdy.all_reduce {"y"} %a out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  %1 = sdy.all_slice [{"x", "y"}, {}] %0 out_sharding=<@m, [{"x", "y"}, {}]> : tensor<8x8xf32>
  return %1 : tensor<8x8xf32>
}

// CHECK-LABEL: func @all_to_all
// CHECK-NEXT: %0 = sdy.all_to_all [{"x"}: 0->3, {"y"}: 1->2] %arg0
// CHECK-NEXT: %1 = sdy.all_to_all [{"x"}: 3->1] %0
func.func @all_to_all(%a: tensor<2x2x2x2xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {"y"}, {}, {}]>}) -> tensor<2x2x2x2xf32> {
  %0 = sdy.all_to_all [{"y"}: 1->2] %a out_sharding=<@m, [{"x"}, {}, {"y"}, {}]> : tensor<2x2x2x2xf32>
  %1 = sdy.all_to_all [{"x"}: 0->3] %0 out_sharding=<@m, [{}, {}, {"y"}, {"x"}]> : tensor<2x2x2x2xf32>
  %2 = sdy.all_to_all [{"x"}: 3->1] %1 out_sharding=<@m, [{}, {"x"}, {"y"}, {}]> : tensor<2x2x2x2xf32>
  return %2 : tensor<2x2x2x2xf32>
}
