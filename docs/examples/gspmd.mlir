// A transpose annotated in XLA's notation, as programs were before Shardy.

func.func @main(%x: tensor<4x8xf32> {mhlo.sharding = "{devices=[2,4]<=[8]}"}) -> tensor<8x4xf32> {
  %y = stablehlo.transpose %x, dims = [1, 0] : (tensor<4x8xf32>) -> tensor<8x4xf32>
  return %y : tensor<8x4xf32>
}
