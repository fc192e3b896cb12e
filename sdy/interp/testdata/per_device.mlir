// A per-device program takes and gives global tensors.

// RUN: shardwright run %s --func uneven --range arg0=5..5 | FileCheck %s --check-prefix=UNEVEN
// UNEVEN: result0: tensor<5xui32> [5, 5, 6, 6, 7]

// RUN: shardwright run %s --func unreduced | FileCheck %s --check-prefix=UNREDUCED
// UNREDUCED: result0: tensor<ui32> 6

// RUN: not shardwright run %s --func disagree 2>&1 | FileCheck %s --check-prefix=DISAGREE
// DISAGREE: error: {{.*}}result 0: device 0 and device 1 are replicas, but at index [] they hold 0 and 1

// RUN: not shardwright run %s --func misshapen 2>&1 | FileCheck %s --check-prefix=MISSHAPEN
// MISSHAPEN: error: {{.*}}argument 0 is a tensor<1xui32>, which is not the tile that {{.*}} cuts from a tensor<5xui32>

module attributes {sdy.per_device = {uneven = (tensor<5xui32>) -> tensor<5xui32>, unreduced = () -> tensor<ui32>,
                                     disagree = () -> tensor<ui32>, misshapen = (tensor<5xui32>) -> ()}} {
  sdy.mesh @mesh = <["x"=4]>

  func.func @uneven(%x: tensor<2xui32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<2xui32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
    %0 = stablehlo.partition_id : tensor<ui32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<ui32>) -> tensor<2xui32>
    %2 = stablehlo.add %x, %1 : tensor<2xui32>
    return %2 : tensor<2xui32>
  }

  func.func @unreduced() -> (tensor<ui32> {sdy.sharding = #sdy.sharding<@mesh, [], unreduced={"x"}>}) {
    %0 = stablehlo.partition_id : tensor<ui32>
    return %0 : tensor<ui32>
  }

  func.func @disagree() -> tensor<ui32> {
    %0 = stablehlo.partition_id : tensor<ui32>
    return %0 : tensor<ui32>
  }

  func.func @misshapen(%x: tensor<1xui32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
    return
  }
}
