// RUN: sdy-opt %s --mlir-print-op-generic | sdy-opt -o %t
// The round-trip test of the registry also demands that this file prints as it is written.
module {
  func.func @after_all(%arg0: !stablehlo.token, %arg1: !stablehlo.token) {
    %0 = stablehlo.after_all %arg0, %arg1 : !stablehlo.token
    return
  }
  func.func @create_token() {
    %0 = stablehlo.create_token : !stablehlo.token
    return
  }
  func.func @case(%arg0: tensor<i32>) {
    %0 = "stablehlo.case"(%arg0) ({
      stablehlo.return %arg0 : tensor<i32>
    }, {
      stablehlo.return %arg0 : tensor<i32>
    }) : (tensor<i32>) -> tensor<i32>
    return
  }
  func.func @if(%arg0: tensor<i1>, %arg1: tensor<2xf32>, %arg2: tensor<?xf32, #stablehlo.bounds<4>>) {
    %0 = "stablehlo.if"(%arg0) ({
      stablehlo.return %arg1 : tensor<2xf32>
    }, {
      stablehlo.return %arg2 : tensor<?xf32, #stablehlo.bounds<4>>
    }) : (tensor<i1>) -> tensor<?xf32, #stablehlo.bounds<4>>
    return
  }
  func.func @tuple(%arg0: tensor<2xf32>, %arg1: !stablehlo.token) {
    %0 = stablehlo.tuple %arg0, %arg1 : tuple<tensor<2xf32>, !stablehlo.token>
    return
  }
  func.func @get_tuple_element(%arg0: tuple<tensor<2xf32>, !stablehlo.token>) {
    %0 = stablehlo.get_tuple_element %arg0[1] : (tuple<tensor<2xf32>, !stablehlo.token>) -> !stablehlo.token
    return
  }
  func.func @optimization_barrier(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) {
    %0:2 = stablehlo.optimization_barrier %arg0, %arg1 : tensor<2xf32>, tensor<3xf32>
    return
  }
  func.func @while(%arg0: tensor<i1>) {
    %0 = stablehlo.while(%iterArg = %arg0) : tensor<i1>
    cond {
      stablehlo.return %iterArg : tensor<i1>
    } do {
      stablehlo.return %iterArg : tensor<i1>
    }
    return
  }
}
