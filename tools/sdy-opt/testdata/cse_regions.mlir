// RUN: sdy-opt %s --cse | FileCheck %s

// Ops with regions merge only if the bodies compute the same from the same values.
// CHECK-LABEL: func @bodies
// CHECK: return %0, %0, %1, %2, %3 :
func.func @bodies(%x: tensor<f32>, %y: tensor<f32>) -> (tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>) {
  %first = "stablehlo.map"(%x, %y) <{dimensions = array<i64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.subtract %a, %b : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %same = "stablehlo.map"(%x, %y) <{dimensions = array<i64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.subtract %a, %b : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %swapped = "stablehlo.map"(%x, %y) <{dimensions = array<i64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.subtract %b, %a : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %outer = "stablehlo.map"(%x, %y) <{dimensions = array<i64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.subtract %a, %x : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  %longer = "stablehlo.map"(%x, %y) <{dimensions = array<i64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.subtract %a, %b : tensor<f32>
    %n = stablehlo.negate %r : tensor<f32>
    stablehlo.return %n : tensor<f32>
  }) : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %first, %same, %swapped, %outer, %longer : tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>, tensor<f32>
}
