// RUN: split-file %s %t
// RUN: shardwright check %t/composite.mlir
// RUN: shardwright partition %t/composite.mlir | FileCheck %s --check-prefix=COMPOSITE
// COMPOSITE: stablehlo.composite "my.neg" %arg0 {decomposition = @neg} : (tensor<2x2xf32>) -> tensor<2x2xf32>
// COMPOSITE: @neg(%arg0: tensor<2x2xf32>

// The result reuses the operand's buffer, which tiles of other shapes could not.
// RUN: shardwright partition %t/alias.mlir | FileCheck %s --check-prefix=ALIAS
// ALIAS: @transpose_in_place{{.*}} : (tensor<4x4xf32>) -> tensor<4x4xf32>

// Only the batch is split: the kernel could not know which rows are asked of it.
// RUN: shardwright partition %t/result_only.mlir | FileCheck %s --check-prefix=OWN
// OWN: @factorize{{.*}} : (tensor<2x4xf32>) -> tensor<2x4xf32>

//--- composite.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> tensor<4x2xf32> {
  %0 = stablehlo.composite "my.neg" %x {decomposition = @neg, sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, j]) {i=4, j=2}, custom>} : (tensor<4x2xf32>) -> tensor<4x2xf32>
  return %0 : tensor<4x2xf32>
}
func.func private @neg(%x: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %0 = stablehlo.negate %x : tensor<4x2xf32>
  return %0 : tensor<4x2xf32>
}
//--- alias.mlir
sdy.mesh @mesh = <["x"=2]>
func.func @main(%x: tensor<4x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<4x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) {
  %0 = stablehlo.custom_call @transpose_in_place(%x) {output_operand_aliases = [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0, operand_tuple_indices = []>], sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([j, i]) {i=4, j=4}, custom>} : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}
//--- result_only.mlir
sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @main(%x: tensor<4x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<4x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) {
  %0 = stablehlo.custom_call @factorize(%x) {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, k]) {i=4, j=4, k=4}, custom>} : (tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}
