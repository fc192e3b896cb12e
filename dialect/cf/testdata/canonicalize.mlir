// RUN: sdy-opt %s --allow-unregistered-dialect --canonicalize | FileCheck %s
// RUN: sdy-opt %s --allow-unregistered-dialect --inline | FileCheck %s --check-prefix=INLINE

// CHECK-LABEL: func @known
// CHECK-NEXT:    return %arg1
func.func @known(%a: i32, %b: i32) -> i32 {
  %true = arith.constant true
  %flag = arith.constant -1 : i8
  cf.assert %true, "never"
  cf.cond_br %true, ^switch, ^end(%a : i32)
^switch:
  cf.switch %flag : i8, [default: ^end(%a : i32), 255: ^end(%b : i32)]
^unreachable:
  "t.effect"() : () -> ()
  cf.br ^unreachable
^end(%r: i32):
  return %r : i32
}

// The sum only feeds itself. Nothing tells what t.br passes, so that argument stays.
// CHECK-LABEL: func @dead_argument
// CHECK-NEXT:    cf.br ^bb1
// CHECK-NEXT:  ^bb1:
// CHECK-NEXT:    "t.test"
// CHECK-NEXT:    cf.cond_br %0, ^bb1, ^bb2(%arg0 : i32)
// CHECK-NEXT:  ^bb2(%{{.*}}: i32):
func.func @dead_argument(%a: i32) {
  cf.br ^loop(%a : i32)
^loop(%sum: i32):
  %more = arith.addi %sum, %a : i32
  %c = "t.test"() : () -> i1
  cf.cond_br %c, ^via(%more : i32), ^other(%a : i32)
^via(%x: i32):
  cf.br ^loop(%x : i32)
^other(%unused: i32):
  "t.br"(%a)[^other] : (i32) -> ()
}

// CHECK-LABEL: func @spin
// CHECK:         cf.br
func.func @spin() {
  cf.br ^a
^a:
  cf.br ^b
^b:
  cf.br ^a
}

// The body of scf.if has room for only one block.
// INLINE-LABEL: func @calls
// INLINE-NOT:     call
// INLINE:         scf.if
// INLINE-NEXT:      func.call @known
func.func @calls(%a: i32, %c: i1) -> i32 {
  %0 = call @known(%a, %a) : (i32, i32) -> i32
  scf.if %c {
    %1 = func.call @known(%0, %a) : (i32, i32) -> i32
  }
  return %0 : i32
}
