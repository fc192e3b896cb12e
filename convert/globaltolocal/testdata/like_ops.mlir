// Like ops share a verdict and a lowering, but keep their own operands, channels and locations.
// RUN: sdy-opt %s --sdy-convert-global-to-local -o %t
// RUN: shardwright check %s --local %t --func gathers
// RUN: shardwright check %s --local %t --func reductions
// RUN: sdy-opt %s --sdy-convert-global-to-local --mlir-print-debuginfo | FileCheck %s

sdy.mesh @mesh = <["x"=2]>

// CHECK-LABEL: @gathers
// CHECK: "stablehlo.all_gather"(%arg0){{.*}}handle = 1,{{.*}} loc([[FIRST:#loc[0-9]*]])
// CHECK: "stablehlo.all_gather"(%arg1){{.*}}handle = 2,{{.*}} loc([[SECOND:#loc[0-9]*]])
func.func @gathers(%x: tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %y: tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<4xi32>, tensor<4xi32>) {
  %0 = sdy.all_gather [{"x"}] %x out_sharding=<@mesh, [{}]> : tensor<4xi32> loc("first")
  %1 = sdy.all_gather [{"x"}] %y out_sharding=<@mesh, [{}]> : tensor<4xi32> loc("second")
  return %0, %1 : tensor<4xi32>, tensor<4xi32>
}

// Only the bodies of the reduces tell how each all_reduce combines.
// CHECK-LABEL: @reductions
// CHECK: "stablehlo.all_reduce"{{.*}}handle = 3,
// CHECK: stablehlo.add
// CHECK: "stablehlo.all_reduce"{{.*}}handle = 4,
// CHECK: stablehlo.maximum
// CHECK: "stablehlo.all_reduce"{{.*}}handle = 5,
// CHECK-NEXT: ^bb0({{.*}} loc("third")):
// CHECK-NEXT: stablehlo.add
func.func @reductions(%x: tensor<4xui32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %y: tensor<4xui32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<ui32>, tensor<ui32>, tensor<ui32>) {
  %zero = stablehlo.constant dense<0> : tensor<ui32>
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4xui32>, tensor<ui32>) -> tensor<ui32>
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@mesh, []> : tensor<ui32>
  %2 = stablehlo.reduce(%x init: %zero) applies stablehlo.maximum across dimensions = [0] : (tensor<4xui32>, tensor<ui32>) -> tensor<ui32>
  %3 = sdy.all_reduce {"x"} %2 out_sharding=<@mesh, []> : tensor<ui32>
  %4 = stablehlo.reduce(%y init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4xui32>, tensor<ui32>) -> tensor<ui32>
  %5 = sdy.all_reduce {"x"} %4 out_sharding=<@mesh, []> : tensor<ui32> loc("third")
  return %1, %3, %5 : tensor<ui32>, tensor<ui32>, tensor<ui32>
}

// CHECK-DAG: [[FIRST]] = loc("first")
// CHECK-DAG: [[SECOND]] = loc("second")
