// RUN: sdy-opt --sdy-prepare --split-input-file %s | filecheck %s

// CHECK-LABEL: func @recursive
// CHECK-NEXT: call @again
func.func @recursive(%x: tensor<f32>) -> tensor<f32> {
  %0 = call @again(%x) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func private @again(%x: tensor<f32>) -> tensor<f32> {
  %0 = call @again(%x) : (tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// Size counts after a function's own calls are inlined: @times16 is copied, and @times64 is too large.
// CHECK-LABEL: func @large
// CHECK-COUNT-2: call @times64
// CHECK: func private @times64
// CHECK-COUNT-64: stablehlo.sine
// CHECK-NOT: func private
func.func @large(%x: tensor<f32>) -> tensor<f32> {
  %0 = call @times64(%x) : (tensor<f32>) -> tensor<f32>
  %1 = call @times64(%0) : (tensor<f32>) -> tensor<f32>
  return %1 : tensor<f32>
}
func.func private @times64(%0: tensor<f32>) -> tensor<f32> {
  %1 = call @times16(%0) : (tensor<f32>) -> tensor<f32>
  %2 = call @times16(%1) : (tensor<f32>) -> tensor<f32>
  %3 = call @times16(%2) : (tensor<f32>) -> tensor<f32>
  %4 = call @times16(%3) : (tensor<f32>) -> tensor<f32>
  return %4 : tensor<f32>
}
func.func private @times16(%0: tensor<f32>) -> tensor<f32> {
  %1 = call @times4(%0) : (tensor<f32>) -> tensor<f32>
  %2 = call @times4(%1) : (tensor<f32>) -> tensor<f32>
  %3 = call @times4(%2) : (tensor<f32>) -> tensor<f32>
  %4 = call @times4(%3) : (tensor<f32>) -> tensor<f32>
  return %4 : tensor<f32>
}
func.func private @times4(%0: tensor<f32>) -> tensor<f32> {
  %1 = stablehlo.sine %0 : tensor<f32>
  %2 = stablehlo.sine %1 : tensor<f32>
  %3 = stablehlo.sine %2 : tensor<f32>
  %4 = stablehlo.sine %3 : tensor<f32>
  return %4 : tensor<f32>
}

// -----

// The collective is written for an operand without a sharding.
// CHECK-LABEL: func @collective
// CHECK-NEXT: call @slices
sdy.mesh @mesh = <["x"=2]>
func.func @collective(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<8xf32> {
  %0 = call @slices(%x) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}
func.func private @slices(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = sdy.all_slice [{"x"}] %x out_sharding=<@mesh, [{"x"}]> : tensor<8xf32>
  return %0 : tensor<8xf32>
}
