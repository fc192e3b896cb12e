// RUN: sdy-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{two axes named}}
sdy.mesh @m = <["x"=2, "x"=2]>

// -----

// expected-error @+1 {{at least one device}}
sdy.mesh @m = <["x"=0]>

// -----

// expected-error @+1 {{limit of 1048576 devices}}
sdy.mesh @m = <["x"=1024, "y"=1025]>

// -----

// expected-error @+1 {{limit of 1048576 devices}}
sdy.mesh @m = <["x"=4294967296, "y"=4294967296]>

// -----

// expected-error @+1 {{is not between 0 and the limit}}
sdy.mesh @m = <[], device_ids=[1048576]>

// -----

// expected-error @+1 {{each of 0..1 once}}
sdy.mesh @m = <["x"=2], device_ids=[1, 1]>

// -----

// expected-error @+1 {{span 2 devices}}
sdy.mesh @m = <["x"=2], device_ids=[0]>

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{no sdy.mesh named @other}}
  %0 = sdy.reshard %a <@other, [{}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{lists 1 dimensions}}
  %0 = sdy.reshard %a <@m, [{}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{no axis "z"}}
  %0 = sdy.reshard %a <@m, [{"z"}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{used twice}}
  %0 = sdy.reshard %a <@m, [{"x"}, {}], replicated={"x"}> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{overlap}}
  %0 = sdy.reshard %a <@m, [{"y":(1)4}, {"y":(2)2}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{different factorizations}}
  %0 = sdy.reshard %a <@m, [{"y":(1)2}, {"y":(3)2}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{does not fit}}
  %0 = sdy.reshard %a <@m, [{"y":(1)5}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{write the two as "y":(1)4}}
  %0 = sdy.reshard %a <@m, [{"y":(1)2, "y":(2)2}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{is the whole axis}}
  %0 = sdy.reshard %a <@m, [{"x":(1)2}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{pre-size of at least 1}}
  %0 = sdy.reshard %a <@m, [{"x":(0)0}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{order of the mesh}}
  %0 = sdy.reshard %a <@m, [{}, {}], unreduced={"y", "x"}> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{cannot have priority}}
  %0 = sdy.reshard %a <@m, [{}p1, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{p01 is not a priority}}
  %0 = sdy.reshard %a <@m, [{"x"}p01, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{comes after all its axes}}
  %0 = sdy.reshard %a <@m, [{?, "x"}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{on a single device}}
  %0 = sdy.reshard %a <mesh<[], device_ids=[0]>, [{}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{no sharding to start from}}
  %0 = sdy.all_gather [{"x"}, {}] %a out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "y"}, {}]>}) {
  // expected-error @+1 {{only the most minor axes}}
  %0 = sdy.all_gather [{"x"}, {}] %a out_sharding=<@m, [{"y"}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) {
  // expected-error @+1 {{but out_sharding says}}
  %0 = sdy.all_slice [{"y"}, {}] %a out_sharding=<@m, [{"y", "x"}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) {
  // expected-error @+1 {{no axes move}}
  %0 = sdy.all_to_all [{}: 0->1] %a out_sharding=<@m, [{"x"}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) {
  // expected-error @+1 {{has no dimension 2}}
  %0 = sdy.all_to_all [{"x"}: 0->2] %a out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) {
  // expected-error @+1 {{holds no partial values}}
  %0 = sdy.all_reduce {"x"} %a out_sharding=<@m, [{"x"}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {}], unreduced=max{"x"}>}) {
  // expected-error @+1 {{combine by max, not by sum}}
  %0 = sdy.all_reduce {"x"} %a out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) {
  // expected-error @+1 {{from 2 shards to 12}}
  %0 = sdy.collective_permute %a out_sharding=<@m, [{"y"}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}) {
  // expected-error @+1 {{is not replicated along}}
  %0 = sdy.replicated_to_unreduced {"x"} %a out_sharding=<@m, [{"x"}, {}]> : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{stops nothing}}
  %0 = sdy.propagation_barrier %a allowed_direction=BOTH : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{but the body has}}
  %0 = sdy.manual_computation(%a) in_shardings=[<@m, [{"x"}, {}]>] out_shardings=[<@m, [{"x"}, {}]>] manual_axes={"x"} (%b: tensor<8x8xf32>) {
    sdy.return %b : tensor<8x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{manual axes must come before free ones}}
  %0 = sdy.manual_computation(%a) in_shardings=[<@m, [{"y", "x"}, {}]>] out_shardings=[<@m, [{"y", "x"}, {}]>] manual_axes={"x"} (%b: tensor<4x8xf32>) {
    sdy.return %b : tensor<4x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{do not divide}}
  %0 = sdy.manual_computation(%a) in_shardings=[<@m, [{"y"}, {}]>] out_shardings=[<@m, [{"y"}, {}]>] manual_axes={"y"} (%b: tensor<1x8xf32>) {
    sdy.return %b : tensor<1x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{does not name factors}}
  %0 = stablehlo.abs %a {sdy.sharding_rule = #sdy.op_sharding_rule<([a, j])->([i, j]) {i=8, j=8}>} : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{factor k has no size}}
  %0 = stablehlo.abs %a {sdy.sharding_rule = #sdy.op_sharding_rule<([i, k])->([i, j]) {i=8, j=8}>} : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{a result cannot have it}}
  %0 = stablehlo.abs %a {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, j]) {i=8, j=8} reduction={j}>} : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-error @+1 {{only one of}}
  %0 = stablehlo.abs %a {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, j]) {i=8, j=8} need_replication={j} permutation={j}>} : tensor<8x8xf32>
  return
}

// -----

sdy.mesh @m = <["x"=2, "y"=12]>
func.func @f(%a: tensor<8x8xf32>) {
  // expected-note @+1 {{made manual here}}
  %0 = sdy.manual_computation(%a) in_shardings=[<@m, [{}, {}]>] out_shardings=[<@m, [{}, {}]>] manual_axes={"x"} (%b: tensor<8x8xf32>) {
    // expected-error @+1 {{axis "x" is manual here}}
    %1 = stablehlo.abs %b {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>} : tensor<8x8xf32>
    sdy.return %1 : tensor<8x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  return
}

// -----

// A sharding that is valid in one module is checked again in another.
module {
  sdy.mesh @m = <["x"=2]>
  func.func private @f(tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>})
}
module {
  sdy.mesh @m = <["y"=2]>
  // expected-error @+1 {{no axis "x"}}
  func.func private @f(tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>})
}
