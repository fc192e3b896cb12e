// RUN: sdy-opt --sdy-prepare %s -o %t
// RUN: filecheck %s < %t
// RUN: sdy-opt --sdy-prepare %t | diff - %t
// RUN: shardwright check %s --func interior
// RUN: shardwright check %s --func strided
// RUN: shardwright check %s --func out_of_range
// RUN: shardwright check %s --func sparse
// RUN: shardwright check %s --func repeated
// RUN: shardwright check %s --func computed_start

sdy.mesh @mesh = <["x"=2, "y"=2]>

// x.at[1:-1, 1:-1].set(y)
// CHECK-LABEL: func @interior
// CHECK-COUNT-2: stablehlo.constant dense<1> : tensor<i32>
// CHECK-NEXT: stablehlo.dynamic_update_slice %arg0, %arg1
// CHECK-NEXT: return
func.func @interior(%arg0: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %arg1: tensor<14x6xf32>) -> tensor<16x8xf32> {
  %c = stablehlo.constant dense<1> : tensor<i32>
  %0 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<1xi32>
  %c_0 = stablehlo.constant dense<1> : tensor<i32>
  %1 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<1xi32>
  %2 = stablehlo.concatenate %0, %1, dim = 0 : (tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %3 = "stablehlo.scatter"(%arg0, %2, %arg1) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1]>, unique_indices = true}> ({
  ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
    stablehlo.return %arg3 : tensor<f32>
  }) : (tensor<16x8xf32>, tensor<2xi32>, tensor<14x6xf32>) -> tensor<16x8xf32>
  return %3 : tensor<16x8xf32>
}

// x.at[1::2, ::2].add(y)
// CHECK-LABEL: func @strided
// CHECK: %[[PAD:.*]] = stablehlo.pad %arg1, %{{.*}}, low = [1, 0], high = [0, 1], interior = [1, 1]
// CHECK-NEXT: %[[NEW:.*]] = stablehlo.add %arg0, %[[PAD]]
// CHECK: stablehlo.select %{{.*}}, %[[NEW]], %arg0
// CHECK-NEXT: return
func.func @strided(%arg0: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %arg1: tensor<8x4xf32>) -> tensor<16x8xf32> {
  %0 = stablehlo.iota dim = 0 : tensor<8xi32>
  %c = stablehlo.constant dense<2> : tensor<i32>
  %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<8xi32>
  %2 = stablehlo.multiply %1, %0 : tensor<8xi32>
  %c_0 = stablehlo.constant dense<1> : tensor<i32>
  %3 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<8xi32>
  %4 = stablehlo.add %3, %2 : tensor<8xi32>
  %5 = stablehlo.iota dim = 0 : tensor<4xi32>
  %c_1 = stablehlo.constant dense<2> : tensor<i32>
  %6 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<4xi32>
  %7 = stablehlo.multiply %6, %5 : tensor<4xi32>
  %c_2 = stablehlo.constant dense<0> : tensor<i32>
  %8 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<4xi32>
  %9 = stablehlo.add %8, %7 : tensor<4xi32>
  %10 = stablehlo.broadcast_in_dim %4, dims = [0] : (tensor<8xi32>) -> tensor<8x4x1xi32>
  %11 = stablehlo.broadcast_in_dim %9, dims = [1] : (tensor<4xi32>) -> tensor<8x4x1xi32>
  %12 = stablehlo.concatenate %10, %11, dim = 2 : (tensor<8x4x1xi32>, tensor<8x4x1xi32>) -> tensor<8x4x2xi32>
  %13 = "stablehlo.scatter"(%arg0, %12, %arg1) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1], index_vector_dim = 2>, unique_indices = true}> ({
  ^bb0(%arg2: tensor<f32>, %arg3: tensor<f32>):
    %14 = stablehlo.add %arg2, %arg3 : tensor<f32>
    stablehlo.return %14 : tensor<f32>
  }) : (tensor<16x8xf32>, tensor<8x4x2xi32>, tensor<8x4xf32>) -> tensor<16x8xf32>
  return %13 : tensor<16x8xf32>
}

// Updates that fall outside are dropped.
// CHECK-LABEL: func @out_of_range
// CHECK-NEXT: stablehlo.slice %arg1 [0:2]
// CHECK-NEXT: stablehlo.slice %arg0 [6:8]
// CHECK: stablehlo.dynamic_update_slice
func.func @out_of_range(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %u: tensor<4xf32>) -> tensor<8xf32> {
  %i = stablehlo.constant dense<[6, 7, 8, 9]> : tensor<4xi32>
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    %sum = stablehlo.add %old, %new : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<8xf32>, tensor<4xi32>, tensor<4xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// A select would rewrite 1000 elements to update two.
// CHECK-LABEL: func @sparse
// CHECK: stablehlo.scatter
func.func @sparse(%x: tensor<1000xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %u: tensor<2xf32>) -> tensor<1000xf32> {
  %i = stablehlo.constant dense<[0, 999]> : tensor<2xi32>
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    %sum = stablehlo.add %old, %new : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<1000xf32>, tensor<2xi32>, tensor<2xf32>) -> tensor<1000xf32>
  return %0 : tensor<1000xf32>
}

// Both updates go to one element.
// CHECK-LABEL: func @repeated
// CHECK: stablehlo.scatter
func.func @repeated(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %u: tensor<2xf32>) -> tensor<8xf32> {
  %i = stablehlo.constant dense<3> : tensor<2xi32>
  %0 = "stablehlo.scatter"(%x, %i, %u) <{scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%old: tensor<f32>, %new: tensor<f32>):
    %sum = stablehlo.add %old, %new : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) : (tensor<8xf32>, tensor<2xi32>, tensor<2xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK-LABEL: func @computed_start
// CHECK-NEXT: %[[START:.*]] = stablehlo.constant dense<6>
// CHECK-NEXT: stablehlo.dynamic_update_slice %arg0, %arg1, %[[START]], %arg2
func.func @computed_start(%x: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %u: tensor<4x4xf32>, %j: tensor<i32>) -> tensor<16x8xf32> {
  %c = stablehlo.constant dense<3> : tensor<i32>
  %i = stablehlo.add %c, %c : tensor<i32>
  %0 = stablehlo.dynamic_update_slice %x, %u, %i, %j : (tensor<16x8xf32>, tensor<4x4xf32>, tensor<i32>, tensor<i32>) -> tensor<16x8xf32>
  return %0 : tensor<16x8xf32>
}
