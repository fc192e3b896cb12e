// RUN: sdy-opt %s --sdy-partition --split-input-file --verify-diagnostics

sdy.mesh @mesh = <["x"=2]>
func.func @main(%a: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<8xf32> {
  // expected-warning @below {{@mystery has no sharding rule}}
  %0 = stablehlo.custom_call @mystery(%a) : (tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

sdy.mesh @mesh = <["x"=2]>
// expected-error @below {{dimension 0 of tensor<?xf32> is split on {"x"}, but its size is dynamic}}
func.func @main(%a: tensor<?xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<?xf32> {
  return %a : tensor<?xf32>
}

// -----

// expected-error @below {{already the program of one device}}
module attributes {sdy.per_device = {}} {
}
