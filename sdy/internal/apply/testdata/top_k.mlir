// A top_k along a split dimension gathers only the winners of each shard.
// RUN: sdy-opt --sdy-partition %s | FileCheck %s --implicit-check-not=stablehlo.all_ --implicit-check-not=stablehlo.collective_ --implicit-check-not=stablehlo.reduce_scatter
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=4, "y"=2]>

// CHECK-LABEL: @floats
// CHECK: chlo.top_k
// CHECK-COUNT-2: stablehlo.all_gather{{.*}}(tensor<2x3x
// CHECK: stablehlo.sort
func.func @floats(%a: tensor<2x256xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) -> (tensor<2x3xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}, tensor<2x3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %0:2 = chlo.top_k(%a, k = 3) : tensor<2x256xf32> -> (tensor<2x3xf32>, tensor<2x3xi32>)
  return %0#0, %0#1 : tensor<2x3xf32>, tensor<2x3xi32>
}

// Small integers tie often, and the first must win.
// CHECK-LABEL: @ties
// CHECK: chlo.top_k
// CHECK-COUNT-2: stablehlo.all_gather{{.*}}(tensor<2x5x
// CHECK: stablehlo.sort
func.func @ties(%a: tensor<2x256xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) -> (tensor<2x5xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}, tensor<2x5xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %0:2 = chlo.top_k(%a, k = 5) : tensor<2x256xi32> -> (tensor<2x5xi32>, tensor<2x5xi32>)
  return %0#0, %0#1 : tensor<2x5xi32>, tensor<2x5xi32>
}

// Most elements are 0, the lowest of their type, as is the padding that they must beat.
// CHECK-LABEL: @lowest
// CHECK: chlo.top_k
// CHECK-COUNT-2: stablehlo.all_gather{{.*}}(tensor<2x4x
// CHECK: stablehlo.sort
func.func @lowest(%a: tensor<2x253xui8> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) -> (tensor<2x4xui8> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}, tensor<2x4xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %columns = stablehlo.iota dim = 1 : tensor<2x253xui8>
  %bound = stablehlo.constant dense<251> : tensor<2x253xui8>
  %last = stablehlo.divide %columns, %bound : tensor<2x253xui8>
  %zeros = stablehlo.multiply %a, %last : tensor<2x253xui8>
  %0:2 = chlo.top_k(%zeros, k = 4) : tensor<2x253xui8> -> (tensor<2x4xui8>, tensor<2x4xi32>)
  return %0#0, %0#1 : tensor<2x4xui8>, tensor<2x4xi32>
}

// The padding must lose to negative numbers.
// CHECK-LABEL: @uneven_negative
// CHECK: chlo.top_k
// CHECK-COUNT-2: stablehlo.all_gather{{.*}}(tensor<2x3x
// CHECK: stablehlo.sort
func.func @uneven_negative(%a: tensor<2x253xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) -> (tensor<2x3xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}, tensor<2x3xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %size = stablehlo.abs %a : tensor<2x253xf32>
  %negative = stablehlo.negate %size : tensor<2x253xf32>
  %0:2 = chlo.top_k(%negative, k = 3) : tensor<2x253xf32> -> (tensor<2x3xf32>, tensor<2x3xi32>)
  return %0#0, %0#1 : tensor<2x3xf32>, tensor<2x3xi32>
}

// The elements are NaNs of either sign, which rank above and below all numbers, and numbers.
// CHECK-LABEL: @nan
// CHECK: chlo.top_k
// CHECK-COUNT-2: stablehlo.all_gather{{.*}}(tensor<2x20x
// CHECK: stablehlo.sort
func.func @nan(%a: tensor<2x253xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}]>}) -> (tensor<2x20xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}, tensor<2x20xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %shift = stablehlo.constant dense<29> : tensor<2x253xi32>
  %exponent = stablehlo.constant dense<0x1FC00000> : tensor<2x253xi32>
  %high = stablehlo.shift_left %a, %shift : tensor<2x253xi32>
  %bits = stablehlo.or %high, %exponent : tensor<2x253xi32>
  %floats = stablehlo.bitcast_convert %bits : (tensor<2x253xi32>) -> tensor<2x253xf32>
  %0:2 = chlo.top_k(%floats, k = 20) : tensor<2x253xf32> -> (tensor<2x20xf32>, tensor<2x20xi32>)
  return %0#0, %0#1 : tensor<2x20xf32>, tensor<2x20xi32>
}
