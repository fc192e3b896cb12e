// RUN: sdy-opt --sdy-partition %s | FileCheck %s
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=4, "y"=2]>

!scaled = !quant.uniform<i8:f32:1, {0.5, 0.25, 2.0, 1.0}>

// Elements with a scale for each column travel as their bits.
// CHECK-LABEL: @per_axis
// CHECK: stablehlo.bitcast_convert {{.*}} -> tensor<2x4xi8>
// CHECK: stablehlo.all_gather{{.*}}-> tensor<8x4xi8>
func.func @per_axis(%a: tensor<8x4x!scaled> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<8x4x!scaled> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  return %a : tensor<8x4x!scaled>
}

// The columns of such a tensor stay whole, as its tiles would differ in type.
// CHECK-LABEL: @scaled_columns
// CHECK: stablehlo.uniform_dequantize {{.*}} -> tensor<2x4xf32>
func.func @scaled_columns(%a: tensor<7x4x!scaled> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<7x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) {
  %0 = stablehlo.uniform_dequantize %a : (tensor<7x4x!scaled>) -> tensor<7x4xf32>
  return %0 : tensor<7x4xf32>
}
