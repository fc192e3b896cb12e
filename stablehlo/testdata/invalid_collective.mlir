// RUN: sdy-opt %s --split-input-file --verify-diagnostics

func.func @all_gather_c1(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.all_gather"(%a) {all_gather_dim = 2, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<2x3xf32>) -> tensor<4x3xf32>
  return
}

// -----
func.func @all_gather_c2(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = dense<[[0, 0]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<2x3xf32>) -> tensor<4x3xf32>
  return
}

// -----
func.func @all_gather_c4(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = dense<[[0, 2]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<2x3xf32>) -> tensor<4x3xf32>
  return
}

// -----
func.func @all_gather_c4(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = dense<[[0, -1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<2x3xf32>) -> tensor<4x3xf32>
  return
}

// -----
func.func @all_gather_c5(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C5)}}
  "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 0, type = 1>, use_global_device_ids} : (tensor<2x3xf32>) -> tensor<4x3xf32>
  return
}

// -----
func.func @all_gather_c6(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<2x3xf32>) -> tensor<5x3xf32>
  return
}

// -----
func.func @all_gather_c6(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<2x3xf32>) -> tensor<4x4xf32>
  return
}

// -----
func.func @all_gather_c6(%a: tensor<2x3xf32>) {
  // expected-error @+1 {{constraint C6)}}
  "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<2x3xf32>) -> ()
  return
}

// -----
func.func @all_gather(%a: tensor<2xf32>) {
  // expected-error @+1 {{has no axis "y"}}
  "stablehlo.all_gather"(%a) {all_gather_dim = 0, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = #stablehlo.mesh<axes = [#stablehlo.mesh_axis<name = "x", size = 4>], device_ids = dense<[3, 2, 1, 0]> : tensor<4xi64>>, axes = [#stablehlo.axis_ref<name = "y", sub_axis_info = (1)2>]>} : (tensor<2xf32>) -> tensor<4xf32>
  return
}

// -----
func.func @all_reduce_c1(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.all_reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {replica_groups = dense<[[0, 1], [1, -1]]> : tensor<2x2xi64>} : (tensor<2xf32>, tensor<3xf32>) -> (tensor<2xf32>, tensor<3xf32>)
  return
}

// -----
func.func @all_reduce_c3(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.all_reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {replica_groups = dense<[[0, 1], [3, -1]]> : tensor<2x2xi64>} : (tensor<2xf32>, tensor<3xf32>) -> (tensor<2xf32>, tensor<3xf32>)
  return
}

// -----
func.func @all_reduce_c4(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.all_reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {replica_groups = dense<[[0, 1], [2, -1]]> : tensor<2x2xi64>, use_global_device_ids} : (tensor<2xf32>, tensor<3xf32>) -> (tensor<2xf32>, tensor<3xf32>)
  return
}

// -----
func.func @all_reduce_c5(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{constraint C5)}}
  "stablehlo.all_reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {replica_groups = dense<[[0, 1], [2, -1]]> : tensor<2x2xi64>} : (tensor<2xf32>, tensor<3xf32>) -> (tensor<2xf32>, tensor<3xf32>)
  return
}

// -----
func.func @all_reduce(%a: tensor<2xf32>, %b: tensor<3xf32>) {
  // expected-error @+1 {{mesh @absent}}
  "stablehlo.all_reduce"(%a, %b) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @absent, axes = []>} : (tensor<2xf32>, tensor<3xf32>) -> (tensor<2xf32>, tensor<3xf32>)
  return
}

// -----
func.func @all_to_all_c1(%a: tensor<4x3xf32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.all_to_all"(%a) {split_dimension = 2, concat_dimension = 1, split_count = 2, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x3xf32>) -> tensor<2x6xf32>
  return
}

// -----
func.func @all_to_all_c2(%a: tensor<5x3xf32>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.all_to_all"(%a) {split_dimension = 0, concat_dimension = 1, split_count = 2, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<5x3xf32>) -> tensor<2x6xf32>
  return
}

// -----
func.func @all_to_all_c3(%a: tensor<4x3xf32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.all_to_all"(%a) {split_dimension = 0, concat_dimension = 2, split_count = 2, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x3xf32>) -> tensor<2x6xf32>
  return
}

// -----
func.func @all_to_all_c4(%a: tensor<4x3xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.all_to_all"(%a) {split_dimension = 0, concat_dimension = 1, split_count = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x3xf32>) -> tensor<2x6xf32>
  return
}

// -----
func.func @all_to_all_c8(%a: tensor<4x3xf32>) {
  // expected-error @+1 {{constraint C8)}}
  "stablehlo.all_to_all"(%a) {split_dimension = 0, concat_dimension = 1, split_count = 4, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x3xf32>) -> tensor<2x6xf32>
  return
}

// -----
func.func @all_to_all_c9(%a: tensor<4x3xf32>) {
  // expected-error @+1 {{constraint C9)}}
  "stablehlo.all_to_all"(%a) {split_dimension = 0, concat_dimension = 1, split_count = 2, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4x3xf32>) -> tensor<4x3xf32>
  return
}

// -----
func.func @collective_broadcast_c1(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C1)}}
  "stablehlo.collective_broadcast"(%a) {replica_groups = dense<[[1, 1]]> : tensor<1x2xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @collective_broadcast_c3() {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.collective_broadcast"() {replica_groups = dense<[[2, 1]]> : tensor<1x2xi64>} : () -> tensor<2xf32>
  return
}

// -----
func.func @collective_broadcast_c4(%a: tensor<2xf32>, %b: tensor<2xi32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.collective_broadcast"(%a, %b) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, has_dynamic_root} : (tensor<2xf32>, tensor<2xi32>) -> tensor<2xf32>
  return
}

// -----
func.func @collective_broadcast_c4(%a: tensor<1xi32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.collective_broadcast"(%a) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, has_dynamic_root} : (tensor<1xi32>) -> tensor<2xf32>
  return
}

// -----
func.func @collective_permute_c2(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.collective_permute"(%a) {source_target_pairs = dense<[[0, 1], [0, 2]]> : tensor<2x2xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @collective_permute_c3(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C3)}}
  "stablehlo.collective_permute"(%a) {source_target_pairs = dense<[[0, 1], [1, 1]]> : tensor<2x2xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @collective_permute_c4(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C4)}}
  "stablehlo.collective_permute"(%a) {source_target_pairs = dense<[[0, 1], [1, -2]]> : tensor<2x2xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @collective_reduce_c5(%a: tensor<2xf32>) {
  // expected-error @+1 {{constraint C5)}}
  "stablehlo.collective_reduce"(%a) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_scatter_c2(%a: tensor<4xf32>) {
  // expected-error @+1 {{constraint C2)}}
  "stablehlo.reduce_scatter"(%a) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension = 1, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_scatter_c7(%a: tensor<4xf32>) {
  // expected-error @+1 {{constraint C7)}}
  "stablehlo.reduce_scatter"(%a) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.compare GE, %x, %y : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %z : tensor<i1>
  }) {scatter_dimension = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----
func.func @reduce_scatter_c8(%a: tensor<4xf32>) {
  // expected-error @+1 {{constraint C8)}}
  "stablehlo.reduce_scatter"(%a) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4xf32>) -> tensor<3xf32>
  return
}

// -----
func.func @reduce_scatter_c9(%a: tensor<4xf32>) {
  // expected-error @+1 {{constraint C9)}}
  "stablehlo.reduce_scatter"(%a) ({
  ^bb0(%x: tensor<f32>, %y: tensor<f32>):
    %z = stablehlo.add %x, %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }) {scatter_dimension = 0, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<4xf32>) -> tensor<2xf16>
  return
}

// -----
func.func @replica_id() {
  // expected-error @+1 {{give tensor<ui32>}}
  "stablehlo.replica_id"() : () -> tensor<i32>
  return
}
