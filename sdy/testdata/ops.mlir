// Every op and attribute prints as it is written here, also by way of the generic form.
// RUN: sdy-opt %s | FileCheck %s
// RUN: sdy-opt %s --mlir-print-op-generic | sdy-opt | FileCheck %s

// CHECK{LITERAL}: sdy.mesh @mesh = <["x"=2, "y"=4]>
sdy.mesh @mesh = <["x"=2, "y"=4]>
// CHECK{LITERAL}: sdy.mesh @reversed = <["x"=2, "y"=4], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>
sdy.mesh @reversed = <["x"=2, "y"=4], device_ids=[7, 6, 5, 4, 3, 2, 1, 0]>
// CHECK{LITERAL}: sdy.mesh @"two words" = <["z"=3]> {test.kept}
sdy.mesh @"two words" = <["z"=3]> {test.kept}
// CHECK{LITERAL}: sdy.mesh @empty = <[]>
sdy.mesh @empty = <[]>
// CHECK{LITERAL}: sdy.mesh @one = <[], device_ids=[5]>
sdy.mesh @one = <[], device_ids=[5]>
// CHECK{LITERAL}: sdy.mesh @largest = <["a"=1024, "b"=1024]>
sdy.mesh @largest = <["a"=1024, "b"=1024]>

// CHECK{LITERAL}: func.func @collectives(%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
func.func @collectives(%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) {
  // CHECK{LITERAL}: %0 = sdy.all_gather [{"x"}, {}] %arg0 out_sharding=<@mesh, [{}, {}]> {test.kept} : tensor<8x8xf32>
  %0 = sdy.all_gather [{"x"}, {}] %arg0 out_sharding=<@mesh, [{}, {}]> {test.kept} : tensor<8x8xf32>
  // CHECK{LITERAL}: %1 = sdy.all_slice [{"y":(1)2}, {"y":(2)2}] %arg0 out_sharding=<@mesh, [{"x", "y":(1)2}, {"y":(2)2}]> : tensor<8x8xf32>
  %1 = sdy.all_slice [{"y":(1)2}, {"y":(2)2}] %arg0 out_sharding=<@mesh, [{"x", "y":(1)2}, {"y":(2)2}]> : tensor<8x8xf32>
  // CHECK{LITERAL}: %2 = sdy.all_to_all [{"x"}: 0->1] %arg0 out_sharding=<@mesh, [{}, {"x"}]> : tensor<8x8xf32>
  %2 = sdy.all_to_all [{"x"}: 0->1] %arg0 out_sharding=<@mesh, [{}, {"x"}]> : tensor<8x8xf32>
  // CHECK{LITERAL}: %3 = sdy.all_reduce {"y"} %arg0 out_sharding=<@mesh, [{"x"}, {}]> : tensor<8x8xf32>
  %3 = sdy.all_reduce {"y"} %arg0 out_sharding=<@mesh, [{"x"}, {}]> : tensor<8x8xf32>
  // CHECK{LITERAL}: %4 = sdy.all_reduce sum {"y"} %arg0 out_sharding=<@mesh, [{"x"}, {}]> : tensor<8x8xf32>
  %4 = sdy.all_reduce sum {"y"} %arg0 out_sharding=<@mesh, [{"x"}, {}]> : tensor<8x8xf32>
  // CHECK{LITERAL}: %5 = sdy.reduce_scatter min [{}, {"y"}] %arg0 out_sharding=<@mesh, [{"x"}, {"y"}]> : tensor<8x8xf32>
  %5 = sdy.reduce_scatter min [{}, {"y"}] %arg0 out_sharding=<@mesh, [{"x"}, {"y"}]> : tensor<8x8xf32>
  // CHECK{LITERAL}: %6 = sdy.collective_permute %arg0 out_sharding=<@reversed, [{"y":(2)2}, {}]> : tensor<8x8xf32>
  %6 = sdy.collective_permute %arg0 out_sharding=<@reversed, [{"y":(2)2}, {}]> : tensor<8x8xf32>
  // CHECK{LITERAL}: %7 = sdy.sharded_to_unreduced [{"x"}, {}] %arg0 out_sharding=<@mesh, [{}, {}], unreduced={"x"}> : tensor<8x8xf32>
  %7 = sdy.sharded_to_unreduced [{"x"}, {}] %arg0 out_sharding=<@mesh, [{}, {}], unreduced={"x"}> : tensor<8x8xf32>
  // CHECK{LITERAL}: %8 = sdy.replicated_to_unreduced {"y"} %7 out_sharding=<@mesh, [{}, {}], unreduced={"x", "y"}> : tensor<8x8xf32>
  %8 = sdy.replicated_to_unreduced {"y"} %7 out_sharding=<@mesh, [{}, {}], unreduced={"x", "y"}> : tensor<8x8xf32>
  return
}

// CHECK{LITERAL}: func.func @annotations(%arg0: tensor<8x8xf32>, %arg1: tensor<8x8xf32>) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{?}p2, {}], replicated={"x"}, unreduced=max{"y"}>}) {
func.func @annotations(%arg0: tensor<8x8xf32>, %arg1: tensor<8x8xf32>) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{?}p2, {}], replicated={"x"}, unreduced=max{"y"}>}) {
  // CHECK{LITERAL}: %0 = sdy.constant {test.kept} dense<1.000000e+00> : tensor<8x8xf32>
  %0 = sdy.constant {test.kept} dense<1.000000e+00> : tensor<8x8xf32>
  // CHECK{LITERAL}: %1 = sdy.reshard %0 <@one, []> : tensor<8x8xf32>
  %1 = sdy.reshard %0 <@one, []> : tensor<8x8xf32>
  // CHECK{LITERAL}: %2 = sdy.sharding_constraint %1 <@"two words", [{"z", ?}p0, {?}]> : tensor<8x8xf32>
  %2 = sdy.sharding_constraint %1 <@"two words", [{"z", ?}p0, {?}]> : tensor<8x8xf32>
  // CHECK{LITERAL}: sdy.sharding_group %2 group_id=7 : tensor<8x8xf32>
  sdy.sharding_group %2 group_id=7 : tensor<8x8xf32>
  // CHECK{LITERAL}: %3 = sdy.propagation_barrier %2 allowed_direction=BACKWARD : tensor<8x8xf32>
  %3 = sdy.propagation_barrier %2 allowed_direction=BACKWARD : tensor<8x8xf32>
  // CHECK{LITERAL}: %4 = sdy.data_flow_edge %arg0 sharding=<mesh<["w"=2], device_ids=[1, 0]>, [{"w"}, {}]> : tensor<8x8xf32>
  %4 = sdy.data_flow_edge %arg0 sharding=<mesh<["w"=2], device_ids=[1, 0]>, [{"w"}, {}]> : tensor<8x8xf32>
  // CHECK{LITERAL}: %5 = sdy.func_data_flow_edge %arg1 {sdy.sharding = #sdy.sharding_per_value<[<@empty, [{}, {}]>]>} : tensor<8x8xf32>
  %5 = sdy.func_data_flow_edge %arg1 {sdy.sharding = #sdy.sharding_per_value<[<@empty, [{}, {}]>]>} : tensor<8x8xf32>
  // CHECK{LITERAL}: %6 = stablehlo.abs %5 {sdy.propagation_edges = #sdy.propagation_edges<[{step-1 = [{"x" = operand-0 -> [result-0]}]}]>, sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<8x8xf32>
  %6 = stablehlo.abs %5 {sdy.propagation_edges = #sdy.propagation_edges<[{step-1 = [{"x" = operand-0 -> [result-0]}]}]>, sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<8x8xf32>
  // CHECK{LITERAL}: %7 = stablehlo.custom_call @f(%6) {sdy.sharding_rule = #sdy.op_sharding_rule<([ij, k])->([l, j]) {i=2, j=4, k=8, l=8} reduction={k} need_replication={i} permutation={l} blocked_propagation={i, j}, custom>} : (tensor<8x8xf32>) -> tensor<8x4xf32>
  %7 = stablehlo.custom_call @f(%6) {sdy.sharding_rule = #sdy.op_sharding_rule<([ij, k])->([l, j]) {i=2, j=4, k=8, l=8} reduction={k} need_replication={i} permutation={l} blocked_propagation={i, j}, custom>} : (tensor<8x8xf32>) -> tensor<8x4xf32>
  return %6 : tensor<8x8xf32>
}

func.func @computations(%arg0: tensor<8x8xf32>) {
  // CHECK{LITERAL}: %0 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"x", "y"}, {}]>] out_shardings=[<@mesh, [{}, {"x"}]>] manual_axes={"x"} (%arg1: tensor<4x8xf32>) {
  %0 = sdy.manual_computation(%arg0) in_shardings=[<@mesh, [{"x", "y"}, {}]>] out_shardings=[<@mesh, [{}, {"x"}]>] manual_axes={"x"} (%arg1: tensor<4x8xf32>) {
    // CHECK{LITERAL}: sdy.return %arg1 : tensor<4x8xf32>
    sdy.return %arg1 : tensor<4x8xf32>
  } {test.kept} : (tensor<8x8xf32>) -> tensor<4x16xf32>
  // CHECK{LITERAL}: %1 = sdy.named_computation<"layer">(%arg0) out_shardings=[<@mesh, [{"x"}, {}]>] (%arg1: tensor<8x8xf32>) {
  %1 = sdy.named_computation<"layer">(%arg0) out_shardings=[<@mesh, [{"x"}, {}]>] (%arg1: tensor<8x8xf32>) {
    // CHECK{LITERAL}: sdy.return %arg1 : tensor<8x8xf32>
    sdy.return %arg1 : tensor<8x8xf32>
  } : (tensor<8x8xf32>) -> tensor<8x8xf32>
  // CHECK{LITERAL}: sdy.named_computation<"nothing">() () {
  sdy.named_computation<"nothing">() () {
    // CHECK{LITERAL}: sdy.return
    sdy.return
  } : () -> ()
  return
}

// CHECK{LITERAL}: func.func private @parts() attributes {test.a = #sdy<axis_ref"x":(1)2>, test.b = #sdy<mesh_axis"x"=2>, test.c = #sdy<dimension_sharding{"x", ?}p1>, test.d = #sdy<tensor_mapping[ij, z_1]>, test.e = #sdy<dim_mapping ij>}
func.func private @parts() attributes {test.a = #sdy<axis_ref"x":(1)2>, test.b = #sdy<mesh_axis"x"=2>, test.c = #sdy<dimension_sharding{"x", ?}p1>, test.d = #sdy<tensor_mapping[ij, z_1]>, test.e = #sdy<dim_mapping ij>}
