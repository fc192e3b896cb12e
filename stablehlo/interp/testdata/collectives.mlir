// RUN: shardwright run %s
// Collectives on two replicas of two partitions. Each table has a row for each device.

func.func private @device(%token: !stablehlo.token) {
  %replica = stablehlo.replica_id : tensor<ui32>
  %partition = stablehlo.partition_id : tensor<ui32>
  %first = stablehlo.add %replica, %replica : tensor<ui32>
  %me = stablehlo.add %first, %partition : tensor<ui32>
  %id = stablehlo.reshape %me : (tensor<ui32>) -> tensor<1xui32>
  %pairs = stablehlo.constant dense<[[0, 10], [1, 11], [2, 12], [3, 13]]> : tensor<4x2xui32>
  %pair = func.call @row2(%pairs, %me) : (tensor<4x2xui32>, tensor<ui32>) -> tensor<2xui32>

  // Without a channel, groups list replicas.
  %0 = "stablehlo.all_gather"(%id) {all_gather_dim = 0 : i64, replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<1xui32>) -> tensor<2xui32>
  %table0 = stablehlo.constant dense<[[2, 0], [3, 1], [2, 0], [3, 1]]> : tensor<4x2xui32>
  %want0 = func.call @row2(%table0, %me) : (tensor<4x2xui32>, tensor<ui32>) -> tensor<2xui32>
  check.expect_eq %0, %want0 : tensor<2xui32>

  // With one, they take in every partition of their replicas.
  %1 = "stablehlo.all_gather"(%id) {all_gather_dim = 0 : i64, replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<1xui32>) -> tensor<4xui32>
  %table1 = stablehlo.constant dense<[[2, 0, 3, 1], [2, 0, 3, 1], [2, 0, 3, 1], [2, 0, 3, 1]]> : tensor<4x4xui32>
  %want1 = func.call @row4(%table1, %me) : (tensor<4x4xui32>, tensor<ui32>) -> tensor<4xui32>
  check.expect_eq %1, %want1 : tensor<4xui32>

  // Global ids list devices.
  %2 = "stablehlo.all_gather"(%id) {all_gather_dim = 0 : i64, replica_groups = dense<[[3, 0], [1, 2]]> : tensor<2x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<1xui32>) -> tensor<2xui32>
  %table2 = stablehlo.constant dense<[[3, 0], [1, 2], [1, 2], [3, 0]]> : tensor<4x2xui32>
  %want2 = func.call @row2(%table2, %me) : (tensor<4x2xui32>, tensor<ui32>) -> tensor<2xui32>
  check.expect_eq %2, %want2 : tensor<2xui32>

  // Or a mesh does.
  %3 = "stablehlo.all_gather"(%id) {all_gather_dim = 0 : i64, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = #stablehlo.mesh<axes = [#stablehlo.mesh_axis<name = "x", size = 4>], device_ids = dense<[3, 2, 1, 0]> : tensor<4xi64>>, axes = [#stablehlo.axis_ref<name = "x", sub_axis_info = (1)2>]>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids} : (tensor<1xui32>) -> tensor<2xui32>
  %table3 = stablehlo.constant dense<[[2, 0], [3, 1], [2, 0], [3, 1]]> : tensor<4x2xui32>
  %want3 = func.call @row2(%table3, %me) : (tensor<4x2xui32>, tensor<ui32>) -> tensor<2xui32>
  check.expect_eq %3, %want3 : tensor<2xui32>

  // No groups mean one of all.
  %4 = "stablehlo.all_reduce"(%id) ({
  ^bb0(%a: tensor<ui32>, %b: tensor<ui32>):
    %s = stablehlo.add %a, %b : tensor<ui32>
    stablehlo.return %s : tensor<ui32>
  }) {replica_groups = dense<> : tensor<0x0xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<1xui32>) -> tensor<1xui32>
  %table4 = stablehlo.constant dense<[[6], [6], [6], [6]]> : tensor<4x1xui32>
  %want4 = func.call @row1(%table4, %me) : (tensor<4x1xui32>, tensor<ui32>) -> tensor<1xui32>
  check.expect_eq %4, %want4 : tensor<1xui32>

  %5 = "stablehlo.cross-replica-sum"(%id) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<1xui32>) -> tensor<1xui32>
  %table5 = stablehlo.constant dense<[[2], [4], [2], [4]]> : tensor<4x1xui32>
  %want5 = func.call @row1(%table5, %me) : (tensor<4x1xui32>, tensor<ui32>) -> tensor<1xui32>
  check.expect_eq %5, %want5 : tensor<1xui32>

  %6 = "stablehlo.reduce_scatter"(%pair) ({
  ^bb0(%a: tensor<ui32>, %b: tensor<ui32>):
    %s = stablehlo.add %a, %b : tensor<ui32>
    stablehlo.return %s : tensor<ui32>
  }) {scatter_dimension = 0 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xui32>) -> tensor<1xui32>
  %table6 = stablehlo.constant dense<[[2], [4], [22], [24]]> : tensor<4x1xui32>
  %want6 = func.call @row1(%table6, %me) : (tensor<4x1xui32>, tensor<ui32>) -> tensor<1xui32>
  check.expect_eq %6, %want6 : tensor<1xui32>

  // With a channel, these list partitions.
  %7 = "stablehlo.all_to_all"(%pair) {split_dimension = 0 : i64, concat_dimension = 0 : i64, split_count = 2 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<2xui32>) -> tensor<2xui32>
  %table7 = stablehlo.constant dense<[[0, 1], [10, 11], [2, 3], [12, 13]]> : tensor<4x2xui32>
  %want7 = func.call @row2(%table7, %me) : (tensor<4x2xui32>, tensor<ui32>) -> tensor<2xui32>
  check.expect_eq %7, %want7 : tensor<2xui32>

  %8 = "stablehlo.collective_broadcast"(%id) {replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<1xui32>) -> tensor<1xui32>
  %table8 = stablehlo.constant dense<[[1], [1], [3], [3]]> : tensor<4x1xui32>
  %want8 = func.call @row1(%table8, %me) : (tensor<4x1xui32>, tensor<ui32>) -> tensor<1xui32>
  check.expect_eq %8, %want8 : tensor<1xui32>

  // A device that gets nothing has zeros.
  %9 = "stablehlo.collective_permute"(%pair) {source_target_pairs = dense<[[1, 0]]> : tensor<1x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<2xui32>) -> tensor<2xui32>
  %table9 = stablehlo.constant dense<[[1, 11], [0, 0], [3, 13], [0, 0]]> : tensor<4x2xui32>
  %want9 = func.call @row2(%table9, %me) : (tensor<4x2xui32>, tensor<ui32>) -> tensor<2xui32>
  check.expect_eq %9, %want9 : tensor<2xui32>

  %10 = "stablehlo.collective_reduce"(%id) ({
  ^bb0(%a: tensor<ui32>, %b: tensor<ui32>):
    %s = stablehlo.add %a, %b : tensor<ui32>
    stablehlo.return %s : tensor<ui32>
  }) {replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>} : (tensor<1xui32>) -> tensor<1xui32>
  %table10 = stablehlo.constant dense<[[0], [0], [2], [4]]> : tensor<4x1xui32>
  %want10 = func.call @row1(%table10, %me) : (tensor<4x1xui32>, tensor<ui32>) -> tensor<1xui32>
  check.expect_eq %10, %want10 : tensor<1xui32>

  %future = "stablehlo.async_start"(%id) ({
  ^bb0(%x: tensor<1xui32>):
    %y = "stablehlo.collective_permute"(%x) {source_target_pairs = dense<[[0, 1], [1, 0]]> : tensor<2x2xi64>} : (tensor<1xui32>) -> tensor<1xui32>
    stablehlo.return %y : tensor<1xui32>
  }) : (tensor<1xui32>) -> !stablehlo.future<tensor<1xui32>>
  %done = "stablehlo.async_done"(%future) : (!stablehlo.future<tensor<1xui32>>) -> tensor<1xui32>
  %table11 = stablehlo.constant dense<[[2], [3], [0], [1]]> : tensor<4x1xui32>
  %want11 = func.call @row1(%table11, %me) : (tensor<4x1xui32>, tensor<ui32>) -> tensor<1xui32>
  check.expect_eq %done, %want11 : tensor<1xui32>

  %sent = "stablehlo.send"(%pair, %token) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (tensor<2xui32>, !stablehlo.token) -> !stablehlo.token
  %got:2 = "stablehlo.recv"(%sent) {channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, source_target_pairs = dense<[[0, 1]]> : tensor<1x2xi64>} : (!stablehlo.token) -> (tensor<2xui32>, !stablehlo.token)
  %table12 = stablehlo.constant dense<[[0, 0], [0, 10], [0, 0], [2, 12]]> : tensor<4x2xui32>
  %want12 = func.call @row2(%table12, %me) : (tensor<4x2xui32>, tensor<ui32>) -> tensor<2xui32>
  check.expect_eq %got#0, %want12 : tensor<2xui32>

  // Devices take from the one queue in order of id.
  %fed:2 = "stablehlo.infeed"(%token) : (!stablehlo.token) -> (tensor<1xui32>, !stablehlo.token)
  %table13 = stablehlo.constant dense<[[7], [8], [8], [7]]> : tensor<4x1xui32>
  %want13 = func.call @row1(%table13, %me) : (tensor<4x1xui32>, tensor<ui32>) -> tensor<1xui32>
  check.expect_eq %fed#0, %want13 : tensor<1xui32>
  %out = "stablehlo.outfeed"(%id, %token) : (tensor<1xui32>, !stablehlo.token) -> !stablehlo.token
  return
}

func.func private @row1(%table: tensor<4x1xui32>, %i: tensor<ui32>) -> tensor<1xui32> {
  %row = "stablehlo.torch_index_select"(%table, %i) {dim = 0 : i64, batch_dims = 0 : i64} : (tensor<4x1xui32>, tensor<ui32>) -> tensor<1xui32>
  return %row : tensor<1xui32>
}

func.func private @row2(%table: tensor<4x2xui32>, %i: tensor<ui32>) -> tensor<2xui32> {
  %row = "stablehlo.torch_index_select"(%table, %i) {dim = 0 : i64, batch_dims = 0 : i64} : (tensor<4x2xui32>, tensor<ui32>) -> tensor<2xui32>
  return %row : tensor<2xui32>
}

func.func private @row4(%table: tensor<4x4xui32>, %i: tensor<ui32>) -> tensor<4xui32> {
  %row = "stablehlo.torch_index_select"(%table, %i) {dim = 0 : i64, batch_dims = 0 : i64} : (tensor<4x4xui32>, tensor<ui32>) -> tensor<4xui32>
  return %row : tensor<4xui32>
}

func.func private @seven() -> tensor<1xui32> {
  %0 = stablehlo.constant dense<7> : tensor<1xui32>
  return %0 : tensor<1xui32>
}

func.func private @eight() -> tensor<1xui32> {
  %0 = stablehlo.constant dense<8> : tensor<1xui32>
  return %0 : tensor<1xui32>
}

func.func @main() {
  %t = stablehlo.after_all : !stablehlo.token
  "interpreter.run_parallel"(%t, %t, %t, %t) {programs = [[@device, @device], [@device, @device]], infeed = [@seven, @eight, @eight, @seven]}
    : (!stablehlo.token, !stablehlo.token, !stablehlo.token, !stablehlo.token) -> ()
  return
}
