#loc3 = loc("dense.mlir":6:5)
#loc4 = loc("dense.mlir":7:5)
#loc6 = loc("dense.mlir":9:3)
"builtin.module"() ({
  "sdy.mesh"() <{mesh = #sdy.mesh<["model"=2]>, sym_name = "mesh"}> {stablehlo.mesh = {axes = [{name = "model", size = 2 : i64}]}} : () -> () loc(#loc1)
  "func.func"() <{arg_attrs = [{sdy.sharding = #sdy.sharding<@mesh, [{}, {"model"}]>}, {sdy.sharding = #sdy.sharding<@mesh, [{"model"}, {}]>}], function_type = (tensor<2x3xf32>, tensor<3x3xf32>) -> tensor<2x3xf32>, sym_name = "main"}> ({
  ^bb0(%arg0: tensor<2x3xf32> loc("dense.mlir":6:5), %arg1: tensor<3x3xf32> loc("dense.mlir":7:5)):
    %0 = "stablehlo.dot_general"(%arg0, %arg1) <{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>}> : (tensor<2x3xf32>, tensor<3x3xf32>) -> tensor<2x3xf32> loc(#loc5)
    %1 = "stablehlo.all_reduce"(%0) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = #stablehlo.replica_group_mesh_axes<mesh = @mesh, axes = [#stablehlo.axis_ref<name = "model">]>, use_global_device_ids}> ({
    ^bb0(%arg2: tensor<f32> loc("dense.mlir":9:3), %arg3: tensor<f32> loc("dense.mlir":9:3)):
      %2 = "stablehlo.add"(%arg2, %arg3) : (tensor<f32>, tensor<f32>) -> tensor<f32> loc(#loc6)
      "stablehlo.return"(%2) : (tensor<f32>) -> () loc(#loc6)
    }) : (tensor<2x3xf32>) -> tensor<2x3xf32> loc(#loc6)
    "func.return"(%1) : (tensor<2x3xf32>) -> () loc(#loc6)
  }) : () -> () loc(#loc2)
}) {sdy.per_device = {main = (tensor<2x6xf32>, tensor<6x3xf32>) -> tensor<2x3xf32>}} : () -> () loc(#loc)
#loc = loc(unknown)
#loc1 = loc("dense.mlir":3:1)
#loc2 = loc("dense.mlir":5:1)
#loc5 = loc("dense.mlir":8:8)
