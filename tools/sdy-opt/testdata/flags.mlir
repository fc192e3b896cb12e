// RUN: sdy-opt %s --verify-roundtrip | FileCheck %s --check-prefix=ALIAS
// ALIAS: #map = affine_map<(d0) -> (d0 + 1)>
// ALIAS: memref<4xf32, #map>

// RUN: sdy-opt %s --mlir-print-local-scope --mlir-print-debuginfo | FileCheck %s --check-prefix=LOCAL --implicit-check-not '#'
// LOCAL: memref<4xf32, affine_map<(d0) -> (d0 + 1)>> loc("m")
// LOCAL: arith.addi {{.*}} loc("sum"("a.py":1:2))

// RUN: sdy-opt %s --strip-debuginfo --mlir-print-debuginfo | FileCheck %s --check-prefix=STRIP --implicit-check-not '"'
// STRIP: #loc = loc(unknown)

// RUN: sdy-opt %s --canonicalize='top-down=false region-simplify=aggressive max-iterations=10 test-convergence' | FileCheck %s --check-prefix=ALL
// ALL:      arith.addi %arg1, %c1_i32
// ALL-NEXT: return
// RUN: sdy-opt %s --canonicalize='region-simplify=disabled disable-patterns=constant-last' | FileCheck %s --check-prefix=SOME
// SOME:      arith.addi %c1_i32, %arg1
// SOME-NEXT: cf.br
// RUN: not sdy-opt %s --canonicalize='enable-patterns=constant-lsat' 2>&1 | FileCheck %s --check-prefix=TYPO
// TYPO: did you mean "constant-last"?

// RUN: sdy-opt %s --canonicalize=max-iterations=1
// RUN: not sdy-opt %s --cse --canonicalize='max-iterations=1 test-convergence' --mlir-print-ir-after-failure 2>&1 | FileCheck %s --check-prefix=FAILED
// FAILED-NOT: cse
// FAILED:     IR Dump After canonicalize Failed
// FAILED:     "arith.addi"
// FAILED:     error: canonicalize: rewriting has not settled

// RUN: sdy-opt %s --sdy-insert-explicit-reshards=enable-full-version=true
// RUN: not sdy-opt %s --sdy-basic-propagate 2>&1 | FileCheck %s --check-prefix=ABSENT
// RUN: not sdy-opt %s --pass-pipeline='builtin.module(func.func(sdy-basic-propagate))' 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: there is no pass "sdy-basic-propagate" here; --sdy-propagation-pipeline

func.func @f(%m: memref<4xf32, affine_map<(i) -> (1 + i)>> loc("m"), %x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %sum = arith.addi %one, %x : i32 loc("sum"("a.py":1:2))
  cf.br ^next
^next:
  return %sum : i32
}
