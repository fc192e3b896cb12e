// RUN: sdy-opt --sdy-partition %s | filecheck %s
// RUN: sdy-opt --sdy-partition=propagate=false %s | filecheck %s
// RUN: shardwright partition %s | shardwright run - | filecheck %s --check-prefix=VALUE

sdy.mesh @mesh = <["x"=2]>

// Each device's part is 80000 or -80000, which f16 cannot hold.
// VALUE: tensor<1x1xf16> {{\[\[0\]\]}}
// CHECK: stablehlo.dot_general {{.*}} -> tensor<1x1xf32>
// CHECK: stablehlo.all_reduce
// CHECK: }) : (tensor<1x1xf32>) -> tensor<1x1xf32>
// CHECK: stablehlo.convert {{.*}} -> tensor<1x1xf16>
func.func @main(%w: tensor<4x1xf16> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}, {}]>}) -> tensor<1x1xf16> {
  %x = stablehlo.constant {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{}, {"x"}]>]>} dense<[[40000.0, 40000.0, -40000.0, -40000.0]]> : tensor<1x4xf16>
  %same = stablehlo.divide %w, %w {sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"x"}, {}]>]>} : tensor<4x1xf16>
  %0 = stablehlo.dot_general %x, %same, contracting_dims = [1] x [0], algorithm = <lhs_precision_type = f16, rhs_precision_type = f16, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<1x4xf16>, tensor<4x1xf16>) -> tensor<1x1xf16>
  return %0 : tensor<1x1xf16>
}
