// RUN: sdy-opt --sdy-prepare %s -o %t
// RUN: filecheck %s < %t
// RUN: sdy-opt --sdy-prepare %t | diff - %t
// RUN: shardwright check %s --func two_strides
// RUN: shardwright check %s --func from_the_end
// RUN: shardwright check %s --func numpy_indices
// RUN: shardwright check %s --func take
// RUN: shardwright check %s --func periodic
// RUN: shardwright check %s --func dynamic_slice

sdy.mesh @mesh = <["x"=2, "y"=2]>

// x[jnp.ix_(jnp.arange(0, 16, 2), jnp.arange(1, 8, 2))]
// CHECK-LABEL: func @two_strides
// CHECK-NEXT: stablehlo.slice %arg0 [0:15:2, 1:8:2]
// CHECK-NEXT: return
func.func @two_strides(%arg0: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> tensor<8x4xf32> {
  %0 = stablehlo.iota dim = 0 : tensor<8xi32>
  %c = stablehlo.constant dense<2> : tensor<i32>
  %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<8xi32>
  %2 = stablehlo.multiply %1, %0 : tensor<8xi32>
  %c_0 = stablehlo.constant dense<0> : tensor<i32>
  %3 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<8xi32>
  %4 = stablehlo.add %3, %2 : tensor<8xi32>
  %5 = stablehlo.iota dim = 0 : tensor<4xi32>
  %c_1 = stablehlo.constant dense<2> : tensor<i32>
  %6 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<4xi32>
  %7 = stablehlo.multiply %6, %5 : tensor<4xi32>
  %c_2 = stablehlo.constant dense<1> : tensor<i32>
  %8 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<4xi32>
  %9 = stablehlo.add %8, %7 : tensor<4xi32>
  %10 = stablehlo.broadcast_in_dim %4, dims = [0] : (tensor<8xi32>) -> tensor<8x1xi32>
  %11 = stablehlo.broadcast_in_dim %9, dims = [1] : (tensor<4xi32>) -> tensor<1x4xi32>
  %c_3 = stablehlo.constant dense<0> : tensor<i32>
  %12 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<i32>) -> tensor<8x1xi32>
  %13 = stablehlo.compare LT, %10, %12, SIGNED : (tensor<8x1xi32>, tensor<8x1xi32>) -> tensor<8x1xi1>
  %c_4 = stablehlo.constant dense<16> : tensor<i32>
  %14 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<8x1xi32>
  %15 = stablehlo.add %10, %14 : tensor<8x1xi32>
  %16 = stablehlo.select %13, %15, %10 : tensor<8x1xi1>, tensor<8x1xi32>
  %c_5 = stablehlo.constant dense<0> : tensor<i32>
  %17 = stablehlo.broadcast_in_dim %c_5, dims = [] : (tensor<i32>) -> tensor<1x4xi32>
  %18 = stablehlo.compare LT, %11, %17, SIGNED : (tensor<1x4xi32>, tensor<1x4xi32>) -> tensor<1x4xi1>
  %c_6 = stablehlo.constant dense<8> : tensor<i32>
  %19 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<i32>) -> tensor<1x4xi32>
  %20 = stablehlo.add %11, %19 : tensor<1x4xi32>
  %21 = stablehlo.select %18, %20, %11 : tensor<1x4xi1>, tensor<1x4xi32>
  %22 = stablehlo.broadcast_in_dim %16, dims = [0, 1] : (tensor<8x1xi32>) -> tensor<8x4xi32>
  %23 = stablehlo.broadcast_in_dim %21, dims = [0, 1] : (tensor<1x4xi32>) -> tensor<8x4xi32>
  %24 = stablehlo.broadcast_in_dim %22, dims = [0, 1] : (tensor<8x4xi32>) -> tensor<8x4x1xi32>
  %25 = stablehlo.broadcast_in_dim %23, dims = [0, 1] : (tensor<8x4xi32>) -> tensor<8x4x1xi32>
  %26 = stablehlo.concatenate %24, %25, dim = 2 : (tensor<8x4x1xi32>, tensor<8x4x1xi32>) -> tensor<8x4x2xi32>
  %27 = "stablehlo.gather"(%arg0, %26) <{dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0, 1], start_index_map = [0, 1], index_vector_dim = 2>, indices_are_sorted = false, slice_sizes = array<i64: 1, 1>}> : (tensor<16x8xf32>, tensor<8x4x2xi32>) -> tensor<8x4xf32>
  return %27 : tensor<8x4xf32>
}

// x[jnp.arange(-5, 0)]
// CHECK-LABEL: func @from_the_end
// CHECK-NEXT: stablehlo.slice %arg0 [11:16, 0:8]
// CHECK-NEXT: return
func.func @from_the_end(%arg0: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> tensor<5x8xf32> {
  %0 = stablehlo.iota dim = 0 : tensor<5xi32>
  %c = stablehlo.constant dense<-5> : tensor<i32>
  %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<5xi32>
  %2 = stablehlo.add %1, %0 : tensor<5xi32>
  %c_0 = stablehlo.constant dense<0> : tensor<i32>
  %3 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<5xi32>
  %4 = stablehlo.compare LT, %2, %3, SIGNED : (tensor<5xi32>, tensor<5xi32>) -> tensor<5xi1>
  %c_1 = stablehlo.constant dense<16> : tensor<i32>
  %5 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<5xi32>
  %6 = stablehlo.add %2, %5 : tensor<5xi32>
  %7 = stablehlo.select %4, %6, %2 : tensor<5xi1>, tensor<5xi32>
  %8 = stablehlo.broadcast_in_dim %7, dims = [0] : (tensor<5xi32>) -> tensor<5x1xi32>
  %9 = "stablehlo.gather"(%arg0, %8) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 8>}> : (tensor<16x8xf32>, tensor<5x1xi32>) -> tensor<5x8xf32>
  return %9 : tensor<5x8xf32>
}

// x[np.arange(2, 14, 3)]
// CHECK-LABEL: func @numpy_indices
// CHECK-NEXT: stablehlo.slice %arg0 [2:12:3, 0:8]
// CHECK-NEXT: return
func.func @numpy_indices(%arg0: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> tensor<4x8xf32> {
  %c = stablehlo.constant dense<[2, 5, 8, 11]> : tensor<4xi32>
  %c_0 = stablehlo.constant dense<false> : tensor<4xi1>
  %c_1 = stablehlo.constant dense<16> : tensor<i32>
  %0 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<4xi32>
  %1 = stablehlo.add %c, %0 : tensor<4xi32>
  %2 = stablehlo.select %c_0, %1, %c : tensor<4xi1>, tensor<4xi32>
  %3 = stablehlo.broadcast_in_dim %2, dims = [0] : (tensor<4xi32>) -> tensor<4x1xi32>
  %4 = "stablehlo.gather"(%arg0, %3) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 8>}> : (tensor<16x8xf32>, tensor<4x1xi32>) -> tensor<4x8xf32>
  return %4 : tensor<4x8xf32>
}

// jnp.take(x, jnp.arange(0, 8, 2), axis=1)
// CHECK-LABEL: func @take
// CHECK-NOT: gather
// CHECK: stablehlo.slice %arg0 [0:16, 0:7:2]
func.func @take(%arg0: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> tensor<16x4xf32> {
  %0 = stablehlo.iota dim = 0 : tensor<4xi32>
  %c = stablehlo.constant dense<2> : tensor<i32>
  %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<4xi32>
  %2 = stablehlo.multiply %1, %0 : tensor<4xi32>
  %c_0 = stablehlo.constant dense<0> : tensor<i32>
  %3 = stablehlo.broadcast_in_dim %c_0, dims = [] : (tensor<i32>) -> tensor<4xi32>
  %4 = stablehlo.add %3, %2 : tensor<4xi32>
  %c_1 = stablehlo.constant dense<0> : tensor<i32>
  %5 = stablehlo.broadcast_in_dim %c_1, dims = [] : (tensor<i32>) -> tensor<4xi32>
  %6 = stablehlo.compare LT, %4, %5, SIGNED : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi1>
  %c_2 = stablehlo.constant dense<8> : tensor<i32>
  %7 = stablehlo.broadcast_in_dim %c_2, dims = [] : (tensor<i32>) -> tensor<4xi32>
  %8 = stablehlo.add %4, %7 : tensor<4xi32>
  %9 = stablehlo.select %6, %8, %4 : tensor<4xi1>, tensor<4xi32>
  %10 = stablehlo.broadcast_in_dim %9, dims = [0] : (tensor<4xi32>) -> tensor<4x1xi32>
  %c_3 = stablehlo.constant dense<7> : tensor<1xi32>
  %c_4 = stablehlo.constant dense<0> : tensor<i32>
  %11 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<4x1xi32>
  %12 = stablehlo.compare GE, %10, %11, SIGNED : (tensor<4x1xi32>, tensor<4x1xi32>) -> tensor<4x1xi1>
  %13 = stablehlo.broadcast_in_dim %c_3, dims = [1] : (tensor<1xi32>) -> tensor<1x1xi32>
  %14 = stablehlo.broadcast_in_dim %13, dims = [0, 1] : (tensor<1x1xi32>) -> tensor<4x1xi32>
  %15 = stablehlo.compare LE, %10, %14, SIGNED : (tensor<4x1xi32>, tensor<4x1xi32>) -> tensor<4x1xi1>
  %16 = stablehlo.and %12, %15 : tensor<4x1xi1>
  %c_5 = stablehlo.constant dense<true> : tensor<i1>
  %17 = stablehlo.reduce(%16 init: %c_5) applies stablehlo.and across dimensions = [1] : (tensor<4x1xi1>, tensor<i1>) -> tensor<4xi1>
  %18 = "stablehlo.gather"(%arg0, %10) <{dimension_numbers = #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 16, 1>}> : (tensor<16x8xf32>, tensor<4x1xi32>) -> tensor<16x4xf32>
  %19 = stablehlo.broadcast_in_dim %17, dims = [1] : (tensor<4xi1>) -> tensor<16x4xi1>
  %cst = stablehlo.constant dense<0x7FC00000> : tensor<f32>
  %20 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<16x4xf32>
  %21 = stablehlo.select %19, %18, %20 : tensor<16x4xi1>, tensor<16x4xf32>
  return %21 : tensor<16x4xf32>
}

// x[(jnp.arange(16) + 1) % 16] + x[jnp.arange(16) // 2]
// CHECK-LABEL: func @periodic
// CHECK-NEXT: %[[A:.*]] = stablehlo.slice %arg0 [1:16, 0:8]
// CHECK-NEXT: %[[B:.*]] = stablehlo.slice %arg0 [0:1, 0:8]
// CHECK-NEXT: stablehlo.concatenate %[[A]], %[[B]], dim = 0
// CHECK: stablehlo.gather
func.func @periodic(%arg0: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> tensor<16x8xf32> {
  %0 = stablehlo.iota dim = 0 : tensor<16xi32>
  %c = stablehlo.constant dense<1> : tensor<i32>
  %1 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %2 = stablehlo.add %0, %1 : tensor<16xi32>
  %c_0 = stablehlo.constant dense<16> : tensor<i32>
  %3 = stablehlo.convert %c_0 : tensor<i32>
  %c_1 = stablehlo.constant dense<0> : tensor<i32>
  %4 = stablehlo.compare EQ, %3, %c_1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %c_2 = stablehlo.constant dense<1> : tensor<i32>
  %5 = stablehlo.select %4, %c_2, %3 : tensor<i1>, tensor<i32>
  %6 = stablehlo.broadcast_in_dim %5, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %7 = stablehlo.remainder %2, %6 : tensor<16xi32>
  %c_3 = stablehlo.constant dense<0> : tensor<i32>
  %8 = stablehlo.broadcast_in_dim %c_3, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %9 = stablehlo.compare NE, %7, %8, SIGNED : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi1>
  %c_4 = stablehlo.constant dense<0> : tensor<i32>
  %10 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %11 = stablehlo.compare LT, %7, %10, SIGNED : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi1>
  %c_5 = stablehlo.constant dense<0> : tensor<i32>
  %12 = stablehlo.compare LT, %5, %c_5, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %13 = stablehlo.broadcast_in_dim %12, dims = [] : (tensor<i1>) -> tensor<16xi1>
  %14 = stablehlo.compare NE, %11, %13, UNSIGNED : (tensor<16xi1>, tensor<16xi1>) -> tensor<16xi1>
  %15 = stablehlo.and %14, %9 : tensor<16xi1>
  %16 = stablehlo.broadcast_in_dim %5, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %17 = stablehlo.add %7, %16 : tensor<16xi32>
  %18 = stablehlo.select %15, %17, %7 : tensor<16xi1>, tensor<16xi32>
  %c_6 = stablehlo.constant dense<0> : tensor<i32>
  %19 = stablehlo.broadcast_in_dim %c_6, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %20 = stablehlo.compare LT, %18, %19, SIGNED : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi1>
  %c_7 = stablehlo.constant dense<16> : tensor<i32>
  %21 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %22 = stablehlo.add %18, %21 : tensor<16xi32>
  %23 = stablehlo.select %20, %22, %18 : tensor<16xi1>, tensor<16xi32>
  %24 = stablehlo.broadcast_in_dim %23, dims = [0] : (tensor<16xi32>) -> tensor<16x1xi32>
  %25 = "stablehlo.gather"(%arg0, %24) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 8>}> : (tensor<16x8xf32>, tensor<16x1xi32>) -> tensor<16x8xf32>
  %26 = stablehlo.iota dim = 0 : tensor<16xi32>
  %c_8 = stablehlo.constant dense<2> : tensor<i32>
  %27 = stablehlo.convert %c_8 : tensor<i32>
  %28 = stablehlo.broadcast_in_dim %27, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %29 = stablehlo.divide %26, %28 : tensor<16xi32>
  %30 = stablehlo.sign %26 : tensor<16xi32>
  %31 = stablehlo.sign %27 : tensor<i32>
  %32 = stablehlo.broadcast_in_dim %31, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %33 = stablehlo.compare NE, %30, %32, SIGNED : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi1>
  %34 = stablehlo.broadcast_in_dim %27, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %35 = stablehlo.remainder %26, %34 : tensor<16xi32>
  %c_9 = stablehlo.constant dense<0> : tensor<i32>
  %36 = stablehlo.broadcast_in_dim %c_9, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %37 = stablehlo.compare NE, %35, %36, SIGNED : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi1>
  %38 = stablehlo.and %33, %37 : tensor<16xi1>
  %c_10 = stablehlo.constant dense<1> : tensor<i32>
  %39 = stablehlo.broadcast_in_dim %c_10, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %40 = stablehlo.subtract %29, %39 : tensor<16xi32>
  %41 = stablehlo.select %38, %40, %29 : tensor<16xi1>, tensor<16xi32>
  %c_11 = stablehlo.constant dense<0> : tensor<i32>
  %42 = stablehlo.broadcast_in_dim %c_11, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %43 = stablehlo.compare LT, %41, %42, SIGNED : (tensor<16xi32>, tensor<16xi32>) -> tensor<16xi1>
  %c_12 = stablehlo.constant dense<16> : tensor<i32>
  %44 = stablehlo.broadcast_in_dim %c_12, dims = [] : (tensor<i32>) -> tensor<16xi32>
  %45 = stablehlo.add %41, %44 : tensor<16xi32>
  %46 = stablehlo.select %43, %45, %41 : tensor<16xi1>, tensor<16xi32>
  %47 = stablehlo.broadcast_in_dim %46, dims = [0] : (tensor<16xi32>) -> tensor<16x1xi32>
  %48 = "stablehlo.gather"(%arg0, %47) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, indices_are_sorted = false, slice_sizes = array<i64: 1, 8>}> : (tensor<16x8xf32>, tensor<16x1xi32>) -> tensor<16x8xf32>
  %49 = stablehlo.add %25, %48 : tensor<16x8xf32>
  return %49 : tensor<16x8xf32>
}

// A start is clamped, and that of a whole dimension is 0 whatever it holds. The sharding stays.
// CHECK-LABEL: func @dynamic_slice
// CHECK-NEXT: stablehlo.slice %arg0 [12:16, 0:8] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {"y"}]>]>}
// CHECK-NEXT: return
func.func @dynamic_slice(%x: tensor<16x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %j: tensor<i32>) -> tensor<4x8xf32> {
  %c = stablehlo.constant dense<7> : tensor<i32>
  %i = stablehlo.add %c, %c : tensor<i32>
  %0 = stablehlo.dynamic_slice %x, %i, %j, sizes = [4, 8] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {"y"}]>]>} : (tensor<16x8xf32>, tensor<i32>, tensor<i32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
