// RUN: sdy-opt %s --split-input-file --stablehlo-refine-shapes --stablehlo-canonicalize-dynamism --verify-diagnostics | FileCheck %s --implicit-check-not='?x'

// The values of the static forms are checked by running them.
// RUN: sed '/^.. -----/,$d' %s | sdy-opt --stablehlo-refine-shapes --stablehlo-canonicalize-dynamism | shardwright run -
// CHECK-LABEL: @main
func.func @main() {
  %x = stablehlo.constant dense<[3.0, 1.0, 4.0, 1.0, 5.0]> : tensor<5xf32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %two = stablehlo.constant dense<2> : tensor<1xi32>
  %five = stablehlo.constant dense<5> : tensor<1xi32>

  // CHECK: stablehlo.slice %{{.*}} [1:5:2]
  // CHECK: stablehlo.pad {{.*}} low = [1], high = [2], interior = [1]
  %slice = stablehlo.real_dynamic_slice %x, %one, %five, %two : (tensor<5xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %padded = stablehlo.dynamic_pad %slice, %zero, %one, %two, %one : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %want = stablehlo.constant dense<[0.0, 1.0, 0.0, 1.0, 0.0, 0.0]> : tensor<6xf32>
  stablehlo.custom_call @check.expect_eq(%padded, %want) {has_side_effect = true} : (tensor<?xf32>, tensor<6xf32>) -> ()

  // CHECK: stablehlo.dynamic_slice {{.*}} sizes = [2]
  %start = stablehlo.optimization_barrier %two : tensor<1xi32>
  %limit = stablehlo.add %start, %two : tensor<1xi32>
  %window = stablehlo.real_dynamic_slice %x, %start, %limit, %one : (tensor<5xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  %middle = stablehlo.constant dense<[4.0, 1.0]> : tensor<2xf32>
  stablehlo.custom_call @check.expect_eq(%window, %middle) {has_side_effect = true} : (tensor<?xf32>, tensor<2xf32>) -> ()

  // CHECK: "stablehlo.gather"{{.*}} slice_sizes = array<i64: 2>
  %gathered = "stablehlo.dynamic_gather"(%x, %start, %two) {dimension_numbers = #stablehlo.gather<offset_dims = [0], start_index_map = [0]>}
    : (tensor<5xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
  stablehlo.custom_call @check.expect_eq(%gathered, %middle) {has_side_effect = true} : (tensor<?xf32>, tensor<2xf32>) -> ()

  // CHECK: "stablehlo.reduce_window"
  %padding = stablehlo.constant dense<[[1, 0]]> : tensor<1x2xi32>
  %sums = stablehlo.custom_call @stablehlo.dynamic_reduce_window(%x, %zero, %two, %two, %one, %one, %padding) {called_computations = [@add]}
    : (tensor<5xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<?xf32>
  %pairs = stablehlo.constant dense<[3.0, 5.0, 6.0]> : tensor<3xf32>
  stablehlo.custom_call @check.expect_eq(%sums, %pairs) {has_side_effect = true} : (tensor<?xf32>, tensor<3xf32>) -> ()

  // CHECK: chlo.top_k({{.*}}, k = 2)
  %k = stablehlo.constant dense<2> : tensor<i32>
  %top:2 = stablehlo.custom_call @stablehlo.dynamic_top_k(%x, %k) : (tensor<5xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<?xi32>)
  %largest = stablehlo.constant dense<[5.0, 4.0]> : tensor<2xf32>
  stablehlo.custom_call @check.expect_eq(%top#0, %largest) {has_side_effect = true} : (tensor<?xf32>, tensor<2xf32>) -> ()
  return
}

func.func private @add(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.add %a, %b : tensor<f32>
  return %0 : tensor<f32>
}

// -----

// CHECK-LABEL: @custom_calls
func.func @custom_calls(%x: tensor<4xf32>, %state: tensor<2xui64>) -> (tensor<?xf32>, tensor<?xui32>, tensor<?xf32>) {
  %shape = stablehlo.constant dense<3> : tensor<1xi32>
  // CHECK-NEXT: @kernel(%arg0) {my.attr, operand_layouts = [dense<0> : tensor<1xindex>], result_layouts = [{{.*}}]} : (tensor<4xf32>) -> tensor<3xf32>
  %0 = stablehlo.custom_call @kernel(%x, %shape) {my.attr, indices_of_shape_operands = dense<1> : tensor<1xi64>,
    operand_layouts = [dense<0> : tensor<1xindex>, dense<0> : tensor<1xindex>], result_layouts = [dense<0> : tensor<1xindex>]}
    : (tensor<4xf32>, tensor<1xi32>) -> tensor<?xf32>
  // CHECK-NEXT: stablehlo.rng_bit_generator %arg1, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3xui32>)
  %1:2 = stablehlo.custom_call @stablehlo.dynamic_rng_bit_generator(%state, %shape) {rng_algorithm = #stablehlo<rng_algorithm PHILOX>}
    : (tensor<2xui64>, tensor<1xi32>) -> (tensor<2xui64>, tensor<?xui32>)
  // CHECK-NEXT: @ApproxTopK(%arg0) {mhlo.backend_config = {reduction_dim = 0 : i64, top_k = 3 : i64}} : (tensor<4xf32>) -> tensor<3xf32>
  %k = stablehlo.constant dense<3> : tensor<i32>
  %2 = stablehlo.custom_call @stablehlo.dynamic_approx_top_k(%x, %k, %shape)
    {indices_of_shape_operands = dense<2> : tensor<1xi64>, mhlo.backend_config = {reduction_dim = 0}} : (tensor<4xf32>, tensor<i32>, tensor<1xi32>) -> tensor<?xf32>
  return %0, %1#1, %2 : tensor<?xf32>, tensor<?xui32>, tensor<?xf32>
}

// -----

sdy.mesh @mesh = <["x"=2]>

// CHECK-LABEL: @tiles() -> tensor<16xf32>
// CHECK: (%arg0: tensor<4xf32>, %arg1: tensor<i32>)
// CHECK: stablehlo.iota dim = 0 : tensor<8xf32>
func.func @tiles() -> tensor<?xf32> {
  %n = stablehlo.constant dense<8> : tensor<i32>
  %shape = stablehlo.constant dense<8> : tensor<1xi32>
  %x = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
  %y = sdy.sharding_constraint %x <@mesh, [{"x"}]> : tensor<?xf32>
  %0 = sdy.manual_computation(%y, %n) in_shardings=[<@mesh, [{"x"}]>, <@mesh, []>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"}
      (%tile: tensor<?xf32>, %size: tensor<i32>) {
    %all = "stablehlo.all_gather"(%tile) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>,
      channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<?xf32>) -> tensor<?xf32>
    %inner = stablehlo.reshape %size : (tensor<i32>) -> tensor<1xi32>
    %iota = stablehlo.dynamic_iota %inner, dim = 0 : (tensor<1xi32>) -> tensor<?xf32>
    %sum = stablehlo.add %all, %iota : tensor<?xf32>
    sdy.return %sum : tensor<?xf32>
  } : (tensor<?xf32>, tensor<i32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

func.func @grows(%x: tensor<2xf32>, %go: tensor<i1>) -> tensor<?xf32> {
  %open = stablehlo.convert %x : (tensor<2xf32>) -> tensor<?xf32>
  // expected-error @+1 {{value 0 enters the loop as a tensor<2xf32>, but an iteration leaves it as a tensor<4xf32>}}
  %0 = stablehlo.while(%a = %open) : tensor<?xf32>
  cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %twice = stablehlo.concatenate %a, %a, dim = 0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    stablehlo.return %twice : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

func.func @mismatch(%x: tensor<2xf32>, %y: tensor<3xf32>) -> tensor<?xf32> {
  %open = stablehlo.convert %x : (tensor<2xf32>) -> tensor<?xf32>
  // expected-error @+1 {{stablehlo.add}}
  %0 = stablehlo.add %open, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}
