// RUN: shardwright run %s
// In a global program a value is one tensor, so reducing a complete one only reshards it.

sdy.mesh @mesh = <["x"=2, "y"=2]>

func.func @main() {
  %v = sdy.constant dense<[1, 2, 30, 40]> : tensor<4xi32>
  %all = sdy.all_reduce {"x"} %v out_sharding=<@mesh, [{}]> : tensor<4xi32>
  check.expect_eq %all, %v : tensor<4xi32>
  %scattered = sdy.reduce_scatter [{"x"}] %all out_sharding=<@mesh, [{"x"}]> : tensor<4xi32>
  check.expect_eq %scattered, %v : tensor<4xi32>

  %inner = sdy.manual_computation(%v) in_shardings=[<@mesh, [{"x"}]>] out_shardings=[<@mesh, [{"x"}]>] manual_axes={"x"} (%tile: tensor<2xi32>) {
    %0 = sdy.all_reduce {"y"} %tile out_sharding=<@mesh, [{}]> : tensor<2xi32>
    sdy.return %0 : tensor<2xi32>
  } : (tensor<4xi32>) -> tensor<4xi32>
  check.expect_eq %inner, %v : tensor<4xi32>
  return
}
