// A product with two annotations, from which the others are inferred.

sdy.mesh @mesh = <["data"=2, "model"=4]>

func.func @main(%x: tensor<8x16xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"data"}, {}]>},
                %w: tensor<16x32xf32>) -> tensor<8x32xf32> {
  %y = stablehlo.dot %x, %w : (tensor<8x16xf32>, tensor<16x32xf32>) -> tensor<8x32xf32>
  %z = sdy.sharding_constraint %y <@mesh, [{?}, {"model"}]> : tensor<8x32xf32>
  return %z : tensor<8x32xf32>
}
