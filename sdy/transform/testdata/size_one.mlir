// RUN: sdy-opt %s --sdy-remove-size-one-axes | FileCheck %s

// CHECK: sdy.mesh @m = <["u"=1, "x"=4, "y"=2]>
sdy.mesh @m = <["u"=1, "x"=4, "y"=2]>

// CHECK: func @joins(%arg0: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}, {}]>})
func.func @joins(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x":(1)2, "u", "x":(2)2}, {}]>}) {
  return
}

// CHECK-LABEL: func @collectives
func.func @collectives(%a: tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "u"}, {}]>}) {
  // CHECK-NEXT: sdy.all_gather [{"x"}, {}] %arg0
  %0 = sdy.all_gather [{"x", "u"}, {}] %a out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  // CHECK-NEXT: sdy.all_slice [{}, {}] %arg0 out_sharding=<@m, [{"x"}, {}]>
  %1 = sdy.all_to_all [{"u"}: 0->1] %a out_sharding=<@m, [{"x"}, {"u"}]> : tensor<8x8xf32>
  // CHECK-NEXT: sdy.all_reduce max {"y"} %0
  %2 = sdy.all_reduce max {"u", "y"} %0 out_sharding=<@m, [{}, {}]> : tensor<8x8xf32>
  // CHECK-NEXT: sdy.reduce_scatter [{}, {"y"}] %0
  %3 = sdy.reduce_scatter [{"u"}, {"y"}] %0 out_sharding=<@m, [{"u"}, {"y"}]> : tensor<8x8xf32>
  // CHECK-NEXT: sdy.all_slice [{}, {}] %0
  %4 = sdy.replicated_to_unreduced {"u"} %0 out_sharding=<@m, [{}, {}], unreduced={"u"}> : tensor<8x8xf32>
  // CHECK-NEXT: sdy.sharded_to_unreduced [{"x"}, {}] %arg0
  %5 = sdy.sharded_to_unreduced [{"x", "u"}, {}] %a out_sharding=<@m, [{}, {}], unreduced={"u", "x"}> : tensor<8x8xf32>
  return
}

// The same name means another mesh here.
// CHECK-LABEL: module @inner
// CHECK: <@m, [{"x", "u"}, {}]>
module @inner {
  sdy.mesh @m = <["u"=2, "x"=4]>
  func.func private @f(tensor<8x8xf32> {sdy.sharding = #sdy.sharding<@m, [{"x", "u"}, {}]>})
}
