// RUN: sdy-opt %s --split-input-file --verify-diagnostics --sdy-convert-global-to-local | FileCheck %s

sdy.mesh @mesh = <["x"=2]>
func.func @dynamic(%a: tensor<4x?xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<4x?xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  // CHECK: stablehlo.negate {{.*}} : tensor<2x?xf32>
  %0 = stablehlo.negate %a {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x?xf32>
  return %0 : tensor<4x?xf32>
}

// -----

sdy.mesh @mesh = <["x"=2]>
func.func @dynamic(%a: tensor<4x?xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}, %b: tensor<4x?xf32>) -> (tensor<4x?xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  // expected-error @below {{dimension 0 of operand 1 is whole}}
  %0 = stablehlo.add %a, %b {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x?xf32>
  return %0 : tensor<4x?xf32>
}

// -----

sdy.mesh @mesh = <["x"=2]>
func.func @dynamic(%a: tensor<4x?xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<4x?xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  // expected-error @below {{the op has a tensor of dynamic shape}}
  %0 = stablehlo.reverse %a, dims = [0] {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x?xf32>
  return %0 : tensor<4x?xf32>
}

// -----

// CHECK-LABEL: func @empty
// CHECK-NOT: stablehlo.{{all_gather|reduce_scatter}}
// CHECK: return
sdy.mesh @mesh = <["x"=2]>
func.func @empty(%a: tensor<0xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<0xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = sdy.all_gather [{"x"}] %a out_sharding=<@mesh, [{}]> : tensor<0xf32>
  %parts = sdy.replicated_to_unreduced {"x"} %0 out_sharding=<@mesh, [{}], unreduced={"x"}> : tensor<0xf32>
  %1 = sdy.reduce_scatter [{"x"}] %parts out_sharding=<@mesh, [{"x"}]> : tensor<0xf32>
  return %1 : tensor<0xf32>
}
