// A stand-in obeys its call's rule, so the right plan is equal and any other is not.
// RUN: shardwright check %s | filecheck %s
// RUN: shardwright partition %s -o %t
// RUN: sed s/stablehlo.add/stablehlo.maximum/ %t | not shardwright check %s --func product --local - 2>&1 | filecheck %s --check-prefix=DIFFERS
// RUN: sed s/stablehlo.negate/stablehlo.abs/ %t | not shardwright check %s --func no_rule --local - 2>&1 | filecheck %s --check-prefix=DIFFERS
// RUN: sed 's/ need_replication={j}//' %s | shardwright partition - | not shardwright check %s --func rows --local - 2>&1 | filecheck %s --check-prefix=DIFFERS
// DIFFERS: error: result 0 differs

sdy.mesh @mesh = <["x"=2, "y"=2]>

// CHECK: @product
// CHECK: stood in for: @matmul
func.func @product(%x: tensor<4x6xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %w: tensor<6x3xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"y"}, {}]>}) -> tensor<4x3xf32> {
  %0 = stablehlo.custom_call @matmul(%x, %w) {sdy.sharding_rule = #sdy.op_sharding_rule<([i, k], [k, j])->([i, j]) {i=4, j=3, k=6} reduction={k}, custom>} : (tensor<4x6xf32>, tensor<6x3xf32>) -> tensor<4x3xf32>
  return %0 : tensor<4x3xf32>
}

// CHECK: @rows
// CHECK: stood in for: @softmax
func.func @rows(%x: tensor<4x6xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<4x6xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) {
  %0 = stablehlo.custom_call @softmax(%x) {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([i, j]) {i=4, j=6} need_replication={j}, custom>} : (tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}

// CHECK: @merged
// CHECK: stood in for: @flatten
func.func @merged(%x: tensor<4x6xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> tensor<24xi32> {
  %0 = stablehlo.custom_call @flatten(%x) {sdy.sharding_rule = #sdy.op_sharding_rule<([i, j])->([ij]) {i=4, j=6}, custom>} : (tensor<4x6xf32>) -> tensor<24xi32>
  return %0 : tensor<24xi32>
}

// CHECK: @no_rule
// CHECK: stood in for: @kernel
func.func @no_rule(%x: tensor<4x6xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}, %y: tensor<64xbf16>) -> tensor<3xf32> {
  %last = stablehlo.negate %y : tensor<64xbf16>
  %0 = stablehlo.custom_call @kernel(%x, %last) : (tensor<4x6xf32>, tensor<64xbf16>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
