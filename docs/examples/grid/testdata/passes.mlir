// RUN: grid-opt %s --verify-roundtrip --canonicalize --cse --loop-invariant-code-motion | FileCheck %s
// RUN: grid-opt %s --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: grid-opt %s --grid-unpack --reconcile-unrealized-casts | FileCheck %s --check-prefix=UNPACK

// Clauses come in any order, and each operand stays in its group.
// CHECK-LABEL: func @groups
// CHECK-NEXT:    grid.fill %arg0 from %arg1 to %arg2, %arg1, %arg2 wrap <{stride = 3 : i64}> : !grid.of<4x?xf32>
// CHECK-NEXT:    return
// GENERIC: "grid.fill"(%{{.*}}) <{operandSegmentSizes = array<i32: 1, 1, 3, 0>, stride = 3 : i64, wrap}>
func.func @groups(%g: !grid.of<4x?xf32>, %i: index, %j: index, %x: f32) {
  grid.fill %g wrap to %j, %i, %j from %i <{stride = 3}> : !grid.of<4x?xf32>
  grid.fill %g with %x from %i to %i : !grid.of<4x?xf32>
  return
}

// Reads merge until something writes. Allocations never do, and go if they are unused.
// CHECK-LABEL: func @effects
// CHECK-NEXT:    %[[A:.*]] = grid.new
// CHECK-NEXT:    %[[B:.*]] = grid.new
// CHECK-NEXT:    %[[X:.*]] = grid.sum %[[A]]
// CHECK-NEXT:    grid.fill %[[B]] with %[[X]]
// CHECK-NEXT:    %[[Y:.*]] = grid.sum %[[A]]
// CHECK-NEXT:    return %[[X]], %[[Y]]
func.func @effects() -> (f32, f32) {
  %a = grid.new : !grid.of<2xf32>
  %b = grid.new : !grid.of<2xf32>
  %unused = grid.new : !grid.of<2xf32>
  %0 = grid.sum %a : !grid.of<2xf32>
  %1 = grid.sum %a : !grid.of<2xf32>
  grid.fill %b with %1 : !grid.of<2xf32>
  %2 = grid.sum %a : !grid.of<2xf32>
  %3 = grid.sum %b : !grid.of<2xf32>
  return %0, %2 : f32, f32
}

// The edges alone let passes drop the dead count, and hoist the product but not the read.
// CHECK-LABEL: func @flow
// CHECK-NEXT:    arith.mulf %arg1, %arg1
// CHECK-NEXT:    grid.loop %arg1 {
// CHECK-NEXT:    ^bb0(%{{.*}}: f32):
// CHECK-NEXT:      grid.sum
// CHECK-NOT:       addi
func.func @flow(%g: !grid.of<2xf32>, %x: f32, %n: i32) -> f32 {
  %r:2 = grid.loop %n, %x {
  ^bb0(%count: i32, %total: f32):
    %square = arith.mulf %x, %x : f32
    %sum = grid.sum %g : !grid.of<2xf32>
    %0 = arith.mulf %sum, %square : f32
    %1 = arith.addf %total, %0 : f32
    %more = arith.addi %count, %n : i32
    grid.next %more, %1 : i32, f32
  } : (i32, f32) -> (i32, f32)
  return %r#1 : f32
}

// UNPACK-LABEL: func @signatures(%arg0: memref<2xf32>, %arg1: i1, %arg2: i1, %arg3: i8) -> (memref<2xf32>, i1)
// UNPACK-NEXT:    %[[R:.*]]:2 = grid.loop %arg0, %arg1 {
// UNPACK:         cf.cond_br %arg2, ^bb1, ^bb2(%[[R]]#0, %[[R]]#1 : memref<2xf32>, i1)
// UNPACK:           default: ^bb2(%arg0, %arg1 : memref<2xf32>, i1),
// UNPACK-NEXT:      1: ^bb1,
// UNPACK-NEXT:      2: ^bb2(%[[R]]#0, %[[R]]#1 : memref<2xf32>, i1)
// UNPACK-NOT:     cast
func.func @signatures(%g: !grid.of<2xf32>, %c: i1, %n: i8) -> !grid.of<2xf32> {
  %r = grid.loop %g {
  ^bb0(%h: !grid.of<2xf32>):
    grid.next %h : !grid.of<2xf32>
  } : (!grid.of<2xf32>) -> !grid.of<2xf32>
  cf.cond_br %c, ^pick, ^end(%r : !grid.of<2xf32>)
^pick:
  cf.switch %n : i8, [default: ^end(%g : !grid.of<2xf32>), 1: ^pick, 2: ^end(%r : !grid.of<2xf32>)]
^end(%result: !grid.of<2xf32>):
  return %result : !grid.of<2xf32>
}
