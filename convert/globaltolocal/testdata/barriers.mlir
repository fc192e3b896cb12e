// XLA adds up the starts of two dynamic_slices in a row, so one that cuts out a tile stays apart from the program's.
// RUN: sdy-opt --sdy-convert-global-to-local %s | FileCheck %s --implicit-check-not=optimization_barrier

sdy.mesh @mesh = <["x"=2]>

// CHECK-LABEL: @tile_of_slice
// CHECK: %[[SLICE:.*]] = stablehlo.dynamic_slice %arg0, %arg1
// CHECK: %[[KEPT:.*]] = stablehlo.optimization_barrier {sdy.xla_only} %[[SLICE]]
// CHECK: stablehlo.dynamic_slice %[[KEPT]], {{.*}} sizes = [6]
func.func @tile_of_slice(%x: tensor<13xf32>, %i: tensor<i32>) -> (tensor<12xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = stablehlo.dynamic_slice %x, %i, sizes = [12] : (tensor<13xf32>, tensor<i32>) -> tensor<12xf32>
  %1 = sdy.all_slice [{"x"}] %0 out_sharding=<@mesh, [{"x"}]> : tensor<12xf32>
  return %1 : tensor<12xf32>
}

// The shifted index is out of range on one of the devices, whatever its value.
// CHECK-LABEL: @scatter_into_tile
// CHECK: %[[TILE:.*]] = stablehlo.dynamic_slice %arg0
// CHECK: %[[KEPT:.*]] = stablehlo.optimization_barrier {sdy.xla_only} %[[TILE]]
// CHECK: "stablehlo.scatter"(%[[KEPT]],
func.func @scatter_into_tile(%x: tensor<8xf32>, %i: tensor<1xi32>, %u: tensor<f32>) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = sdy.all_slice [{"x"}] %x out_sharding=<@mesh, [{"x"}]> : tensor<8xf32>
  %1 = "stablehlo.scatter"(%0, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0]>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<8xf32>, tensor<1xi32>, tensor<f32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: @as_written
func.func @as_written(%x: tensor<8xf32>, %i: tensor<i32>) -> tensor<2xf32> {
  %0 = stablehlo.dynamic_slice %x, %i, sizes = [4] : (tensor<8xf32>, tensor<i32>) -> tensor<4xf32>
  %1 = stablehlo.dynamic_slice %0, %i, sizes = [2] : (tensor<4xf32>, tensor<i32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
