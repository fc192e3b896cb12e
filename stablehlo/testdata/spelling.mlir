// RUN: sdy-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// Clients put properties among the other attributes, and end functions with stablehlo.return.
// CHECK-LABEL: @client
// CHECK-NEXT: stablehlo.transpose %arg0, dims = [1, 0] {note}
// CHECK-NEXT: stablehlo.return
func.func @client(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = "stablehlo.transpose"(%x) {note, permutation = array<i64: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  "stablehlo.return"(%0) : (tensor<3x2xf32>) -> ()
}

// CHECK: @older_bounds(tensor<?x?xf32, #stablehlo.bounds<3, ?>>)
func.func private @older_bounds(tensor<?x?xf32, #stablehlo.type_extensions<bounds = [3, -1]>>)

// The short form of a reduce has no place for the attributes of its body.
// CHECK-LABEL: @annotated_reducer
// CHECK: reducer(
// CHECK-NEXT: stablehlo.add {{.*}} {my.note}
func.func @annotated_reducer(%x: tensor<2xf32>, %zero: tensor<f32>) {
  %0 = stablehlo.reduce(%x init: %zero) across dimensions = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<f32>
   reducer(%a: tensor<f32>, %b: tensor<f32>) {
    %1 = stablehlo.add %a, %b {my.note} : tensor<f32>
    stablehlo.return %1 : tensor<f32>
  }
  return
}

// -----
func.func @wrong_return(%x: tensor<2xf32>) -> tensor<3xf32> {
  // expected-error @+1 {{is declared to return (tensor<3xf32>)}}
  stablehlo.return %x : tensor<2xf32>
}

// -----
// expected-error @+1 {{needs as many bounds}}
func.func private @too_few_bounds(tensor<?x?xf32, #stablehlo.bounds<3>>)

// -----
// expected-error @+1 {{dimension 0 is static}}
func.func private @bound_on_static(tensor<2xf32, #stablehlo.bounds<3>>)

// -----
func.func @property_lines_below(%x: tensor<2xf32>) {
  stablehlo.custom_call @f(%x)
    // expected-error @+1 {{"has_side_effect" must be true or false}}
    {has_side_effect = 1} : (tensor<2xf32>) -> ()
  return
}
