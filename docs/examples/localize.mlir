// Pooling, its gradient, a gather and a scatter, with every collective spelled out.
// The tensors are global, and the mesh has 2 x 2 devices:
//
//   sdy-opt docs/examples/localize.mlir --sdy-convert-global-to-local

sdy.mesh @mesh = <["data"=2, "model"=2]>

func.func @main(
    %image: tensor<4x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {"model"}]>},
    %table: tensor<32x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"model"}, {}]>},
    %ids: tensor<4x1xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {}]>})
    -> (tensor<4x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {"model"}]>},
        tensor<32x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"model"}, {}]>}) {
  %lowest = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %zero = stablehlo.constant dense<0.0> : tensor<f32>

  // Max pooling. Windows of 2 with stride 2 never cross a shard.
  %pooled = "stablehlo.reduce_window"(%image, %lowest) <{
    window_dimensions = array<i64: 1, 2>, window_strides = array<i64: 1, 2>
  }> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %larger = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %larger : tensor<f32>
  }) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"data"}, {"model"}]>]>}
    : (tensor<4x16xf32>, tensor<f32>) -> tensor<4x8xf32>

  // An embedding lookup in a table that is split by rows. Each device finds the
  // rows that it holds and zeros for the others, and the reduce_scatter adds them up.
  %found = "stablehlo.gather"(%table, %ids) <{
    dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>,
    slice_sizes = array<i64: 1, 8>
  }> {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"data"}, {}], unreduced={"model"}>]>}
    : (tensor<32x8xf32>, tensor<4x1xi32>) -> tensor<4x8xf32>
  %rows = sdy.reduce_scatter [{}, {"model"}] %found out_sharding=<@mesh, [{"data"}, {"model"}]> : tensor<4x8xf32>

  // The gradient of the pooling sends each value to where its window had the maximum.
  %unpooled = "stablehlo.select_and_scatter"(%image, %rows, %zero) <{
    window_dimensions = array<i64: 1, 2>, window_strides = array<i64: 1, 2>
  }> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %first = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %first : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"data"}, {"model"}]>]>}
    : (tensor<4x16xf32>, tensor<4x8xf32>, tensor<f32>) -> tensor<4x16xf32>

  // The gradient of the lookup. Each device adds its own updates to the rows that
  // it holds, and the all_reduce joins those of the two halves of the batch.
  %updates = sdy.all_gather [{}, {"model"}] %pooled out_sharding=<@mesh, [{"data"}, {}]> : tensor<4x8xf32>
  %added = "stablehlo.scatter"(%table, %ids, %updates) <{
    scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>
  }> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %sum : tensor<f32>
  }) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"model"}, {}], unreduced={"data"}>]>}
    : (tensor<32x8xf32>, tensor<4x1xi32>, tensor<4x8xf32>) -> tensor<32x8xf32>
  %trained = sdy.all_reduce {"data"} %added out_sharding=<@mesh, [{"model"}, {}]> : tensor<32x8xf32>

  return %unpooled, %trained : tensor<4x16xf32>, tensor<32x8xf32>
}
