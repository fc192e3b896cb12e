// RUN: toy-opt %s --canonicalize | FileCheck %s

!number = !dual.number<tensor<f32>>

// CHECK-LABEL: @idle_loop
// CHECK-NEXT: return %arg0
func.func @idle_loop(%at: tensor<f32>) -> tensor<f32> {
  %x = dual.variable %at : tensor<f32>
  %y = dual.repeat 5 times %v = %x : !number {
    dual.yield %v : !number
  }
  %value = dual.value %y : !number
  return %value : tensor<f32>
}

// CHECK-LABEL: @busy_loop
// CHECK-NEXT: dual.repeat 5 times %[[V:.*]] = %arg0 : !dual.number<tensor<f32>> {
// CHECK-NEXT: dual.apply #dual.function<sin> to %[[V]]
func.func @busy_loop(%x: !number) -> !number {
  %y = dual.repeat 5 times %v = %x : !number {
    %sin = dual.apply #dual.function<sin> to %v : !number
    dual.yield %sin : !number
  }
  return %y : !number
}
