// RUN: sdy-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @float_identities
// CHECK-NEXT: return %arg0 :
func.func @float_identities(%x: tensor<4xf32>) -> tensor<4xf32> {
  %minus_zero = stablehlo.constant dense<-0.0> : tensor<4xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<4xf32>
  %scalar = stablehlo.constant dense<1.0> : tensor<f32>
  %one = stablehlo.broadcast_in_dim %scalar, dims = [] : (tensor<f32>) -> tensor<4xf32>
  %0 = stablehlo.add %minus_zero, %x : tensor<4xf32>
  %1 = stablehlo.subtract %0, %zero : tensor<4xf32>
  %2 = stablehlo.multiply %one, %1 : tensor<4xf32>
  %3 = stablehlo.divide %2, %one : tensor<4xf32>
  %4 = stablehlo.negate %3 : tensor<4xf32>
  %5 = stablehlo.negate %4 : tensor<4xf32>
  %6 = stablehlo.convert %5 : (tensor<4xf32>) -> tensor<4xf64>
  %7 = stablehlo.convert %6 : (tensor<4xf64>) -> tensor<4xf32>
  %8 = stablehlo.complex %zero, %7 : tensor<4xcomplex<f32>>
  %9 = stablehlo.imag %8 : (tensor<4xcomplex<f32>>) -> tensor<4xf32>
  return %9 : tensor<4xf32>
}

// Each of these would go wrong on -0.0, an infinity or NaN, or would lose a rounding.
// CHECK-LABEL: func @inexact
// CHECK: stablehlo.add
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.subtract
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: stablehlo.compare
func.func @inexact(%x: tensor<f32>) -> tensor<i1> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.add %x, %zero : tensor<f32>
  %1 = stablehlo.multiply %0, %zero : tensor<f32>
  %2 = stablehlo.subtract %1, %1 : tensor<f32>
  %3 = stablehlo.convert %2 : (tensor<f32>) -> tensor<bf16>
  %4 = stablehlo.convert %3 : (tensor<bf16>) -> tensor<f32>
  %5 = stablehlo.compare EQ, %4, %4 : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %5 : tensor<i1>
}

// CHECK-LABEL: func @left_to_the_back_end
// CHECK: stablehlo.divide
// CHECK-NEXT: stablehlo.convert
// CHECK-NEXT: stablehlo.multiply
// CHECK-NEXT: stablehlo.exponential
func.func @left_to_the_back_end() -> (tensor<i32>, tensor<ui8>, tensor<f32>, tensor<f32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %tiny = stablehlo.constant dense<1.0e-20> : tensor<f32>
  %big = stablehlo.constant dense<256.0> : tensor<f32>
  %0 = stablehlo.divide %zero, %zero : tensor<i32>
  %1 = stablehlo.convert %big : (tensor<f32>) -> tensor<ui8>
  %2 = stablehlo.multiply %tiny, %tiny : tensor<f32>
  %3 = stablehlo.exponential %tiny : tensor<f32>
  return %0, %1, %2, %3 : tensor<i32>, tensor<ui8>, tensor<f32>, tensor<f32>
}

// CHECK-LABEL: func @shapes
// CHECK-NEXT: %0 = stablehlo.slice %arg0 [0:2, 1:3]
// CHECK-NEXT: return %0
func.func @shapes(%x: tensor<2x3xf32>, %none: tensor<2x0xf32>, %p: tensor<f32>) -> tensor<2x2xf32> {
  %low = stablehlo.constant dense<-4> : tensor<i32>
  %high = stablehlo.constant dense<9> : tensor<i32>
  %shape = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %0 = stablehlo.dynamic_reshape %x, %shape : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %1 = stablehlo.transpose %0, dims = [0, 1] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = stablehlo.concatenate %none, %1, dim = 1 : (tensor<2x0xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %3 = stablehlo.pad %2, %p, low = [0, 0], high = [0, 0], interior = [0, 0] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  %4 = stablehlo.dynamic_update_slice %3, %none, %low, %low : (tensor<2x3xf32>, tensor<2x0xf32>, tensor<i32>, tensor<i32>) -> tensor<2x3xf32>
  %5 = stablehlo.dynamic_slice %4, %low, %high, sizes = [2, 2] : (tensor<2x3xf32>, tensor<i32>, tensor<i32>) -> tensor<2x2xf32>
  return %5 : tensor<2x2xf32>
}

// CHECK-LABEL: func @same_type_but_moved
// CHECK-NEXT: stablehlo.transpose
// CHECK-NEXT: stablehlo.transpose
// CHECK-NEXT: stablehlo.broadcast_in_dim
// CHECK-NEXT: stablehlo.pad
// CHECK-NEXT: stablehlo.reverse
// CHECK-NEXT: stablehlo.reshape
// CHECK-NEXT: stablehlo.reshape
func.func @same_type_but_moved(%x: tensor<2x2xf32>, %p: tensor<f32>) -> tensor<2x2xf32> {
  %0 = stablehlo.transpose %x, dims = [1, 0] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = stablehlo.transpose %0, dims = [1, 0] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = stablehlo.broadcast_in_dim %1, dims = [1, 0] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = stablehlo.pad %2, %p, low = [1, 0], high = [-1, 0], interior = [0, 0] : (tensor<2x2xf32>, tensor<f32>) -> tensor<2x2xf32>
  %4 = stablehlo.reverse %3, dims = [0] : tensor<2x2xf32>
  %5 = stablehlo.reshape %4 : (tensor<2x2xf32>) -> tensor<4xf32>
  %6 = stablehlo.reshape %5 : (tensor<4xf32>) -> tensor<2x2xf32>
  return %6 : tensor<2x2xf32>
}

// CHECK-LABEL: func @moved_constants
// CHECK-NEXT: dense<{{\[\[}}6, 9, 9], [4, 9, 9]]> : tensor<2x3xi32>
// CHECK-NEXT: return
func.func @moved_constants() -> tensor<2x3xi32> {
  %c = stablehlo.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %nines = stablehlo.constant dense<9> : tensor<2x2xi32>
  %0 = stablehlo.broadcast_in_dim %c, dims = [1] : (tensor<6xi32>) -> tensor<1x6xi32>
  %1 = stablehlo.reshape %0 : (tensor<1x6xi32>) -> tensor<2x3xi32>
  %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %3 = stablehlo.reverse %2, dims = [0] : tensor<3x2xi32>
  %4 = stablehlo.slice %3 [0:3:2, 1:2] : (tensor<3x2xi32>) -> tensor<2x1xi32>
  %5 = stablehlo.concatenate %4, %nines, dim = 1 : (tensor<2x1xi32>, tensor<2x2xi32>) -> tensor<2x3xi32>
  return %5 : tensor<2x3xi32>
}

// An index out of range takes the last branch.
// CHECK-LABEL: func @known_branches
// CHECK-NEXT: %0 = stablehlo.cosine %arg0
// CHECK-NEXT: return %0
func.func @known_branches(%x: tensor<4xf32>) -> tensor<4xf32> {
  %size = stablehlo.get_dimension_size %x, dim = 0 : (tensor<4xf32>) -> tensor<i32>
  %false = stablehlo.compare LT, %size, %size : (tensor<i32>, tensor<i32>) -> tensor<i1>
  %pair = stablehlo.tuple %size, %x : tuple<tensor<i32>, tensor<4xf32>>
  %0 = "stablehlo.case"(%size) ({
    stablehlo.return %x : tensor<4xf32>
  }, {
    %1 = "stablehlo.if"(%false) ({
      stablehlo.return %x : tensor<4xf32>
    }, {
      %2 = stablehlo.get_tuple_element %pair[1] : (tuple<tensor<i32>, tensor<4xf32>>) -> tensor<4xf32>
      %3 = stablehlo.cosine %2 : tensor<4xf32>
      stablehlo.return %3 : tensor<4xf32>
    }) : (tensor<i1>) -> tensor<4xf32>
    stablehlo.return %1 : tensor<4xf32>
  }) : (tensor<i32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
