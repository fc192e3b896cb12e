// Computing in wider types must not round in only one of the programs, nor excuse a narrower type.
// RUN: shardwright check %s --local %S/Inputs/moved_bits.mlir
// RUN: sed 's/^  %%wide = .*/  %%half = stablehlo.convert %%sum : (tensor<4xf32>) -> tensor<4xbf16>  %%wide = stablehlo.convert %%half : (tensor<4xbf16>) -> tensor<4xf32>/' %S/Inputs/moved_bits.mlir | not shardwright check %s --local - 2>&1 | filecheck %s
// CHECK: error: result 0 differs

sdy.mesh @mesh = <["x"=2]>

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.sine %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
