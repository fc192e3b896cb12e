// RUN: sdy-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: func @identities
// CHECK-NEXT:    %[[ZERO:.*]] = arith.constant 0 : i32
// CHECK-NEXT:    return %arg0, %arg0, %[[ZERO]], %arg1
func.func @identities(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %zero = arith.constant 0 : i32
  %0 = arith.addi %zero, %a : i32
  %1 = arith.subi %a, %b : i32
  %2 = arith.addi %b, %1 : i32
  %3 = arith.xori %a, %a : i32
  %4 = arith.extsi %b : i32 to i64
  %5 = arith.trunci %4 : i64 to i32
  return %0, %2, %3, %5 : i32, i32, i32, i32
}

// StableHLO's operands stay as they are written.
// CHECK-LABEL: func @constants_last
// CHECK:         arith.muli %arg0, %cst
// CHECK-NEXT:    arith.cmpi sgt, %arg0, %cst
// CHECK-NEXT:    stablehlo.multiply %cst, %arg0
func.func @constants_last(%a: tensor<2xi32>) -> (tensor<2xi32>, tensor<2xi1>, tensor<2xi32>) {
  %c = arith.constant dense<[2, 3]> : tensor<2xi32>
  %0 = arith.muli %c, %a : tensor<2xi32>
  %1 = arith.cmpi slt, %c, %a : tensor<2xi32>
  %2 = stablehlo.multiply %c, %a : tensor<2xi32>
  return %0, %1, %2 : tensor<2xi32>, tensor<2xi1>, tensor<2xi32>
}

// CHECK-LABEL: func @values
// CHECK-DAG:     arith.constant dense<[2, -56]> : vector<2xi8>
// CHECK-DAG:     arith.constant 85070591730234615847396907784232501249 : i128
// CHECK-DAG:     arith.constant 1065353216 : i32
// CHECK-DAG:     arith.constant 1.500000e+00 : bf16
// CHECK-NEXT:    return
func.func @values() -> (vector<2xi8>, i128, i32, bf16) {
  %v = arith.constant dense<[1, 100]> : vector<2xi8>
  %w = arith.constant 9223372036854775807 : i128
  %f = arith.constant 1.0 : f32
  %h = arith.constant 1.5 : f16
  %0 = arith.addi %v, %v : vector<2xi8>
  %1 = arith.muli %w, %w : i128
  %2 = arith.bitcast %f : f32 to i32
  %3 = arith.convertf %h : f16 to bf16
  return %0, %1, %2, %3 : vector<2xi8>, i128, i32, bf16
}

// Adding 0.0 changes -0.0, and the way through i32 loses bits. A flag does not survive regrouping.
// CHECK-LABEL: func @kept
// CHECK:         arith.addf
// CHECK-NEXT:    arith.index_cast
// CHECK-NEXT:    arith.index_cast
// CHECK-NEXT:    arith.addi %arg1, %c2 : index
func.func @kept(%x: f32, %n: index) -> (f32, index, index) {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1 : index
  %0 = arith.addf %x, %zero : f32
  %1 = arith.index_cast %n : index to i32
  %2 = arith.index_cast %1 : i32 to index
  %3 = arith.addi %n, %one overflow<nsw> : index
  %4 = arith.addi %3, %one overflow<nsw> : index
  return %0, %2, %4 : f32, index, index
}
