// RUN: sdy-opt %s --canonicalize | FileCheck %s
// RUN: sdy-opt %s --loop-invariant-code-motion | FileCheck %s --check-prefix=HOIST
// RUN: sdy-opt %s --convert-scf-to-cf | FileCheck %s --check-prefix=CF

func.func private @use(index)

// CHECK-LABEL: func @one_trip
// CHECK-NEXT:    %[[R:.*]] = arith.select %arg1, %arg0, %arg2
// CHECK-NEXT:    return %[[R]]
// CF-LABEL: func @one_trip
// CF:         cf.br ^bb1(%c0, %arg0 : index, index)
// CF-NEXT:  ^bb1(%[[I:.*]]: index, %[[X:.*]]: index):
// CF-NEXT:    %[[GO:.*]] = arith.cmpi slt, %[[I]], %c1
// CF-NEXT:    cf.cond_br %[[GO]], ^bb2, ^bb7
// CF:         arith.addi %[[I]], %c1
// CF:       ^bb7:
// CF-NEXT:    return %[[X]]
func.func @one_trip(%a: index, %c: i1, %b: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%x = %a) -> index {
    %y = scf.if %c -> index {
      scf.yield %x : index
    } else {
      scf.yield %b : index
    }
    scf.yield %y : index
  }
  return %r : index
}

// A division by an unknown number may not run unless the loop does.
// HOIST-LABEL: func @invariants
// HOIST-NEXT:    arith.constant 2
// HOIST-NEXT:    arith.divsi %arg0, %c2
// HOIST-NEXT:    scf.for
// HOIST-NEXT:      arith.addi
// HOIST-NEXT:      scf.for
// HOIST-NEXT:        arith.divsi %{{.*}}, %arg0
func.func @invariants(%n: index) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      %c2 = arith.constant 2 : index
      %half = arith.divsi %n, %c2 : index
      %row = arith.addi %half, %i : index
      %risky = arith.divsi %row, %n : index
      func.call @use(%risky) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: func @neighbours
// CHECK-NEXT:    scf.if %arg0 {
// CHECK-NEXT:      func.call @use(%arg1)
// CHECK-NEXT:      func.call @use(%arg2)
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @neighbours(%c: i1, %a: index, %b: index) {
  scf.if %c {
    func.call @use(%a) : (index) -> ()
  } else {
  }
  scf.if %c {
    scf.if %c {
      func.call @use(%b) : (index) -> ()
    }
  }
  return
}

// CF-LABEL: func @threads
// CF-COUNT-2: cf.cond_br
// CF-NOT:     scf.
func.func @threads(%n: index) {
  scf.forall (%i, %j) in (%n, 4) {
    func.call @use(%j) : (index) -> ()
  }
  return
}
