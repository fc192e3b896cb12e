// RUN: sdy-opt %s -o %t && sdy-opt %s --mlir-print-op-generic | sdy-opt | diff - %t
module {
  func.func @ops(%arg0: i32, %arg1: f32, %arg2: i1, %arg3: index, %arg4: tensor<?xf32>) {
    scf.for %arg5 = %arg3 to %arg3 step %arg3 {
    }
    %0:2 = scf.for %arg5 = %arg0 to %arg0 step %arg0 iter_args(%arg6 = %arg1, %arg7 = %arg2) -> (f32, i1)  : i32 {
      scf.yield {b} %arg6, %arg7 : f32, i1
    } {a}
    scf.for %arg5 = %arg0 to %arg0 step %arg0  : i32 {
    }
    scf.if %arg2 {
    } else {
    } {a}
    %1 = scf.if %arg2 -> (f32) {
      scf.yield %arg1 : f32
    } else {
      scf.yield %arg1 : f32
    }
    %2 = scf.while (%arg5 = %arg1) : (f32) -> f32 {
      scf.condition(%arg2) {a} %arg5 : f32
    } do {
    ^bb0(%arg5: f32):
      scf.yield %arg5 : f32
    } attributes {a}
    scf.while : () -> () {
      scf.condition(%arg2)
    } do {
      scf.yield
    }
    %3 = scf.execute_region -> f32 {
      scf.yield %arg1 : f32
    } {a}
    scf.execute_region {
      scf.yield
    }
    %4 = scf.index_switch %arg3 {a} -> f32 
    case 2 {
      scf.yield %arg1 : f32
    }
    case -5 {
      scf.yield %arg1 : f32
    }
    default {
      scf.yield %arg1 : f32
    }
    scf.index_switch %arg3 
    case 2 {
      scf.yield
    }
    default {
    }
    scf.index_switch %arg3 
    default {
    }
    scf.parallel (%arg5, %arg6) = (%arg3, %arg3) to (%arg3, %arg3) step (%arg3, %arg3) {
      scf.reduce 
    } {a}
    %5:2 = scf.parallel (%arg5) = (%arg3) to (%arg3) step (%arg3) init (%arg1, %arg0) -> (f32, i32) {
      scf.reduce(%arg1, %arg0 : f32, i32) {
      ^bb0(%arg6: f32, %arg7: f32):
        scf.reduce.return %arg6 : f32
      }, {
      ^bb0(%arg6: i32, %arg7: i32):
        scf.reduce.return %arg6 {a} : i32
      } {a}
    }
    scf.forall (%arg5, %arg6) in (%arg3, 4) {
    }
    %6 = scf.forall (%arg5) = (1) to (%arg3) step (2) shared_outs(%arg6 = %arg4) -> (tensor<?xf32>) {
      scf.forall.in_parallel {
      } {a}
    } {mapping = []}
    scf.for unsigned %arg5 = %arg3 to %arg3 step %arg3 {
    }
    %7:2 = scf.index_switch %arg3 -> i32, f32 
    default {
      scf.yield %arg0, %arg1 : i32, f32
    }
    scf.execute_region no_inline {
      scf.yield
    }
    return
  }
}
