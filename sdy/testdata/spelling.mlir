// Other spellings print in the one canonical form.
// RUN: sdy-opt %s | FileCheck %s

// CHECK: sdy.mesh @mesh = <["x"=2, "y"=2]>
sdy.mesh @mesh = <["x" = 2, "y" = 2], device_ids = [0, 1, 2, 3]>

func.func @main(%a: tensor<8x8xf32>) {
  // CHECK: <@mesh, [{}, {}], replicated={"y"}, unreduced={"x"}>
  %0 = sdy.reshard %a <@mesh,[{},{}], unreduced=sum{"x"}, replicated={"y"}> : tensor<8x8xf32>
  // CHECK: sdy.constant dense<1> : tensor<i32>
  %1 = sdy.constant() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  return
}
