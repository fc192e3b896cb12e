// RUN: sdy-opt %s --split-input-file --verify-diagnostics

func.func @broadcast(%a: tensor<2xf32>) {
  // expected-error @+1 {{at least 0}}
  stablehlo.broadcast %a, sizes = [-4] : (tensor<2xf32>) -> tensor<4x2xf32>
  return
}

// -----
func.func @broadcast_in_dim_c1(%a: tensor<1x3xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.broadcast_in_dim %a, dims = [1, 0] : (tensor<1x3xf32>) -> tensor<3x4xf16>
  return
}

// -----
func.func @broadcast_in_dim_c2(%a: tensor<1x3xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.broadcast_in_dim %a, dims = [1] : (tensor<1x3xf32>) -> tensor<3x4xf32>
  return
}

// -----
func.func @broadcast_in_dim_c3(%a: tensor<1x3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.broadcast_in_dim %a, dims = [2, 0] : (tensor<1x3xf32>) -> tensor<3x4xf32>
  return
}

// -----
func.func @broadcast_in_dim_c4(%a: tensor<1x3xf32>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.broadcast_in_dim %a, dims = [0, 0] : (tensor<1x3xf32>) -> tensor<3x4xf32>
  return
}

// -----
func.func @broadcast_in_dim_c5(%a: tensor<1x3xf32>) {
  // expected-error @+1 {{constraint C5)}}
  stablehlo.broadcast_in_dim %a, dims = [1, 0] : (tensor<1x3xf32>) -> tensor<2x4xf32>
  return
}

// -----
func.func @broadcast_in_dim(%a: tensor<1x3xf32>) {
  // expected-error @+1 {{static but for at most one bounded}}
  stablehlo.broadcast_in_dim %a, dims = [1, 0] : (tensor<1x3xf32>) -> tensor<3x?xf32>
  return
}

// -----
func.func @broadcast_in_dim_c6(%a: tensor<2x!quant.uniform<i8:f32:0, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C6)}}
  stablehlo.broadcast_in_dim %a, dims = [0] : (tensor<2x!quant.uniform<i8:f32:0, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,0.25}>>
  return
}

// -----
func.func @broadcast_in_dim_c6(%a: tensor<2x!quant.uniform<i8:f32:0, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C6)}}
  stablehlo.broadcast_in_dim %a, dims = [1] : (tensor<2x!quant.uniform<i8:f32:0, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:1, {0.5,2.0}>>
  return
}

// -----
func.func @concatenate_c1(%a: tensor<2x3xf16>, %b: tensor<?x?xf32, #stablehlo.bounds<?, 4>>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.concatenate %a, %b, dim = 1 : (tensor<2x3xf16>, tensor<?x?xf32, #stablehlo.bounds<?, 4>>) -> tensor<2x?xf32, #stablehlo.bounds<?, 7>>
  return
}

// -----
func.func @concatenate_c2(%a: tensor<2x3x1xf32>, %b: tensor<?x?xf32, #stablehlo.bounds<?, 4>>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.concatenate %a, %b, dim = 1 : (tensor<2x3x1xf32>, tensor<?x?xf32, #stablehlo.bounds<?, 4>>) -> tensor<2x?xf32, #stablehlo.bounds<?, 7>>
  return
}

// -----
func.func @concatenate_c4(%a: tensor<2x3xf32>, %b: tensor<?x?xf32, #stablehlo.bounds<?, 4>>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.concatenate %a, %b, dim = 2 : (tensor<2x3xf32>, tensor<?x?xf32, #stablehlo.bounds<?, 4>>) -> tensor<2x?xf32, #stablehlo.bounds<?, 7>>
  return
}

// -----
func.func @concatenate_c5(%a: tensor<2x3xf32>, %b: tensor<?x?xf32, #stablehlo.bounds<?, 4>>) {
  // expected-error @+1 {{constraint C5 or C6)}}
  stablehlo.concatenate %a, %b, dim = 1 : (tensor<2x3xf32>, tensor<?x?xf32, #stablehlo.bounds<?, 4>>) -> tensor<2x8xf32>
  return
}

// -----
func.func @concatenate_c3() {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.concatenate dim = 1 : () -> tensor<2x?xf32, #stablehlo.bounds<?, 7>>
  return
}

// -----
func.func @concatenate(%a: tensor<2x3xf32>, %b: tensor<?x?xf32, #stablehlo.bounds<?, 9223372036854775807>>) {
  // expected-error @+1 {{overflows int64}}
  stablehlo.concatenate %a, %b, dim = 1 : (tensor<2x3xf32>, tensor<?x?xf32, #stablehlo.bounds<?, 9223372036854775807>>) -> tensor<2x?xf32, #stablehlo.bounds<?, 7>>
  return
}

// -----
func.func @constant_c1() {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.constant"() {value = dense<[1, 2]> : tensor<2xi8>} : () -> tensor<2xi16>
  return
}

// -----
func.func @get_dimension_size_c1(%a: tensor<?xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.get_dimension_size %a, dim = 1 : (tensor<?xf32>) -> tensor<i32>
  return
}

// -----
func.func @iota_c1() {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.iota"() {iota_dimension = 2} : () -> tensor<2x3xf32>
  return
}

// -----
func.func @pad_c1(%a: tensor<3xf32>, %b: tensor<f16>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.pad %a, %b, low = [-1], high = [2], interior = [1] : (tensor<3xf32>, tensor<f16>) -> tensor<6xf32>
  return
}

// -----
func.func @pad_c2(%a: tensor<3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.pad %a, %b, low = [-1], high = [], interior = [1] : (tensor<3xf32>, tensor<f32>) -> tensor<6xf32>
  return
}

// -----
func.func @pad_c3(%a: tensor<3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.pad %a, %b, low = [-1], high = [2], interior = [-1] : (tensor<3xf32>, tensor<f32>) -> tensor<6xf32>
  return
}

// -----
func.func @pad_c4(%a: tensor<3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.pad %a, %b, low = [-8], high = [2], interior = [1] : (tensor<3xf32>, tensor<f32>) -> tensor<6xf32>
  return
}

// -----
func.func @pad_c1(%a: tensor<3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{constraint C1 or C4)}}
  stablehlo.pad %a, %b, low = [-1], high = [2], interior = [1] : (tensor<3xf32>, tensor<f32>) -> tensor<7xf32>
  return
}

// -----
func.func @pad(%a: tensor<3xf32>, %b: tensor<f32>) {
  // expected-error @+1 {{overflows int64}}
  stablehlo.pad %a, %b, low = [-1], high = [2], interior = [9223372036854775807] : (tensor<3xf32>, tensor<f32>) -> tensor<6xf32>
  return
}

// -----
func.func @reshape_c1(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.reshape %a : (tensor<2x3xf32>) -> tensor<6xf16>
  return
}

// -----
func.func @reshape_c2(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.reshape %a : (tensor<2x3xf32>) -> tensor<5xf32>
  return
}

// -----
func.func @reshape_c3(%a: tensor<2x3x!quant.uniform<i8:f32:0, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.reshape %a : (tensor<2x3x!quant.uniform<i8:f32:0, {0.5,0.25}>>) -> tensor<3x2x1x!quant.uniform<i8:f32:1, {0.5,0.25}>>
  return
}

// -----
func.func @reverse_c2(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.reverse %a, dims = [1, 1] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @reverse_c3(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.reverse %a, dims = [2] : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

// -----
func.func @slice_c2(%a: tensor<6x3xf32>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.slice %a [1:6:2] : (tensor<6x3xf32>) -> tensor<3x0xf32>
  return
}

// -----
func.func @slice_c3(%a: tensor<6x3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.slice %a [-1:6:2, 0:0] : (tensor<6x3xf32>) -> tensor<3x0xf32>
  return
}

// -----
func.func @slice_c3(%a: tensor<6x3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.slice %a [1:7:2, 0:0] : (tensor<6x3xf32>) -> tensor<3x0xf32>
  return
}

// -----
func.func @slice_c3(%a: tensor<6x3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  stablehlo.slice %a [1:6:2, 2:1] : (tensor<6x3xf32>) -> tensor<3x0xf32>
  return
}

// -----
func.func @slice_c4(%a: tensor<6x3xf32>) {
  // expected-error @+1 {{constraint C4)}}
  stablehlo.slice %a [1:6:0, 0:0] : (tensor<6x3xf32>) -> tensor<3x0xf32>
  return
}

// -----
func.func @slice_c1(%a: tensor<6x3xf32>) {
  // expected-error @+1 {{constraint C1 or C5)}}
  stablehlo.slice %a [1:6:2, 0:0] : (tensor<6x3xf32>) -> tensor<2x0xf32>
  return
}

// -----
func.func @transpose_c2(%a: tensor<2x?xf32, #stablehlo.bounds<?, 3>>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.transpose %a, dims = [1, 1] : (tensor<2x?xf32, #stablehlo.bounds<?, 3>>) -> tensor<?x2xf32, #stablehlo.bounds<3, ?>>
  return
}

// -----
func.func @transpose_c1(%a: tensor<2x2x!quant.uniform<i8:f32:0, {0.5,0.25}>>) {
  // expected-error @+1 {{constraint C1 or C3)}}
  stablehlo.transpose %a, dims = [1, 0] : (tensor<2x2x!quant.uniform<i8:f32:0, {0.5,0.25}>>) -> tensor<2x2x!quant.uniform<i8:f32:0, {0.5,0.25}>>
  return
}

// -----
func.func @dynamic_broadcast_in_dim_c5(%a: tensor<3xf32>) {
  %b = stablehlo.constant dense<[2, 4]> : tensor<2xi64>
  // expected-error @+1 {{constraint C5)}}
  stablehlo.dynamic_broadcast_in_dim %a, %b, dims = [1] {known_expanding_dimensions = array<i64>, known_nonexpanding_dimensions = array<i64: 0>} : (tensor<3xf32>, tensor<2xi64>) -> tensor<2x?xf32>
  return
}

// -----
func.func @dynamic_broadcast_in_dim_c7(%a: tensor<3xf32>) {
  %b = stablehlo.constant dense<[1, 3]> : tensor<2xi64>
  // expected-error @+1 {{constraint C7)}}
  stablehlo.dynamic_broadcast_in_dim %a, %b, dims = [1] {known_expanding_dimensions = array<i64>, known_nonexpanding_dimensions = array<i64: 0>} : (tensor<3xf32>, tensor<2xi64>) -> tensor<2x?xf32>
  return
}

// -----
func.func @dynamic_broadcast_in_dim_c8(%a: tensor<3xf32>) {
  %b = stablehlo.constant dense<[2, 3]> : tensor<2xi64>
  // expected-error @+1 {{constraint C8)}}
  stablehlo.dynamic_broadcast_in_dim %a, %b, dims = [1] {known_expanding_dimensions = array<i64: 0>, known_nonexpanding_dimensions = array<i64: 0>} : (tensor<3xf32>, tensor<2xi64>) -> tensor<2x?xf32>
  return
}

// -----
func.func @dynamic_broadcast_in_dim_c9(%a: tensor<3xf32>) {
  %b = stablehlo.constant dense<[2, 3]> : tensor<2xi64>
  // expected-error @+1 {{constraint C9)}}
  stablehlo.dynamic_broadcast_in_dim %a, %b, dims = [1] {known_expanding_dimensions = array<i64: 1>, known_nonexpanding_dimensions = array<i64: 0>} : (tensor<3xf32>, tensor<2xi64>) -> tensor<2x?xf32>
  return
}

// -----
func.func @dynamic_broadcast_in_dim_c10(%a: tensor<3xf32>) {
  %b = stablehlo.constant dense<[2, 3]> : tensor<2xi64>
  // expected-error @+1 {{constraint C10)}}
  stablehlo.dynamic_broadcast_in_dim %a, %b, dims = [1] {known_expanding_dimensions = array<i64>, known_nonexpanding_dimensions = array<i64: 1>} : (tensor<3xf32>, tensor<2xi64>) -> tensor<2x?xf32>
  return
}

// -----
func.func @dynamic_iota_c1(%a: tensor<1xindex>) {
  // expected-error @+1 {{constraint C1)}}
  stablehlo.dynamic_iota %a, dim = 1 : (tensor<1xindex>) -> tensor<?xf32>
  return
}

// -----
func.func @dynamic_iota_c2(%a: tensor<2xindex>) {
  // expected-error @+1 {{constraint C2)}}
  stablehlo.dynamic_iota %a, dim = 0 : (tensor<2xindex>) -> tensor<?xf32>
  return
}

// -----
func.func @dynamic_pad_c2(%a: tensor<3xf32>, %b: tensor<f32>) {
  %c = stablehlo.constant dense<1> : tensor<1xi64>
  %d = stablehlo.constant dense<2> : tensor<1xi64>
  %e = stablehlo.constant dense<0> : tensor<2xi64>
  // expected-error @+1 {{constraint C2)}}
  stablehlo.dynamic_pad %a, %b, %c, %d, %e : (tensor<3xf32>, tensor<f32>, tensor<1xi64>, tensor<1xi64>, tensor<2xi64>) -> tensor<6xf32>
  return
}

// -----
func.func @dynamic_pad_c3(%a: tensor<3xf32>, %b: tensor<f32>) {
  %c = stablehlo.constant dense<1> : tensor<1xi64>
  %d = stablehlo.constant dense<2> : tensor<1xi64>
  %e = stablehlo.constant dense<-1> : tensor<1xi64>
  // expected-error @+1 {{constraint C3)}}
  stablehlo.dynamic_pad %a, %b, %c, %d, %e : (tensor<3xf32>, tensor<f32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<6xf32>
  return
}

// -----
func.func @dynamic_pad_c4(%a: tensor<3xf32>, %b: tensor<f32>) {
  %c = stablehlo.constant dense<1> : tensor<1xi64>
  %d = stablehlo.constant dense<2> : tensor<1xi64>
  %e = stablehlo.constant dense<0> : tensor<1xi64>
  // expected-error @+1 {{constraint C4)}}
  stablehlo.dynamic_pad %a, %b, %c, %d, %e : (tensor<3xf32>, tensor<f32>, tensor<1xi64>, tensor<1xi64>, tensor<1xi64>) -> tensor<7xf32>
  return
}

// -----
func.func @dynamic_reshape_c2(%a: tensor<6xf32>) {
  %b = stablehlo.constant dense<[2, 4]> : tensor<2xi64>
  // expected-error @+1 {{constraint C2)}}
  stablehlo.dynamic_reshape %a, %b : (tensor<6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}

// -----
func.func @dynamic_reshape_c4(%a: tensor<6xf32>) {
  %b = stablehlo.constant dense<[2, 3]> : tensor<2xi64>
  // expected-error @+1 {{constraint C4)}}
  stablehlo.dynamic_reshape %a, %b : (tensor<6xf32>, tensor<2xi64>) -> tensor<?xf32>
  return
}

// -----
func.func @real_dynamic_slice(%a: tensor<4xf32>, %b: tensor<1xi32>, %c: tensor<1xi32>, %d: tensor<2xi32>) {
  // expected-error @+1 {{strides must have an entry}}
  stablehlo.real_dynamic_slice %a, %b, %c, %d : (tensor<4xf32>, tensor<1xi32>, tensor<1xi32>, tensor<2xi32>) -> tensor<?xf32>
  return
}

// -----
func.func @set_dimension_size(%a: tensor<4xf32>, %b: tensor<i32>) {
  // expected-error @+1 {{outside [0, 1)}}
  stablehlo.set_dimension_size %a, %b, dim = 1 : (tensor<4xf32>, tensor<i32>) -> tensor<?xf32, #stablehlo.bounds<4>>
  return
}

// -----
func.func @set_dimension_size(%a: tensor<4xf32>, %b: tensor<i64>) {
  // expected-error @+1 {{must be tensor<i32>}}
  stablehlo.set_dimension_size %a, %b, dim = 0 : (tensor<4xf32>, tensor<i64>) -> tensor<?xf32, #stablehlo.bounds<4>>
  return
}
