// RUN: sdy-opt %s --mlir-print-op-generic | sdy-opt -o %t
// The round-trip test of the registry also demands that this file prints as it is written.
module {
  func.func @broadcast(%arg0: tensor<2xf32>) {
    %0 = stablehlo.broadcast %arg0, sizes = [4] : (tensor<2xf32>) -> tensor<4x2xf32>
    return
  }
  func.func @broadcast_in_dim(%arg0: tensor<1x3xf32>) {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [1, 0] : (tensor<1x3xf32>) -> tensor<3x4xf32>
    return
  }
  func.func @broadcast_in_dim_2(%arg0: tensor<2x!quant.uniform<i8:f32:0, {5.000000e-01,2.500000e-01}>>) {
    %0 = stablehlo.broadcast_in_dim %arg0, dims = [1] : (tensor<2x!quant.uniform<i8:f32:0, {5.000000e-01,2.500000e-01}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {5.000000e-01,2.500000e-01}>>
    return
  }
  func.func @concatenate(%arg0: tensor<2x3xf32>, %arg1: tensor<?x?xf32, #stablehlo.bounds<?, 4>>) {
    %0 = stablehlo.concatenate %arg0, %arg1, dim = 1 : (tensor<2x3xf32>, tensor<?x?xf32, #stablehlo.bounds<?, 4>>) -> tensor<2x?xf32, #stablehlo.bounds<?, 7>>
    return
  }
  func.func @constant_2() {
    %c = stablehlo.constant dense<[1, 2]> : tensor<2xi8>
    return
  }
  func.func @constant_3() {
    %cst = stablehlo.constant() <{value = dense<[1, 2]> : tensor<2xi8>}> : () -> tensor<2x!quant.uniform<i8:f32, 5.000000e-01>>
    return
  }
  func.func @get_dimension_size(%arg0: tensor<?xf32>) {
    %0 = stablehlo.get_dimension_size %arg0, dim = 0 : (tensor<?xf32>) -> tensor<i32>
    return
  }
  func.func @iota() {
    %0 = stablehlo.iota dim = 1 : tensor<2x3xf32>
    return
  }
  func.func @pad(%arg0: tensor<3xf32>, %arg1: tensor<f32>) {
    %0 = stablehlo.pad %arg0, %arg1, low = [-1], high = [2], interior = [1] : (tensor<3xf32>, tensor<f32>) -> tensor<6xf32>
    return
  }
  func.func @reshape(%arg0: tensor<2x3xf32>) {
    %0 = stablehlo.reshape %arg0 : (tensor<2x3xf32>) -> tensor<6xf32>
    return
  }
  func.func @reshape_2(%arg0: tensor<2x3x!quant.uniform<i8:f32:0, {5.000000e-01,2.500000e-01}>>) {
    %0 = stablehlo.reshape %arg0 : (tensor<2x3x!quant.uniform<i8:f32:0, {5.000000e-01,2.500000e-01}>>) -> tensor<1x2x3x!quant.uniform<i8:f32:1, {5.000000e-01,2.500000e-01}>>
    return
  }
  func.func @reverse(%arg0: tensor<2x3xf32>) {
    %0 = stablehlo.reverse %arg0, dims = [0, 1] : tensor<2x3xf32>
    return
  }
  func.func @slice(%arg0: tensor<6x3xf32>) {
    %0 = stablehlo.slice %arg0 [1:6:2, 0:0] : (tensor<6x3xf32>) -> tensor<3x0xf32>
    return
  }
  func.func @transpose(%arg0: tensor<2x?xf32, #stablehlo.bounds<?, 3>>) {
    %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<2x?xf32, #stablehlo.bounds<?, 3>>) -> tensor<?x2xf32, #stablehlo.bounds<3, ?>>
    return
  }
  func.func @transpose_2(%arg0: tensor<2x2x!quant.uniform<i8:f32:0, {5.000000e-01,2.500000e-01}>>) {
    %0 = stablehlo.transpose %arg0, dims = [1, 0] : (tensor<2x2x!quant.uniform<i8:f32:0, {5.000000e-01,2.500000e-01}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {5.000000e-01,2.500000e-01}>>
    return
  }
  func.func @dynamic_broadcast_in_dim(%arg0: tensor<3xf32>) {
    %c = stablehlo.constant dense<[2, 3]> : tensor<2xi64>
    %0 = stablehlo.dynamic_broadcast_in_dim %arg0, %c, dims = [1] {known_expanding_dimensions = array<i64>, known_nonexpanding_dimensions = array<i64: 0>} : (tensor<3xf32>, tensor<2xi64>) -> tensor<2x?xf32>
    return
  }
  func.func @dynamic_iota(%arg0: tensor<1xindex>) {
    %0 = stablehlo.dynamic_iota %arg0, dim = 0 : (tensor<1xindex>) -> tensor<?xf32>
    return
  }
  func.func @dynamic_pad(%arg0: tensor<3xf32>, %arg1: tensor<f32>) {
    %c = stablehlo.constant dense<1> : tensor<1xi64>
    %c_0 = stablehlo.constant dense<2> : tensor<1xi64>
    %c_1 = stablehlo.constant dense<0> : tensor<1xi64>
    %0 = stablehlo.dynamic_pad %arg0, %arg1, %c, %c_0, %c_1 : (tensor<3xf32>, tensor<f32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<6xf32>
    return
  }
  func.func @dynamic_reshape(%arg0: tensor<6xf32>) {
    %c = stablehlo.constant dense<[2, 3]> : tensor<2xi64>
    %0 = stablehlo.dynamic_reshape %arg0, %c : (tensor<6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
    return
  }
  func.func @real_dynamic_slice(%arg0: tensor<4xf32>, %arg1: tensor<1xi32>, %arg2: tensor<1xi32>, %arg3: tensor<1xi32>) {
    %0 = stablehlo.real_dynamic_slice %arg0, %arg1, %arg2, %arg3 : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
    return
  }
  func.func @set_dimension_size(%arg0: tensor<4xf32>, %arg1: tensor<i32>) {
    %0 = stablehlo.set_dimension_size %arg0, %arg1, dim = 0 : (tensor<4xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<4>>
    return
  }
}
