// Each function lists every collective that its plan needs.
// RUN: sdy-opt --sdy-partition %s | FileCheck %s --implicit-check-not=stablehlo.all_ --implicit-check-not=stablehlo.collective_ --implicit-check-not=stablehlo.reduce_scatter
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=4, "y"=2]>

// An update at constant starts travels to the shards that it lands in.
// CHECK-LABEL: @update
// CHECK: stablehlo.collective_permute
func.func @update(%a: tensor<64x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %u: tensor<60x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<64x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) {
  %row = stablehlo.constant dense<2> : tensor<i32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = stablehlo.dynamic_update_slice %a, %u, %row, %zero : (tensor<64x8xf32>, tensor<60x8xf32>, tensor<i32>, tensor<i32>) -> tensor<64x8xf32>
  return %0 : tensor<64x8xf32>
}

// The starts are clamped to 3 and 0, and no size divides.
// CHECK-LABEL: @update_clamped
// CHECK: stablehlo.collective_permute
func.func @update_clamped(%a: tensor<62x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %u: tensor<59x5xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<62x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %row = stablehlo.constant dense<100> : tensor<i32>
  %column = stablehlo.constant dense<-1> : tensor<i32>
  %0 = stablehlo.dynamic_update_slice %a, %u, %row, %column : (tensor<62x8xf32>, tensor<59x5xf32>, tensor<i32>, tensor<i32>) -> tensor<62x8xf32>
  return %0 : tensor<62x8xf32>
}

// The slices of a stencil share one exchange in each direction.
// CHECK-LABEL: @stencil
// CHECK-COUNT-2: stablehlo.collective_permute
func.func @stencil(%a: tensor<64xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %border: tensor<f32>) -> (tensor<64xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %p = stablehlo.pad %a, %border, low = [2], high = [2], interior = [0] : (tensor<64xf32>, tensor<f32>) -> tensor<68xf32>
  %0 = stablehlo.slice %p [0:64] : (tensor<68xf32>) -> tensor<64xf32>
  %1 = stablehlo.slice %p [1:65] : (tensor<68xf32>) -> tensor<64xf32>
  %2 = stablehlo.slice %p [3:67] : (tensor<68xf32>) -> tensor<64xf32>
  %3 = stablehlo.slice %p [4:68] : (tensor<68xf32>) -> tensor<64xf32>
  %4 = stablehlo.subtract %0, %1 : tensor<64xf32>
  %5 = stablehlo.multiply %2, %3 : tensor<64xf32>
  %6 = stablehlo.add %4, %5 : tensor<64xf32>
  return %6 : tensor<64xf32>
}

// CHECK-LABEL: @unpadded_stencil
// CHECK: stablehlo.collective_permute
func.func @unpadded_stencil(%a: tensor<63x6xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<61x5xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  %0 = stablehlo.slice %a [0:61, 1:6] : (tensor<63x6xi32>) -> tensor<61x5xi32>
  %1 = stablehlo.slice %a [1:62, 0:5] : (tensor<63x6xi32>) -> tensor<61x5xi32>
  %2 = stablehlo.slice %a [2:63, 1:6] : (tensor<63x6xi32>) -> tensor<61x5xi32>
  %3 = stablehlo.subtract %0, %1 : tensor<61x5xi32>
  %4 = stablehlo.multiply %3, %2 : tensor<61x5xi32>
  return %4 : tensor<61x5xi32>
}
