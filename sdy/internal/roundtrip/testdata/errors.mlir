// RUN: sdy-opt %s --split-input-file --sdy-import-mhlo-shardings --verify-diagnostics

// expected-error @+1 {{xla.sdy.sharding, at column 23 of its text: expected}}
func.func private @f(tensor<4xf32> {mhlo.frontend_attributes = {xla.sdy.sharding = "#sdy.sharding<@mesh, [x]>"}})

// -----

// expected-error @+1 {{@mesh}}
func.func private @f(tensor<4xf32> {mhlo.frontend_attributes = {xla.sdy.sharding = "#sdy.sharding<@mesh, [{}]>"}})

// -----

// expected-error @+1 {{xla.sdy.meshes defines @mesh, which the module defines otherwise}}
module attributes {mhlo.frontend_attributes = {xla.sdy.meshes = "{mesh = #sdy.mesh<[\22x\22=2]>}"}} {
  sdy.mesh @mesh = <["x"=4]>
}

// -----

func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{@xla.sdy.FuncResultSharding needs one sharding in xla.sdy.sharding, but has 0}}
  %0 = stablehlo.custom_call @xla.sdy.FuncResultSharding(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{xla.sdy.sharding_group_id must spell an integer}}
  stablehlo.custom_call @xla.sdy.ShardingGroup(%x) {xla.sdy.sharding_group_id = "unit"} : (tensor<4xf32>) -> ()
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{must be the results of one @xla.sdy.GlobalToLocalShape}}
  call @xla.sdy.manual_computation_body(%x) {xla.sdy.manual_axes = "#sdy<manual_axes{}>"} : (tensor<4xf32>) -> ()
  return
}
func.func @xla.sdy.manual_computation_body(%x: tensor<4xf32>) {
  return
}

// -----

func.func @xla.sdy.manual_computation_body() {
  // expected-error @+1 {{cannot call itself}}
  call @xla.sdy.manual_computation_body() {xla.sdy.manual_axes = "#sdy<manual_axes{}>"} : () -> ()
  return
}
