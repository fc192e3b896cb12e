// RUN: shardwright partition %s -o %t.mlir
// RUN: FileCheck %s --check-prefix=SDY < %t.mlir
// RUN: shardwright check %s --local %t.mlir
// SDY: sdy.mesh @mesh
// SDY: @main(%arg0: tensor<3x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>

// XLA takes the padded global signature, and would choose another layout for an fft's result.
// RUN: shardwright partition %s --emit=xla | sdy-opt | FileCheck %s --check-prefix=XLA --implicit-check-not=named_computation
// XLA: mhlo.num_partitions = 2
// XLA: @main(%arg0: tensor<6x4xf32>
// XLA-NEXT: sdy.manual_computation(%arg0) {{.*}} manual_axes={"x"} (%arg1: tensor<3x4xf32>)
// XLA: %[[FFT:.*]] = stablehlo.fft
// XLA-NEXT: @LayoutConstraint(%[[FFT]])

// RUN: shardwright partition %s --emit=plain --manifest %t.json | sdy-opt | FileCheck %s --check-prefix=PLAIN --implicit-check-not=sdy. --implicit-check-not=chlo.
// PLAIN: @main(%arg0: tensor<3x4xf32>) -> (tensor<5x4xf32>, tensor<5x3xcomplex<f32>>)

// The last tile ends with the tensor, before its padding.
// RUN: FileCheck %s --check-prefix=MANIFEST < %t.json
// MANIFEST: "partitions": 2
// MANIFEST: "name": "a"
// MANIFEST: "device": 1,{{[[:space:]]*}}"start": [{{[[:space:]]*}}3,{{[[:space:]]*}}0{{[[:space:]]*}}],{{[[:space:]]*}}"limit": [{{[[:space:]]*}}5,
// MANIFEST: "results"

// A failed run leaves the earlier output whole.
// RUN: not shardwright partition %t.mlir -o %t.mlir 2>&1 | FileCheck %s --check-prefix=AGAIN
// RUN: FileCheck %s --check-prefix=SDY < %t.mlir
// AGAIN: already the program of one device

// RUN: echo | not shardwright partition - 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: <stdin>{{.*}} the input holds no program

// RUN: not shardwright partition %s --emit=hlo 2>&1 | FileCheck %s --check-prefix=FORM
// FORM: --emit is sdy, xla or plain, not "hlo"

sdy.mesh @mesh = <["x"=2]>
func.func @main(%a: tensor<5x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>} loc("a"))
    -> (tensor<5x4xf32>, tensor<5x3xcomplex<f32>>) {
  %0 = sdy.named_computation<"inner">(%a) (%b: tensor<5x4xf32>) {
    %1 = chlo.erf %b : tensor<5x4xf32> -> tensor<5x4xf32>
    sdy.return %1 : tensor<5x4xf32>
  } : (tensor<5x4xf32>) -> tensor<5x4xf32>
  %2 = stablehlo.fft %0, type = RFFT, length = [4] : (tensor<5x4xf32>) -> tensor<5x3xcomplex<f32>>
  return %0, %2 : tensor<5x4xf32>, tensor<5x3xcomplex<f32>>
}
