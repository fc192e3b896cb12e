// RUN: sdy-opt %s --stablehlo-refine-arguments='types=tensor<6x2xf32>' -o %t.wrapped
// RUN: FileCheck %s --check-prefix=ARGS < %t.wrapped
// RUN: sdy-opt %t.wrapped --stablehlo-refine-shapes -o %t.refined
// RUN: FileCheck %s --check-prefix=SHAPES --implicit-check-not='?' < %t.refined
// RUN: sdy-opt %t.refined --stablehlo-canonicalize-dynamism --stablehlo-check-shape-assertions -o %t.static
// RUN: FileCheck %s --check-prefix=STATIC --implicit-check-not=dynamic_ --implicit-check-not=custom_call < %t.static
// RUN: shardwright run %t.static

// RUN: not sdy-opt %s --stablehlo-refine-arguments='types=tensor<1x2xf32>' --stablehlo-refine-shapes --stablehlo-check-shape-assertions 2>&1 \
// RUN:   | FileCheck %s --check-prefix=FALSE
// FALSE: error: stablehlo.custom_call: the program rules out these sizes: 1 rows are too few
// RUN: not sdy-opt %s --stablehlo-check-shape-assertions 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: the condition of this @shape_assertion is not a constant
// RUN: sdy-opt %s --stablehlo-check-shape-assertions='enable-shape-assertions=false' | not grep shape_assertion
// RUN: not sdy-opt %s --stablehlo-refine-arguments='types=tensor<6x3xf32>' 2>&1 | FileCheck %s --check-prefix=OTHER
// OTHER: argument 0 is a tensor<?x2xf32>, which cannot be refined to tensor<6x3xf32>
// RUN: not sdy-opt %s --stablehlo-refine-arguments='types=tensor<6x2xf32>,tensor<f32>' 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT: it has 1 arguments, but 2 types are given

// ARGS: @main(%arg0: tensor<6x2xf32>) -> (tensor<?xf32>, tensor<?x2xf32>)
// ARGS: custom_call @stablehlo.shape_refinement_operand_wrapper(%arg0, %c) {indices_of_shape_operands = dense<1> : tensor<1xi64>} {{.*}} -> tensor<?x2xf32>

// SHAPES: @main(%arg0: tensor<6x2xf32>) -> (tensor<12xf32>, tensor<6x2xf32>)
// SHAPES: @shape_assertion
// SHAPES: stablehlo.dynamic_reshape {{.*}} -> tensor<12xf32>
// STATIC: stablehlo.reshape %arg0 : (tensor<6x2xf32>) -> tensor<12xf32>
func.func @main(%x: tensor<?x2xf32>) -> (tensor<?xf32>, tensor<?x2xf32>) {
  %two = stablehlo.constant dense<2> : tensor<i32>
  %n = stablehlo.get_dimension_size %x, dim = 0 : (tensor<?x2xf32>) -> tensor<i32>
  %enough = stablehlo.compare GE, %n, %two : (tensor<i32>, tensor<i32>) -> tensor<i1>
  stablehlo.custom_call @shape_assertion(%enough, %n) {error_message = "{0} rows are too few", has_side_effect = true} : (tensor<i1>, tensor<i32>) -> ()
  %size = func.call @double(%n) : (tensor<i32>) -> tensor<i32>
  %shape = stablehlo.reshape %size : (tensor<i32>) -> tensor<1xi32>
  %flat = stablehlo.dynamic_reshape %x, %shape : (tensor<?x2xf32>, tensor<1xi32>) -> tensor<?xf32>
  // SHAPES: call @count() : () -> tensor<6xf32>
  // SHAPES: call @count_{{[0-9]+}}() : () -> tensor<12xf32>
  %short = func.call @count(%n) : (tensor<i32>) -> tensor<?xf32>
  %long = func.call @count(%size) : (tensor<i32>) -> tensor<?xf32>
  %sum = stablehlo.add %flat, %long : tensor<?xf32>
  // SHAPES: stablehlo.while({{.*}}) : tensor<6x2xf32>, tensor<6xf32>
  %loop:2 = stablehlo.while(%a = %x, %b = %short) : tensor<?x2xf32>, tensor<?xf32>
  cond {
    %no = stablehlo.constant dense<false> : tensor<i1>
    stablehlo.return %no : tensor<i1>
  } do {
    %next = stablehlo.convert %a : tensor<?x2xf32>
    stablehlo.return %next, %b : tensor<?x2xf32>, tensor<?xf32>
  }
  return %sum, %loop#0 : tensor<?xf32>, tensor<?x2xf32>
}

// SHAPES-NOT: @double
func.func private @double(%n: tensor<i32>) -> tensor<i32> {
  %0 = stablehlo.add %n, %n : tensor<i32>
  return %0 : tensor<i32>
}

// STATIC: stablehlo.iota dim = 0 : tensor<6xf32>
// STATIC: stablehlo.iota dim = 0 : tensor<12xf32>
func.func private @count(%n: tensor<i32> {jax.global_constant = "n"}) -> tensor<?xf32> {
  %shape = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
  %0 = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
