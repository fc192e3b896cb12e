// Both sides of whatever passes a value on must be laid out alike.
// RUN: sdy-opt %s --split-input-file --allow-unregistered-dialect --verify-diagnostics --sdy-convert-global-to-local

// expected-error @+1 {{the shardings are in XLA's notation}}
module {
  func.func @f(%x: tensor<8xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
    return
  }
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", "y"}]>}) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y", "x"}]>}) {
  // expected-error @+1 {{but that result of @f is sharded as <@mesh, [{"y", "x"}]>}}
  return %x : tensor<8xf32>
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func private @g(tensor<8xf32>)
func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  // expected-error @+1 {{but that argument of @g is replicated}}
  func.call @g(%x) : (tensor<8xf32>) -> ()
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func private @g() -> tensor<8xf32>
func.func @f() {
  // expected-error @+1 {{but that result of @g is replicated}}
  %0 = func.call @g() {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : () -> tensor<8xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %y: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}]>}, %go: tensor<i1>) {
  %0 = stablehlo.while(%v = %x) : tensor<8xf32> attributes {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>}
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    // expected-error @+1 {{the value of stablehlo.while that it becomes}}
    stablehlo.return %y : tensor<8xf32>
  }
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @f(%which: tensor<i32> {sdy.sharding = #sdy.sharding<@mesh, [], unreduced={"x"}>}) {
  // expected-error @+1 {{a value that steers every device}}
  "stablehlo.case"(%which) ({
    stablehlo.return
  }) : (tensor<i32>) -> ()
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  // expected-error @+1 {{its entry in in_shardings}}
  sdy.manual_computation(%x) in_shardings=[<@mesh, [{"y"}]>] out_shardings=[] manual_axes={"y"} (%half: tensor<4xf32>) {
    sdy.return
  } : (tensor<8xf32>) -> ()
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  // expected-error @+1 {{run --sdy-partition}}
  %0 = sdy.reshard %x <@mesh, [{"y"}]> : tensor<8xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
sdy.mesh @one = <[], device_ids=[2]>
func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@one, []>}) {
  // expected-error @+1 {{operand 0 is on device 2 alone, but result 0 is not}}
  %0 = stablehlo.negate %x : tensor<8xf32>
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
sdy.mesh @pair = <["x"=2]>
// expected-error @+1 {{mesh @pair has 2 devices, but the function also uses @mesh, which has 4}}
func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %y: tensor<8xf32> {sdy.sharding = #sdy.sharding<@pair, [{"x"}]>}) {
  return
}

// -----

sdy.mesh @mesh = <["x"=2]>
func.func @later_block(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<8xf32> {
  "test.br"()[^define] : () -> ()
^use:
  // expected-error @+1 {{operand 0 is split, but is defined further down}}
  %1 = sdy.all_gather [{"x"}] %0 out_sharding=<@mesh, [{}]> : tensor<8xf32>
  return %1 : tensor<8xf32>
^define:
  // expected-note @+1 {{it is defined here}}
  %0 = stablehlo.negate %x {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : tensor<8xf32>
  "test.br"()[^use] : () -> ()
}

// -----

sdy.mesh @mesh = <["x"=2]>
// expected-error @+1 {{operand 0 is split, but is defined further down}}
%1 = sdy.all_gather [{"x"}] %0 out_sharding=<@mesh, [{}]> : tensor<8xf32>
// expected-note @+1 {{it is defined here}}
%0 = stablehlo.iota dim = 0 {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : tensor<8xf32>
