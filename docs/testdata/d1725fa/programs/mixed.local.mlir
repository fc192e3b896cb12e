module attributes {sdy.per_device = {main = (tensor<7x4xi32>, tensor<4x2xi32>) -> (tensor<7x4xi32>, tensor<7x2xi32>, tensor<4x2xi32>)}} {
  sdy.mesh @mesh = <["x"=4, "y"=2], device_ids=[3, 0, 6, 1, 7, 2, 5, 4]> {stablehlo.mesh = {axes = [{name = "x", size = 4 : i64}, {name = "y", size = 2 : i64}], device_ids = dense<[3, 0, 6, 1, 7, 2, 5, 4]> : tensor<8xi64>}}
  sdy.mesh @one = <[], device_ids=[5]> {stablehlo.mesh = {axes = [], device_ids = dense<5> : tensor<1xi64>}}
  func.func @main(%arg0: tensor<2x2xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %arg1: tensor<2x2xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}, {}]>}) -> (tensor<4x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x":(2)2}, {}]>}, tensor<7x2xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}], unreduced={"y"}>}, tensor<4x2xi32> {sdy.sharding = #sdy.sharding<@one, []>}) {
    %0 = "stablehlo.all_to_all"(%arg0) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, concat_dimension = 0 : i64, replica_groups = dense<[[3, 6], [0, 1], [7, 5], [2, 4]]> : tensor<4x2xi64>, split_count = 2 : i64, split_dimension = 1 : i64}> : (tensor<2x2xi32>) -> tensor<4x1xi32>
    %1 = "stablehlo.all_gather"(%0) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 2, type = 1>, replica_groups = dense<[[3, 7], [0, 2], [6, 5], [1, 4]]> : tensor<4x2xi64>, use_global_device_ids}> : (tensor<4x1xi32>) -> tensor<8x1xi32>
    %2 = stablehlo.slice %1 [0:7, 0:1] : (tensor<8x1xi32>) -> tensor<7x1xi32>
    %3 = stablehlo.reverse %2, dims = [0] : tensor<7x1xi32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %4 = stablehlo.pad %3, %c, low = [0, 0], high = [1, 0], interior = [0, 0] : (tensor<7x1xi32>, tensor<i32>) -> tensor<8x1xi32>
    %5 = "stablehlo.all_to_all"(%4) <{channel_handle = #stablehlo.channel_handle<handle = 3, type = 1>, concat_dimension = 1 : i64, replica_groups = dense<[[3, 6], [0, 1], [7, 5], [2, 4]]> : tensor<4x2xi64>, split_count = 2 : i64, split_dimension = 0 : i64}> : (tensor<8x1xi32>) -> tensor<4x2xi32>
    %6 = stablehlo.dot %5, %arg1 : (tensor<4x2xi32>, tensor<2x2xi32>) -> tensor<4x2xi32>
    %7 = "stablehlo.all_gather"(%5) <{all_gather_dim = 1 : i64, channel_handle = #stablehlo.channel_handle<handle = 4, type = 1>, replica_groups = dense<[[3, 0], [6, 1], [7, 2], [5, 4]]> : tensor<4x2xi64>, use_global_device_ids}> : (tensor<4x2xi32>) -> tensor<4x4xi32>
    %8 = "stablehlo.all_gather"(%6) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 5, type = 1>, replica_groups = dense<[[3, 6], [0, 1], [7, 5], [2, 4]]> : tensor<4x2xi64>, use_global_device_ids}> : (tensor<4x2xi32>) -> tensor<8x2xi32>
    %9 = stablehlo.slice %8 [0:7, 0:2] : (tensor<8x2xi32>) -> tensor<7x2xi32>
    %10 = "stablehlo.all_gather"(%arg1) <{all_gather_dim = 0 : i64, channel_handle = #stablehlo.channel_handle<handle = 6, type = 1>, replica_groups = dense<[[3, 0], [6, 1], [7, 2], [5, 4]]> : tensor<4x2xi64>, use_global_device_ids}> : (tensor<2x2xi32>) -> tensor<4x2xi32>
    return %7, %9, %10 : tensor<4x4xi32>, tensor<7x2xi32>, tensor<4x2xi32>
  }
}
