// Uneven sizes, a halo, an order of devices, a sub-axis, a partial result and a value on one device.
sdy.mesh @mesh = <["x"=4, "y"=2], device_ids=[3, 0, 6, 1, 7, 2, 5, 4]>
sdy.mesh @one = <[], device_ids=[5]>
func.func @main(%a: tensor<7x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>} loc("a"), %w: tensor<4x2xi32> loc("w"))
    -> (tensor<7x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x":(2)2}, {}]>}, tensor<7x2xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}], unreduced={"y"}>},
        tensor<4x2xi32> {sdy.sharding = #sdy.sharding<@one, []>}) {
  %0 = stablehlo.reverse %a, dims = [0] : tensor<7x4xi32>
  %1 = stablehlo.dot %0, %w : (tensor<7x4xi32>, tensor<4x2xi32>) -> tensor<7x2xi32>
  return %0, %1, %w : tensor<7x4xi32>, tensor<7x2xi32>, tensor<4x2xi32>
}
