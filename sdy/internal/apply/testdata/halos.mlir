// Each function lists every collective that its plan needs.
// RUN: sdy-opt --sdy-partition %s | FileCheck %s --implicit-check-not=stablehlo.all_ --implicit-check-not=stablehlo.collective_ --implicit-check-not=stablehlo.reduce_scatter
// RUN: sdy-opt --sdy-partition=enable-halo-exchange=false %s | FileCheck %s --check-prefix=GATHER
// RUN: shardwright check %s --func corners
// RUN: shardwright check %s --func kernel_gradient
// RUN: shardwright check %s --func pool_gradient
// RUN: shardwright check %s --func roll
// RUN: shardwright check %s --func flip
// RUN: shardwright check %s --func scans
// RUN: shardwright check %s --func argmax
// RUN: shardwright check %s --func last
// RUN: shardwright check %s --func empty_arc

sdy.mesh @mesh = <["x"=4, "y"=2]>

// GATHER-LABEL: @corners
// GATHER-NOT: collective_permute
// GATHER: stablehlo.all_gather
// CHECK-LABEL: @corners
// CHECK-COUNT-3: stablehlo.collective_permute
func.func @corners(%a: tensor<16x8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<16x8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) {
  %lowest = stablehlo.constant dense<-2147483648> : tensor<i32>
  %0 = "stablehlo.reduce_window"(%a, %lowest) <{window_dimensions = array<i64: 3, 3>, padding = dense<1> : tensor<2x2xi64>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.maximum %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<16x8xi32>, tensor<i32>) -> tensor<16x8xi32>
  return %0 : tensor<16x8xi32>
}

// CHECK-LABEL: @kernel_gradient
// CHECK-COUNT-2: stablehlo.collective_permute{{.*}} -> tensor<1x1x2xf32>
// CHECK: stablehlo.all_reduce
func.func @kernel_gradient(%a: tensor<1x32x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"x"}, {}]>}, %g: tensor<32x2x1xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}, {}]>}) -> (tensor<1x3x1xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {}]>}) {
  %0 = stablehlo.convolution(%a, %g) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {pad = [[1, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x32x2xf32>, tensor<32x2x1xf32>) -> tensor<1x3x1xf32>
  return %0 : tensor<1x3x1xf32>
}

// Small values tie often, and the padding must lose to all of them.
// CHECK-LABEL: @pool_gradient
// CHECK-COUNT-4: stablehlo.collective_permute
// CHECK: stablehlo.select_and_scatter{{.*}}padding = dense<1>
func.func @pool_gradient(%a: tensor<32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %g: tensor<32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<32xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = "stablehlo.select_and_scatter"(%a, %g, %zero) <{window_dimensions = array<i64: 3>, padding = dense<1> : tensor<1x2xi64>}> ({
  ^bb0(%l: tensor<i32>, %r: tensor<i32>):
    %p = stablehlo.compare LE, %l, %r : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %p : tensor<i1>
  }, {
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<32xi32>, tensor<32xi32>, tensor<i32>) -> tensor<32xi32>
  return %0 : tensor<32xi32>
}

// CHECK-LABEL: @roll
// CHECK: stablehlo.collective_permute{{.*}} -> tensor<3xf32>
func.func @roll(%a: tensor<32xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<32xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = stablehlo.slice %a [29:32] : (tensor<32xf32>) -> tensor<3xf32>
  %1 = stablehlo.slice %a [0:29] : (tensor<32xf32>) -> tensor<29xf32>
  %2 = stablehlo.concatenate %0, %1, dim = 0 : (tensor<3xf32>, tensor<29xf32>) -> tensor<32xf32>
  return %2 : tensor<32xf32>
}

// CHECK-LABEL: @flip
// CHECK: stablehlo.collective_permute
func.func @flip(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) -> (tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {"y"}]>}) {
  %0 = stablehlo.reverse %a, dims = [0, 1] : tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// Only the shards' totals travel. The two scans differ in nothing but their bodies.
// CHECK-LABEL: @scans
// CHECK-COUNT-2: stablehlo.all_gather{{.*}} -> tensor<4xi32>
func.func @scans(%a: tensor<30xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<30xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %0 = "stablehlo.reduce_window"(%a, %zero) <{window_dimensions = array<i64: 30>, padding = dense<[[29, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.maximum %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<30xi32>, tensor<i32>) -> tensor<30xi32>
  %1 = "stablehlo.reduce_window"(%0, %zero) <{window_dimensions = array<i64: 30>, padding = dense<[[29, 0]]> : tensor<1x2xi64>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<30xi32>, tensor<i32>) -> tensor<30xi32>
  return %1 : tensor<30xi32>
}

// CHECK-LABEL: @argmax
// CHECK-COUNT-2: stablehlo.all_gather{{.*}} -> tensor<4xi32>
func.func @argmax(%a: tensor<30xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<i32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %index = stablehlo.iota dim = 0 : tensor<30xi32>
  %0:2 = stablehlo.reduce(%a init: %zero), (%index init: %zero) across dimensions = [0] : (tensor<30xi32>, tensor<30xi32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
   reducer(%v: tensor<i32>, %w: tensor<i32>) (%i: tensor<i32>, %j: tensor<i32>) {
    %first = stablehlo.compare GE, %v, %w : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %value = stablehlo.select %first, %v, %w : tensor<i1>, tensor<i32>
    %place = stablehlo.select %first, %i, %j : tensor<i1>, tensor<i32>
    stablehlo.return %value, %place : tensor<i32>, tensor<i32>
  }
  return %0#1 : tensor<i32>
}

// This body keeps the last value, so an initial value that came again would win.
// CHECK-LABEL: @last
// CHECK: stablehlo.all_gather{{.*}} -> tensor<32xi32>
func.func @last(%a: tensor<30xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<i32> {
  %nine = stablehlo.constant dense<9> : tensor<i32>
  %0 = stablehlo.reduce(%a init: %nine) across dimensions = [0] : (tensor<30xi32>, tensor<i32>) -> tensor<i32>
   reducer(%v: tensor<i32>, %w: tensor<i32>) {
    stablehlo.return %w : tensor<i32>
  }
  return %0 : tensor<i32>
}

// An empty value is no ring to go round.
// CHECK-LABEL: @empty_arc
// CHECK: stablehlo.all_gather
func.func @empty_arc(%a: tensor<0xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}, %b: tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<8xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %0 = stablehlo.slice %a [0:0] : (tensor<0xi32>) -> tensor<0xi32>
  %1 = stablehlo.concatenate %0, %b, dim = 0 : (tensor<0xi32>, tensor<8xi32>) -> tensor<8xi32>
  return %1 : tensor<8xi32>
}
