// RUN: sdy-opt --sdy-partition %s | filecheck %s
// RUN: shardwright check %s --func single
// RUN: shardwright check %s --func half

sdy.mesh @mesh = <["x"=2, "y"=2]>

// CHECK-LABEL: func @single
// CHECK-NOT: {{batch_norm|all_gather}}
// CHECK: }) : (tensor<6xf32>) -> tensor<6xf32>
// CHECK-NOT: {{batch_norm|all_gather}}
func.func @single(%x: tensor<8x6x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}, {"y"}]>}, %dy: tensor<8x6x4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}, {"y"}]>}, %scale: tensor<6xf32>, %offset: tensor<6xf32>) -> (tensor<8x6x4xf32>, tensor<6xf32>, tensor<6xf32>, tensor<8x6x4xf32>, tensor<6xf32>, tensor<6xf32>) {
  %y, %mean, %variance = "stablehlo.batch_norm_training"(%x, %scale, %offset) {epsilon = 0.01 : f32, feature_index = 1 : i64} : (tensor<8x6x4xf32>, tensor<6xf32>, tensor<6xf32>) -> (tensor<8x6x4xf32>, tensor<6xf32>, tensor<6xf32>)
  %d:3 = "stablehlo.batch_norm_grad"(%x, %scale, %mean, %variance, %dy) {epsilon = 0.01 : f32, feature_index = 1 : i64} : (tensor<8x6x4xf32>, tensor<6xf32>, tensor<6xf32>, tensor<6xf32>, tensor<8x6x4xf32>) -> (tensor<8x6x4xf32>, tensor<6xf32>, tensor<6xf32>)
  return %y, %mean, %variance, %d#0, %d#1, %d#2 : tensor<8x6x4xf32>, tensor<6xf32>, tensor<6xf32>, tensor<8x6x4xf32>, tensor<6xf32>, tensor<6xf32>
}

// The statistics of a narrow type are summed in f32.
// CHECK-LABEL: func @half
// CHECK-NOT: {{batch_norm|all_gather}}
// CHECK: }) : (tensor<6xf32>) -> tensor<6xf32>
// CHECK-NOT: {{batch_norm|all_gather}}
func.func @half(%x: tensor<8x6x4xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}, {"y"}]>}, %dy: tensor<8x6x4xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}, {"y"}]>}, %scale: tensor<6xbf16>, %offset: tensor<6xbf16>) -> (tensor<8x6x4xbf16>, tensor<6xbf16>, tensor<6xbf16>, tensor<8x6x4xbf16>, tensor<6xbf16>, tensor<6xbf16>) {
  %y, %mean, %variance = "stablehlo.batch_norm_training"(%x, %scale, %offset) {epsilon = 0.01 : f32, feature_index = 1 : i64} : (tensor<8x6x4xbf16>, tensor<6xbf16>, tensor<6xbf16>) -> (tensor<8x6x4xbf16>, tensor<6xbf16>, tensor<6xbf16>)
  %d:3 = "stablehlo.batch_norm_grad"(%x, %scale, %mean, %variance, %dy) {epsilon = 0.01 : f32, feature_index = 1 : i64} : (tensor<8x6x4xbf16>, tensor<6xbf16>, tensor<6xbf16>, tensor<6xbf16>, tensor<8x6x4xbf16>) -> (tensor<8x6x4xbf16>, tensor<6xbf16>, tensor<6xbf16>)
  return %y, %mean, %variance, %d#0, %d#1, %d#2 : tensor<8x6x4xbf16>, tensor<6xbf16>, tensor<6xbf16>, tensor<8x6x4xbf16>, tensor<6xbf16>, tensor<6xbf16>
}
