// RUN: sdy-opt --sdy-prepare %s -o %t
// RUN: filecheck %s < %t
// RUN: sdy-opt --sdy-prepare %t | diff - %t
// RUN: shardwright check %s
// RUN: sdy-opt --sdy-prepare --mlir-print-debuginfo %s | filecheck %s --check-prefix=LOC

sdy.mesh @mesh = <["x"=2]>

// CHECK-LABEL: func @main
// CHECK-NEXT: %[[IN:.*]] = sdy.sharding_constraint %arg0 <@mesh, [{"x"}]>
// CHECK-NEXT: %[[NEG:.*]] = stablehlo.negate %[[IN]]
// CHECK-NEXT: %[[OUT:.*]] = sdy.sharding_constraint %[[NEG]] <@mesh, [{}]>
// CHECK-NEXT: %[[A:.*]] = stablehlo.abs %[[OUT]]
// CHECK-NEXT: %[[B:.*]] = stablehlo.abs %[[A]]
// CHECK-NEXT: %[[C:.*]] = sdy.sharding_constraint %[[B]] <@mesh, [{"x"}]>
// CHECK-NEXT: call @grouped(%[[C]])
// CHECK-NEXT: call @grouped
// CHECK-NEXT: call @on_host
// CHECK-NEXT: call @marked
// CHECK-NEXT: stablehlo.sine
// CHECK-NEXT: return
func.func @main(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> tensor<8xf32> {
  %0 = call @once(%x) : (tensor<8xf32>) -> tensor<8xf32> loc("model.py":9:1)
  %1 = call @small(%0) : (tensor<8xf32>) -> tensor<8xf32>
  %2 = call @small(%1) {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}]>]>} : (tensor<8xf32>) -> tensor<8xf32>
  %3 = call @grouped(%2) : (tensor<8xf32>) -> tensor<8xf32>
  %4 = call @grouped(%3) : (tensor<8xf32>) -> tensor<8xf32>
  %5 = call @on_host(%4) : (tensor<8xf32>) -> tensor<8xf32>
  %6 = call @marked(%5) {mhlo.frontend_attributes = {inlineable = "false"}} : (tensor<8xf32>) -> tensor<8xf32>
  %7 = stablehlo.composite "my.sine" %6 {decomposition = @sine} : (tensor<8xf32>) -> tensor<8xf32>
  return %7 : tensor<8xf32>
}

// CHECK-NOT: @once
// CHECK-NOT: @small
// LOC-DAG: #[[OWN:.*]] = loc("model.py":3:1)
// LOC-DAG: #[[SITE:.*]] = loc("model.py":9:1)
// LOC-DAG: loc(callsite(#[[OWN]] at #[[SITE]]))
func.func private @once(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> (tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}]>}) {
  %0 = stablehlo.negate %x : tensor<8xf32> loc("model.py":3:1)
  return %0 : tensor<8xf32>
}

func.func private @small(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.abs %x : tensor<8xf32>
  return %0 : tensor<8xf32>
}

func.func private @sine(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = stablehlo.sine %x : tensor<8xf32>
  return %0 : tensor<8xf32>
}

// CHECK: func private @grouped
func.func private @grouped(%x: tensor<8xf32>) -> tensor<8xf32> {
  sdy.sharding_group %x group_id=0 : tensor<8xf32>
  return %x : tensor<8xf32>
}

// CHECK: func private @on_host
func.func private @on_host(%x: tensor<8xf32> {mhlo.memory_kind = "pinned_host"}) -> tensor<8xf32> {
  return %x : tensor<8xf32>
}

// CHECK: func private @marked
func.func private @marked(%x: tensor<8xf32>) -> tensor<8xf32> {
  return %x : tensor<8xf32>
}

// A function that was unused before is not ours to erase.
// CHECK: func private @unused
func.func private @unused(%x: tensor<8xf32>) -> tensor<8xf32> {
  return %x : tensor<8xf32>
}
