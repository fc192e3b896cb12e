// Like ops are read, verified and printed once. What tells them apart may lie in their regions.
// RUN: sdy-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: sdy-opt %s --split-input-file --verify-diagnostics --mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC

// CHECK-LABEL: @bodies
// CHECK-COUNT-3: stablehlo.add %arg1, %arg2
// CHECK: stablehlo.add %arg2, %arg1
// CHECK: stablehlo.maximum %arg1, %arg2
// GENERIC-DAG: "stablehlo.add"(%arg9, %arg10)
// GENERIC-DAG: "stablehlo.add"(%arg7, %arg8)
// GENERIC-DAG: "stablehlo.add"(%arg5, %arg6)
func.func @bodies(%x: tensor<4xf32>) {
  %n0 = stablehlo.negate %x : tensor<4xf32>
  %n1 = stablehlo.negate %n0 : tensor<4xf32>
  %n2 = stablehlo.negate %n1 : tensor<4xf32>
  %0 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  %2 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  %3 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.add %b, %a : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  %4 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

// CHECK-LABEL: @implied
// CHECK: %0 = stablehlo.reduce(%arg0 init: %arg2) applies stablehlo.add
// CHECK: %1 = stablehlo.reduce(%arg1 init: %arg2) applies stablehlo.add
// CHECK: %2 = stablehlo.reduce(%arg0 init: %arg2) applies stablehlo.maximum
// CHECK: %3 = stablehlo.reduce(%arg1 init: %arg2) applies stablehlo.add
func.func @implied(%x: tensor<4xf32>, %y: tensor<4xf32>, %zero: tensor<f32>) {
  %0 = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  %1 = stablehlo.reduce(%y init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  %2 = stablehlo.reduce(%x init: %zero) applies stablehlo.maximum across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  %3 = stablehlo.reduce(%y init: %zero) applies stablehlo.add across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  %4 = stablehlo.negate %3 : tensor<f32>
  return
}

// -----

func.func @last_body_is_wrong(%x: tensor<4xf32>) {
  %n0 = stablehlo.negate %x : tensor<4xf32>
  %n1 = stablehlo.negate %n0 : tensor<4xf32>
  %n2 = stablehlo.negate %n1 : tensor<4xf32>
  %0 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %r : tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  // expected-error @+1 {{the region must take 2 arguments and return 1}}
  %1 = "stablehlo.all_reduce"(%x) <{replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %r = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %r, %r : tensor<f32>, tensor<f32>
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return
}
