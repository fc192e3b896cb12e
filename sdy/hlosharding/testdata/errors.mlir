// RUN: sdy-opt %s --split-input-file --sdy-import-mhlo-shardings --verify-diagnostics

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
  // expected-error @+1 {{at character 15 of the sharding}}
  %0 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{devices=[2]<=2}"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
  // expected-error @+1 {{is for rank 2, but the tensor has rank 1}}
  %0 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{devices=[2,1]<=[2]}"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
  // expected-error @+1 {{cannot read the backend_config}}
  %0 = stablehlo.custom_call @Sharding(%x) {backend_config = "unspecified_dims=[1]", mhlo.sharding = "{devices=[2]<=[2]}"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
  // expected-error @+1 {{needs an mhlo.sharding}}
  %0 = stablehlo.custom_call @Sharding(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{xla.sdy.unheard_of is a sharding marker}}
  %0 = stablehlo.abs %x {mhlo.frontend_attributes = {xla.sdy.unheard_of = ""}} : tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{@xla.sdy.UnheardOf is a sharding marker}}
  %0 = stablehlo.custom_call @xla.sdy.UnheardOf(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
  // expected-error @+1 {{nothing like shard_like}}
  %0 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{unknown shard_like 1}"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
  // expected-error @+1 {{does not use exactly the devices 0 to 1}}
  %0 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{devices=[2]3,1}"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<6x6xf32> {mhlo.sharding = "{devices=[2,3]<=[6]}"}) {
  // expected-error @+1 {{no one mesh}}
  %0 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{devices=[3,2]<=[6]}"} : (tensor<6x6xf32>) -> tensor<6x6xf32>
  return
}

// -----

module attributes {mhlo.num_partitions = 4 : i32} {
  // expected-error @+1 {{is for 2 devices, but mhlo.num_partitions is 4}}
  func.func private @f(tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"})
}

// -----

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
  // expected-error @+1 {{is manual, but the value is not between}}
  %0 = stablehlo.custom_call @Sharding(%x) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) -> tensor<2xf32> {
  %0 = stablehlo.custom_call @SPMDFullToShardShape(%x) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<2xf32>
  // expected-error @+1 {{a per-device value leaves its block}}
  return %0 : tensor<2xf32>
}

// -----

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}, %y: tensor<2xf32>) {
  %0 = stablehlo.custom_call @SPMDFullToShardShape(%x) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<2xf32>
  // expected-error @+1 {{a global value is used in a manual region}}
  %1 = stablehlo.add %0, %y : tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{has no sharding to say which device}}
  %0 = stablehlo.custom_call @SPMDFullToShardShape(%x) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
  // expected-error @+1 {{do not follow from its shardings}}
  %0 = stablehlo.custom_call @SPMDFullToShardShape(%x) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<1xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32> {mhlo.sharding = "{devices=[2]<=[2]}"}) {
  // expected-error @+1 {{is used before all of its inputs}}
  %0 = stablehlo.custom_call @SPMDFullToShardShape(%x) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<2xf32>
  %1 = stablehlo.custom_call @SPMDShardToFullShape(%0) {mhlo.sharding = "{devices=[2]<=[2]}"} : (tensor<2xf32>) -> tensor<4xf32>
  %2 = stablehlo.custom_call @SPMDFullToShardShape(%1) {mhlo.sharding = "{manual}"} : (tensor<4xf32>) -> tensor<2xf32>
  %3 = stablehlo.add %0, %2 : tensor<2xf32>
  return
}

// -----

// expected-error @+1 {{holds a serialized OpSharding}}
func.func private @f(tensor<4xf32> {mhlo.sharding = "\08\03\1A\01\02\22\02\00\01"})
