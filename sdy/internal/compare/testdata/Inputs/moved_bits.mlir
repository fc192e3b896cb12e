// Device 0 sends its result to the other as integers.
sdy.mesh @mesh = <["x"=2]>

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.sine %x : tensor<4xf32>
  %bits = stablehlo.bitcast_convert %0 : (tensor<4xf32>) -> tensor<4xui32>
  %id = stablehlo.partition_id : tensor<ui32>
  %zero = stablehlo.constant dense<0> : tensor<ui32>
  %zeros = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<ui32>) -> tensor<4xui32>
  %first = stablehlo.compare EQ, %id, %zero : (tensor<ui32>, tensor<ui32>) -> tensor<i1>
  %own = stablehlo.select %first, %bits, %zeros : tensor<i1>, tensor<4xui32>
  %all = "stablehlo.all_reduce"(%own) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>, use_global_device_ids}> ({
  ^bb0(%a: tensor<ui32>, %b: tensor<ui32>):
    %c = stablehlo.add %a, %b : tensor<ui32>
    stablehlo.return %c : tensor<ui32>
  }) : (tensor<4xui32>) -> tensor<4xui32>
  %sum = stablehlo.bitcast_convert %all : (tensor<4xui32>) -> tensor<4xf32>
  %wide = stablehlo.reshape %sum : (tensor<4xf32>) -> tensor<4xf32>
  return %wide : tensor<4xf32>
}
