// The shards that hold the few elements of a slice give them to all, as a sum of bits.
// RUN: sdy-opt --sdy-partition %s | FileCheck %s --implicit-check-not=stablehlo.all_ --implicit-check-not=stablehlo.collective_ --implicit-check-not=stablehlo.reduce_scatter
// RUN: shardwright check %s

sdy.mesh @mesh = <["x"=4, "y"=2]>

// CHECK-LABEL: @one
// CHECK: stablehlo.slice %arg0 [6:7]
// CHECK: stablehlo.bitcast_convert
// CHECK: stablehlo.all_reduce
// CHECK: (tensor<1xui32>) -> tensor<1xui32>
func.func @one(%a: tensor<256xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<1xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %0 = stablehlo.slice %a [70:71] : (tensor<256xf32>) -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// CHECK-LABEL: @row
// CHECK: stablehlo.all_reduce
// CHECK: (tensor<1x64xi32>) -> tensor<1x64xi32>
func.func @row(%a: tensor<256x128xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<1x128xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"y"}]>}) {
  %0 = stablehlo.slice %a [70:71, 0:128] : (tensor<256x128xi32>) -> tensor<1x128xi32>
  return %0 : tensor<1x128xi32>
}

// Neither size divides, and the elements lie in two shards of each dimension.
// CHECK-LABEL: @straddling
// CHECK: stablehlo.all_reduce
// CHECK: (tensor<2x2xui16>) -> tensor<2x2xui16>
func.func @straddling(%a: tensor<254x127xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<2x2xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %0 = stablehlo.slice %a [126:130:3, 63:65] : (tensor<254x127xbf16>) -> tensor<2x2xbf16>
  return %0 : tensor<2x2xbf16>
}

// Zeros keep their sign, which a sum of floats would lose.
// CHECK-LABEL: @negative_zero
// CHECK: stablehlo.all_reduce
func.func @negative_zero(%a: tensor<256x32xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> (tensor<1x32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}]>}) {
  %zeros = stablehlo.constant dense<-0.0> : tensor<256x32xf32>
  %signed = stablehlo.maximum %a, %zeros : tensor<256x32xf32>
  %0 = stablehlo.slice %signed [70:71, 0:32] : (tensor<256x32xf32>) -> tensor<1x32xf32>
  %1 = stablehlo.bitcast_convert %0 : (tensor<1x32xf32>) -> tensor<1x32xi32>
  return %1 : tensor<1x32xi32>
}
