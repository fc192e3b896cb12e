// Each function fails with an error at its op.

// RUN: not shardwright run %s --func differs 2>&1 | FileCheck %s --check-prefix=DIFFERS
func.func @differs() {
  %x = stablehlo.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  // DIFFERS: errors.mlir:[[@LINE+1]]:3: error: {{.*}} at index [1 0]: got 3, expected 3.001 within 0.0001
  check.expect_almost_eq_const %x, dense<[[1.0, 2.0], [3.001, 5.0]]> : tensor<2x2xf32>
  return
}

// RUN: not shardwright run %s --func far 2>&1 | FileCheck %s --check-prefix=FAR
func.func @far() {
  %x = stablehlo.constant dense<0x3F800000> : tensor<2xf32>
  %y = stablehlo.constant dense<[0x3F7FFFFD, 0x3F800004]> : tensor<2xf32>
  // FAR: errors.mlir:[[@LINE+1]]:3: error: {{.*}} at index [1]: {{.*}} 0 to 3 ULP
  stablehlo.custom_call @check.expect_close(%x, %y) : (tensor<2xf32>, tensor<2xf32>) -> ()
  return
}

// RUN: not shardwright run %s --func unknown 2>&1 | FileCheck %s --check-prefix=UNKNOWN
func.func @unknown() {
  // UNKNOWN: errors.mlir:[[@LINE+1]]:3: error: stablehlo.custom_call: cannot run @flash_attention
  stablehlo.custom_call @flash_attention() : () -> ()
  return
}

// RUN: not shardwright run %s --func huge 2>&1 | FileCheck %s --check-prefix=HUGE
func.func @huge() {
  // HUGE: errors.mlir:[[@LINE+2]]:8: error: {{.*}}memory limit of 8GiB: it needs 3.7TiB
  // HUGE: --max-memory 3.7TiB
  %0 = stablehlo.constant dense<1.0> : tensor<1000000x1000000xf32>
  return
}

// RUN: not shardwright run %s --func endless 2>&1 | FileCheck %s --check-prefix=ENDLESS
func.func @endless() {
  // ENDLESS: errors.mlir:[[@LINE+1]]:3: error: func.call: calls nest more than 10000 deep
  func.call @endless() : () -> ()
  return
}

// RUN: not shardwright run %s --func misshapen 2>&1 | FileCheck %s --check-prefix=MISSHAPEN
func.func @misshapen() {
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %three = stablehlo.constant dense<3> : tensor<1xi32>
  %0 = stablehlo.dynamic_iota %two, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
  %1 = stablehlo.dynamic_iota %three, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
  // MISSHAPEN: errors.mlir:[[@LINE+1]]:8: error: stablehlo.add: the sizes [2] and [3] must be equal
  %2 = stablehlo.add %0, %1 : tensor<?xi32>
  return
}

// RUN: not shardwright run %s --func gathers 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: not shardwright run %s --func crossed 2>&1 | FileCheck %s --check-prefix=CROSSED
// RUN: not shardwright run %s --func abandoned 2>&1 | FileCheck %s --check-prefix=ABANDONED
// RUN: not shardwright run %s --func failing 2>&1 | FileCheck %s --check-prefix=FAILING
func.func @gathers() {
  %x = stablehlo.constant dense<1> : tensor<1xi32>
  // ALONE: errors.mlir:[[@LINE+4]]:8: error: {{.*}}names replica 1, but the run has a grid of 1 by 1
  // CROSSED: errors.mlir:[[@LINE+3]]:8: error: stablehlo.all_gather: deadlock: device 0 waits here for device 1
  // ABANDONED: errors.mlir:[[@LINE+2]]:8: error: stablehlo.all_gather: deadlock: device 1 waits here for device 0
  // ABANDONED: every other device has finished
  %0 = "stablehlo.all_gather"(%x) {all_gather_dim = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<1xi32>) -> tensor<2xi32>
  return
}

func.func @broadcasts() {
  %x = stablehlo.constant dense<1> : tensor<1xi32>
  // CROSSED: errors.mlir:[[@LINE+1]]:8: note: device 1 waits at this stablehlo.collective_broadcast for device 0
  %0 = "stablehlo.collective_broadcast"(%x) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<1xi32>) -> tensor<1xi32>
  return
}

func.func @idles() {
  return
}

func.func @crossed() {
  "interpreter.run_parallel"() {programs = [[@gathers], [@broadcasts]]} : () -> ()
  return
}

func.func @abandoned() {
  "interpreter.run_parallel"() {programs = [[@idles], [@gathers]]} : () -> ()
  return
}

// The cause is reported, and not the wait that follows from it.
// FAILING: error: stablehlo.custom_call: cannot run @flash_attention
// FAILING: on device 1
func.func @failing() {
  "interpreter.run_parallel"() {programs = [[@gathers], [@unknown]]} : () -> ()
  return
}

// RUN: not shardwright run %s --func starves 2>&1 | FileCheck %s --check-prefix=STARVES
func.func @starves(%token: !stablehlo.token) {
  // STARVES: errors.mlir:[[@LINE+1]]:10: error: {{.*}}waits here for an entry in the infeed queue, which is empty
  %0:2 = "stablehlo.infeed"(%token) : (!stablehlo.token) -> (tensor<i32>, !stablehlo.token)
  return
}
