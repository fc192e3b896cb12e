// RUN: sdy-opt %s --emit-portable --target=0.9.0 | sdy-opt | FileCheck %s
// RUN: sdy-opt %s --emit-portable --target=current | sdy-opt | FileCheck %s

sdy.mesh @mesh = <["x"=2]>

// A property that has its default is left out after a trip, and any other stays.
// CHECK-LABEL: func.func @defaults
func.func @defaults(%x: tensor<1x4x1xf32>, %k: tensor<2x1x1xf32>, %m: tensor<2x2xf32>) {
  // CHECK-NEXT: window = {stride = [2]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} :
  %0 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [2], pad = [[0, 0]], lhs_dilate = [1]}
    {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x1xf32>, tensor<2x1x1xf32>) -> tensor<1x2x1xf32>
  // CHECK-NEXT: contracting_dims = [1] x [0] :
  %1 = stablehlo.dot_general %m, %m, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  // CHECK-NEXT: precision = [DEFAULT, HIGH] :
  %2 = stablehlo.dot_general %m, %m, contracting_dims = [1] x [0], precision = [DEFAULT, HIGH] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  // CHECK-NEXT: @f() {api_version = 2 : i32, called_computations = [@beside], operand_layouts = [], result_layouts = [dense<0> : tensor<1xindex>]}
  %3 = stablehlo.custom_call @f() {api_version = 2 : i32, backend_config = "", called_computations = [@beside],
    operand_layouts = [], result_layouts = [dense<0> : tensor<1xindex>]} : () -> tensor<2xf32>
  return
}

// Ops of other dialects stand beside VHLO, and the casts between the two are gone after reading.
// CHECK-LABEL: func.func private @beside
// CHECK-NEXT: %0 = sdy.manual_computation(%arg0)
// CHECK-NEXT:   %3 = stablehlo.add %arg1, %arg1 {my.flag, sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}]>]>}
// CHECK-NEXT:   sdy.return %3
// CHECK-NEXT: }
// CHECK-NEXT: %1 = chlo.erf %0
// CHECK-NEXT: %2 = call @beside(%1) {no_inline}
// CHECK-NEXT: return %2
func.func private @beside(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%tile: tensor<2xf32>) {
    %sum = stablehlo.add %tile, %tile {my.flag, sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}]>]>} : tensor<2xf32>
    sdy.return %sum : tensor<2xf32>
  } : (tensor<4xf32>) -> tensor<4xf32>
  %1 = chlo.erf %0 : tensor<4xf32> -> tensor<4xf32>
  %2 = func.call @beside(%1) {no_inline} : (tensor<4xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}
