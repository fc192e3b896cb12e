// RUN: sdy-opt %s --split-input-file --verify-diagnostics --sdy-propagation-pipeline

sdy.mesh @m = <["x"=4, "y"=2]>
func.func @contradiction(
    %a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>}, // expected-note {{argument 0 of @contradiction asks for #sdy.sharding<@m, [{"x"}, {}]>}}
    %b: tensor<8x8xf32>) {
  // expected-error @+1 {{sdy.sharding_constraint asks for #sdy.sharding<@m, [{"y"}, {}]>, which contradicts another member}}
  %0 = sdy.sharding_constraint %b <@m, [{"y"}, {}]> : tensor<8x8xf32>
  sdy.sharding_group %a group_id=1 : tensor<8x8xf32>
  sdy.sharding_group %b group_id=1 : tensor<8x8xf32> // expected-note {{the group is joined here}}
  return
}

// -----

sdy.mesh @m = <["x"=4, "y"=2]>
func.func @through_a_shared_member(%a: tensor<8x8xf32>) {
  %0 = stablehlo.abs %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{"x"}, {}]>]>} : tensor<8x8xf32> // expected-note {{stablehlo.abs asks for}}
  %1 = stablehlo.negate %a {sdy.sharding = #sdy.sharding_per_value<[<@m, [{}, {"x"}]>]>} : tensor<8x8xf32> // expected-error {{stablehlo.negate asks for}}
  sdy.sharding_group %0 group_id=1 : tensor<8x8xf32>
  sdy.sharding_group %a group_id=1 : tensor<8x8xf32>
  sdy.sharding_group %a group_id=2 : tensor<8x8xf32>
  sdy.sharding_group %1 group_id=2 : tensor<8x8xf32> // expected-note {{the group is joined here}}
  return
}

// -----

sdy.mesh @m = <["x"=4, "y"=2]>
func.func @open_members_only_warn(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {?}]>}, %b: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"y"}, {}]>}) {
  sdy.sharding_group %a group_id=1 : tensor<8x8xf32>
  sdy.sharding_group %b group_id=1 : tensor<8x8xf32> // expected-warning {{each is resharded}}
  return
}

// -----

func.func @shapes(%a: tensor<8x8xf32>, %b: tensor<8xf32>) {
  sdy.sharding_group %a group_id=1 : tensor<8x8xf32> // expected-note {{this member is tensor<8x8xf32>}}
  sdy.sharding_group %b group_id=1 : tensor<8xf32> // expected-error {{must have one shape}}
  return
}

// -----

sdy.mesh @m = <["x"=4]>
func.func @manual_boundary(%a: tensor<8x8xf32>) {
  sdy.sharding_group %a group_id=1 : tensor<8x8xf32> // expected-note {{on the other side}}
  sdy.manual_computation(%a) in_shardings=[<@m, [{}, {}]>] out_shardings=[] manual_axes={"x"} (%b: tensor<8x8xf32>) {
    sdy.sharding_group %b group_id=1 : tensor<8x8xf32> // expected-error {{cannot reach across the boundary}}
    sdy.return
  } : (tensor<8x8xf32>) -> ()
  return
}

// -----

module {
  module @inner { // expected-error {{do not propagate in a nested module}}
  }
}
