// Without --func, every entry point is checked.
// RUN: shardwright check %s | filecheck %s
// RUN: shardwright partition %s -o %t
// RUN: sed s/stablehlo.negate/stablehlo.abs/ %t | not shardwright check %s --local - 2>&1 | filecheck %s --check-prefix=OUTFEED
// RUN: sed s/stablehlo.sine/stablehlo.cosine/ %t | not shardwright check %s --local - 2>&1 | filecheck %s --check-prefix=SEND
// RUN: sed s/stablehlo.tanh/stablehlo.cosine/ %t | not shardwright check %s --local - 2>&1 | filecheck %s --check-prefix=TILE
// RUN: sed /@log/d %t | not shardwright check %s --local - 2>&1 | filecheck %s --check-prefix=NEVER
// RUN: sed /@log/p %t | not shardwright check %s --local - 2>&1 | filecheck %s --check-prefix=TWICE

sdy.mesh @mesh = <["x"=2]>

// CHECK: @main
// CHECK: 3 effects compared
// CHECK: stood in for: @log, infeed
// OUTFEED: error: stablehlo.outfeed: operand 0 differs on device 0
// NEVER: effects.mlir:{{.*}} this effect happens 0 times on the devices, but once in the global program
// TWICE: this effect happens 2 times on the devices, but once in the global program
func.func @main(%t: !stablehlo.token, %x: tensor<4x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> !stablehlo.token {
  %in:2 = "stablehlo.infeed"(%t) : (!stablehlo.token) -> (tensor<4x2xf32>, !stablehlo.token)
  %product = stablehlo.multiply %x, %in#0 : tensor<4x2xf32>
  %y = stablehlo.negate %product : tensor<4x2xf32>
  %done = "stablehlo.outfeed"(%y, %in#1) : (tensor<4x2xf32>, !stablehlo.token) -> !stablehlo.token
  stablehlo.custom_call @log(%x) {has_side_effect = true} : (tensor<4x2xf32>) -> ()
  return %done : !stablehlo.token
}

// CHECK: @to_host
// CHECK: 1 effect compared
// SEND: error: stablehlo.send: operand 0 differs
func.func @to_host(%t: !stablehlo.token, %x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) -> !stablehlo.token {
  %y = stablehlo.sine %x : tensor<4xf32>
  %done = "stablehlo.send"(%y, %t) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true}> : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
  return %done : !stablehlo.token
}

// CHECK: @on_tiles
// CHECK: equal on 2 devices
// TILE: error: stablehlo.custom_call: operand 0 differs
func.func @on_tiles(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  %y = stablehlo.tanh %x : tensor<4xf32>
  stablehlo.custom_call @xla_ffi_partitioned_python_cpu_callback(%y) {has_side_effect = true} : (tensor<4xf32>) -> ()
  return
}

// CHECK: @random
// CHECK: equal on 2 devices
func.func @random(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = sdy.manual_computation(%x) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%tile: tensor<2xf32>) {
    %low = stablehlo.constant dense<0.0> : tensor<f32>
    %high = stablehlo.constant dense<1.0> : tensor<f32>
    %shape = stablehlo.constant dense<2> : tensor<1xi64>
    %noise = stablehlo.rng %low, %high, %shape, distribution = UNIFORM : (tensor<f32>, tensor<f32>, tensor<1xi64>) -> tensor<2xf32>
    %sum = stablehlo.add %tile, %noise : tensor<2xf32>
    sdy.return %sum : tensor<2xf32>
  } : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
