// RUN: shardwright run %s | FileCheck %s
// Shapes that are known only at run time.

// CHECK:      result0: tensor<3x2xi32> {{\[}}[1, 2], [3, 4], [5, 6]]
// CHECK-NEXT: result1: tensor<3x2xi32> {{\[}}[3, 2], [3, 2], [3, 2]]
// CHECK-NEXT: result2: tensor<3x2xi32> {{\[}}[0, 0], [1, 1], [2, 2]]
// CHECK-NEXT: result3: tensor<5xi32> [0, 3, 0, 2, 0]
// CHECK-NEXT: result4: tensor<2xi32> [2, 4]
// CHECK-NEXT: result5: tensor<2xi32> [1, 2]
// CHECK-NEXT: result6: tensor<3xi32> [2, 3, 4]
// CHECK-NEXT: result7: tensor<1x3x1xi32> {{\[\[}}[6], [13], [6]]]
func.func @main() -> (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<1x?x1xi32>) {
  %v = stablehlo.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %shape = stablehlo.constant dense<[3, 2]> : tensor<2xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %two = stablehlo.constant dense<2> : tensor<i32>
  %c1 = stablehlo.constant dense<1> : tensor<1xi32>
  %c2 = stablehlo.add %c1, %c1 : tensor<1xi32>
  %c3 = stablehlo.add %c1, %c2 : tensor<1xi32>
  %c5 = stablehlo.add %c2, %c3 : tensor<1xi32>
  %0 = stablehlo.dynamic_reshape %v, %shape : (tensor<6xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  %1 = stablehlo.dynamic_broadcast_in_dim %shape, %shape, dims = [1] : (tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  %2 = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<2xi32>) -> tensor<?x?xi32>
  %3 = stablehlo.dynamic_pad %shape, %zero, %c1, %c1, %c1 : (tensor<2xi32>, tensor<i32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xi32>
  %4 = stablehlo.real_dynamic_slice %v, %c1, %c5, %c2 : (tensor<6xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xi32>
  %5 = stablehlo.set_dimension_size %v, %two, dim = 0 : (tensor<6xi32>, tensor<i32>) -> tensor<?xi32>
  %6 = "stablehlo.dynamic_gather"(%v, %c1, %c3) {dimension_numbers = #stablehlo.gather<offset_dims = [0], start_index_map = [0], index_vector_dim = 0>} : (tensor<6xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xi32>
  %signal = stablehlo.reshape %shape : (tensor<2xi32>) -> tensor<1x2x1xi32>
  %taps = stablehlo.reshape %shape : (tensor<2xi32>) -> tensor<2x1x1xi32>
  %padding = stablehlo.constant dense<1> : tensor<1x2xi32>
  %7 = "stablehlo.dynamic_conv"(%signal, %taps, %padding) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (tensor<1x2x1xi32>, tensor<2x1x1xi32>, tensor<1x2xi32>) -> tensor<1x?x1xi32>
  return %0, %1, %2, %3, %4, %5, %6, %7 : tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<?xi32>, tensor<1x?x1xi32>
}
