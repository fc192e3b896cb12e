// Ops that speak of position learn where their tile lies.
// RUN: sdy-opt %s --sdy-convert-global-to-local -o %t
// RUN: FileCheck %s < %t
// RUN: shardwright check %s --local %t --func slice_that_drifts
// RUN: shardwright check %s --local %t --func pad_both_ends
// RUN: shardwright check %s --local %t --func dynamic_slice_across_shards
// RUN: shardwright check %s --local %t --func update_across_shards
// RUN: shardwright check %s --local %t --func update_of_everything
// RUN: shardwright check %s --local %t --func iota
// RUN: shardwright check %s --local %t --func random_bits
// RUN: shardwright check %s --local %t --func dilated_window

sdy.mesh @mesh = <["x"=2, "y"=2]>

// CHECK-LABEL: @slice_that_drifts
// CHECK: stablehlo.dynamic_slice {{.*}} sizes = [3]
// CHECK: stablehlo.slice %{{.*}} [0:3:2]
func.func @slice_that_drifts(%x: tensor<12xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = stablehlo.slice %x [3:10:2] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<12xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// CHECK-LABEL: @pad_both_ends
// CHECK: stablehlo.pad {{.*}} low = [3], high = [3]
// CHECK: stablehlo.dynamic_slice {{.*}} sizes = [7]
func.func @pad_both_ends(%x: tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<14xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %fill = stablehlo.constant dense<-1> : tensor<i32>
  %0 = stablehlo.pad %x, %fill, low = [3], high = [3], interior = [0] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<8xi32>, tensor<i32>) -> tensor<14xi32>
  return %0 : tensor<14xi32>
}

// CHECK-LABEL: @dynamic_slice_across_shards
func.func @dynamic_slice_across_shards(%x: tensor<8x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %i: tensor<i32>) -> (tensor<3x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"y"}]>}) {
  %0 = stablehlo.dynamic_slice %x, %i, %i, sizes = [3, 4] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {"y"}]>]>} : (tensor<8x4xf32>, tensor<i32>, tensor<i32>) -> tensor<3x4xf32>
  %1 = sdy.all_reduce {"x"} %0 out_sharding=<@mesh, [{}, {"y"}]> : tensor<3x4xf32>
  return %1 : tensor<3x4xf32>
}

// The tile itself is never copied.
// CHECK-LABEL: @update_across_shards
// CHECK: stablehlo.dynamic_update_slice %arg0, {{.*}} (tensor<4xf32>, tensor<3xf32>, tensor<i64>)
func.func @update_across_shards(%x: tensor<16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y", "x"}]>}, %new: tensor<3xf32>, %i: tensor<ui8>) -> (tensor<16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y", "x"}]>}) {
  %0 = stablehlo.dynamic_update_slice %x, %new, %i {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"y", "x"}]>]>} : (tensor<16xf32>, tensor<3xf32>, tensor<ui8>) -> tensor<16xf32>
  return %0 : tensor<16xf32>
}

// CHECK-LABEL: @update_of_everything
func.func @update_of_everything(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %new: tensor<4xf32>, %i: tensor<i32>) -> (tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = stablehlo.dynamic_update_slice %x, %new, %i {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<4xf32>, tensor<4xf32>, tensor<i32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// bf16 cannot hold the offset 257, so the count is in integers.
// CHECK-LABEL: @iota
// CHECK: stablehlo.iota dim = 0 : tensor<257xi64>
// CHECK: stablehlo.constant dense<514> : tensor<i32>
func.func @iota() -> (tensor<514xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, tensor<i32>) {
  %0 = stablehlo.iota dim = 0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : tensor<514xbf16>
  %1 = stablehlo.get_dimension_size %0, dim = 0 : (tensor<514xbf16>) -> tensor<i32>
  return %0, %1 : tensor<514xbf16>, tensor<i32>
}

// CHECK-LABEL: @random_bits
// CHECK: stablehlo.rng_bit_generator {{.*}} tensor<8xui32>)
// CHECK: stablehlo.dynamic_slice {{.*}} -> tensor<4xui32>
func.func @random_bits(%state: tensor<2xui64>) -> (tensor<8xui32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %next, %bits = stablehlo.rng_bit_generator %state, algorithm = THREE_FRY {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}]>, <@mesh, [{"x"}]>]>}
    : (tensor<2xui64>) -> (tensor<2xui64>, tensor<8xui32>)
  return %bits : tensor<8xui32>
}

// CHECK-LABEL: @dilated_window
// CHECK: (tensor<4xi32>, tensor<i32>) -> tensor<1xi32>
func.func @dilated_window(%x: tensor<16xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", "y"}]>}) -> (tensor<4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", "y"}]>}) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = "stablehlo.reduce_window"(%x, %zero) <{window_dimensions = array<i64: 2>, window_dilations = array<i64: 3>, window_strides = array<i64: 4>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x", "y"}]>]>} : (tensor<16xi32>, tensor<i32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}
