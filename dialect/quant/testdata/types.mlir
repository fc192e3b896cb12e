// RUN: sdy-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: @f0(!quant.uniform<i8:f32, 5.000000e-01:-3>)
func.func private @f0(!quant.uniform<i8:f32, 0.5:-3>)
// CHECK: @f1(!quant.uniform<u4<1:14>:bf16, 2.000000e+00>)
func.func private @f1(!quant.uniform<ui4<1:14>:bf16, 2.0:0>)
// CHECK: @f2(!quant.uniform<i8:f32:1, {1.000000e+00:2,2.500000e-01}>)
func.func private @f2(!quant.uniform<si8<-128:127>:f32:1, {1.0:2, 0.25}>)

// -----
// expected-error @+1 {{1 to 32 bits}}
func.func private @f(!quant.uniform<i64:f32, 1.0>)

// -----
// expected-error @+1 {{a float expressed type}}
func.func private @f(!quant.uniform<i8:i32, 1.0>)

// -----
// expected-error @+1 {{expected a storage type}}
func.func private @f(!quant.uniform<f8:f32, 1.0>)

// -----
// expected-error @+1 {{within -128:127}}
func.func private @f(!quant.uniform<i8<-200:5>:f32, 1.0>)

// -----
// expected-error @+1 {{must be increasing}}
func.func private @f(!quant.uniform<i8<0:0>:f32, 1.0>)

// -----
// expected-error @+1 {{positive and finite}}
func.func private @f(!quant.uniform<i8:f32, 0.0>)

// -----
// expected-error @+1 {{cannot be the quantized dimension}}
func.func private @f(!quant.uniform<i8:f32:-1, {1.0}>)

// -----
// expected-error @+1 {{needs one scale}}
func.func private @f(!quant.uniform<i8:f32:0, {}>)
