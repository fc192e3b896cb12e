// RUN: shardwright check %s
// A replicated scalar argument is used between the two manual markers without passing through one, as PyTorch/XLA does with Python numbers.
module attributes {mhlo.num_partitions = 2 : i32} {
  func.func @main(%gain: tensor<f32> {mhlo.sharding = "{replicated}"}, %x: tensor<6x4xf32> {mhlo.sharding = "{devices=[2,1]<=[2]}"})
      -> (tensor<6x4xf32> {mhlo.sharding = "{devices=[2,1]<=[2]}"}) {
    %0 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{devices=[2,1]<=[2]}"} : (tensor<6x4xf32>) -> tensor<6x4xf32>
    %1 = stablehlo.custom_call @SPMDFullToShardShape(%0) {mhlo.sharding = "{manual}"} : (tensor<6x4xf32>) -> tensor<3x4xf32>
    %2 = stablehlo.broadcast_in_dim %gain, dims = [] : (tensor<f32>) -> tensor<3x4xf32>
    %3 = stablehlo.multiply %1, %2 : tensor<3x4xf32>
    %4 = stablehlo.custom_call @Sharding(%3) {mhlo.sharding = "{manual}"} : (tensor<3x4xf32>) -> tensor<3x4xf32>
    %5 = stablehlo.custom_call @SPMDShardToFullShape(%4) {mhlo.sharding = "{devices=[2,1]<=[2]}"} : (tensor<3x4xf32>) -> tensor<6x4xf32>
    return %5 : tensor<6x4xf32>
  }
}
