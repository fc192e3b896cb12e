// RUN: sdy-opt --sdy-prepare %s -o %t
// RUN: filecheck %s < %t
// RUN: sdy-opt --sdy-prepare %t | diff - %t
// RUN: shardwright check %s --func bincount
// RUN: shardwright check %s --func sum
// RUN: shardwright check %s --func needed_flat
// RUN: shardwright check %s --func written

sdy.mesh @mesh = <["x"=2, "y"=2]>

// jnp.bincount(x.astype(int).ravel(), length=5)
// CHECK-LABEL: func @bincount
// CHECK-NOT: reshape
// CHECK: index_vector_dim = 2
// CHECK: (tensor<5xi32>, tensor<16x8x1xi32>, tensor<16x8xi32>) -> tensor<5xi32>
func.func @bincount(%arg0: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> tensor<5xi32> {
  %0 = stablehlo.convert %arg0 : (tensor<16x8xf32>) -> tensor<16x8xi32>
  %1 = stablehlo.reshape %0 : (tensor<16x8xi32>) -> tensor<128xi32>
  %c = stablehlo.constant dense<0> : tensor<i32>
  %2 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<5xi32>
  %c_0 = stablehlo.constant dense<0> : tensor<i32>
  %3 = stablehlo.convert %c_0 : tensor<i32>
  %4 = stablehlo.broadcast_in_dim %3, dims = [] : (tensor<i32>) -> tensor<128xi32>
  %5 = stablehlo.maximum %4, %1 : tensor<128xi32>
  %c_1 = stablehlo.constant dense<0> : tensor<i32>
  %6 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<128xi32>
  %7 = stablehlo.compare LT, %5, %6, SIGNED : (tensor<128xi32>, tensor<128xi32>) -> tensor<128xi1>
  %c_2 = stablehlo.constant dense<5> : tensor<i32>
  %8 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<128xi32>
  %9 = stablehlo.add %5, %8 : tensor<128xi32>
  %10 = stablehlo.select %7, %9, %5 : tensor<128xi1>, tensor<128xi32>
  %11 = stablehlo.broadcast_in_dim %10, dims = [0] : (tensor<128xi32>) -> tensor<128x1xi32>
  %c_3 = stablehlo.constant dense<1> : tensor<i32>
  %12 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<i32>) -> tensor<128xi32>
  %13 = "stablehlo.scatter"(%2, %11, %12) <{indices_are_sorted = false, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>, unique_indices = false}> ({
  ^bb0(%arg1: tensor<i32>, %arg2: tensor<i32>):
    %14 = stablehlo.add %arg1, %arg2 : tensor<i32>
    stablehlo.return %14 : tensor<i32>
  }) : (tensor<5xi32>, tensor<128x1xi32>, tensor<128xi32>) -> tensor<5xi32>
  return %13 : tensor<5xi32>
}

// jnp.abs(x.ravel()).sum()
// CHECK-LABEL: func @sum
// CHECK: stablehlo.abs %arg0
// CHECK-NEXT: across dimensions = [0, 1]
func.func @sum(%x: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<f32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reshape %x : (tensor<16x8xf32>) -> tensor<128xf32>
  %1 = stablehlo.abs %0 : tensor<128xf32>
  %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<128xf32>, tensor<f32>) -> tensor<f32>
  return %2 : tensor<f32>
}

// The raveled value is needed anyway.
// CHECK-LABEL: func @needed_flat
// CHECK: across dimensions = [0] :
func.func @needed_flat(%x: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<f32>, tensor<128xf32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reshape %x : (tensor<16x8xf32>) -> tensor<128xf32>
  %1 = stablehlo.abs %0 : tensor<128xf32>
  %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<128xf32>, tensor<f32>) -> tensor<f32>
  return %2, %1 : tensor<f32>, tensor<128xf32>
}

// A sharding is written on the merged dimension.
// CHECK-LABEL: func @written
// CHECK: across dimensions = [0] :
func.func @written(%x: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<f32>) {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.reshape %x : (tensor<16x8xf32>) -> tensor<128xf32>
  %1 = stablehlo.abs %0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : tensor<128xf32>
  %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<128xf32>, tensor<f32>) -> tensor<f32>
  return %2 : tensor<f32>
}
