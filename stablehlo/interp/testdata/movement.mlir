// RUN: shardwright run %s
// Ops that move elements. The expected values are those of XLA on a CPU.

func.func @main() {
  %m = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %v = stablehlo.constant dense<[7, 8]> : tensor<2xi32>
  %nine = stablehlo.constant dense<9> : tensor<i32>
  %minus = stablehlo.constant dense<-4> : tensor<i32>
  %patch = stablehlo.constant dense<[[70, 80]]> : tensor<1x2xi32>
  %broadcast = "stablehlo.broadcast"(%v) {broadcast_sizes = array<i64: 2>} : (tensor<2xi32>) -> (tensor<2x2xi32>)
  check.expect_eq_const %broadcast, dense<[[7, 8], [7, 8]]> : tensor<2x2xi32>
  %broadcast_in_dim = "stablehlo.broadcast_in_dim"(%m) {broadcast_dimensions = array<i64: 2, 0>} : (tensor<2x3xi32>) -> (tensor<3x1x2xi32>)
  check.expect_eq_const %broadcast_in_dim, dense<[[[1, 4]], [[2, 5]], [[3, 6]]]> : tensor<3x1x2xi32>
  %reshape = "stablehlo.reshape"(%m) : (tensor<2x3xi32>) -> (tensor<3x2xi32>)
  check.expect_eq_const %reshape, dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %transpose = "stablehlo.transpose"(%m) {permutation = array<i64: 1, 0>} : (tensor<2x3xi32>) -> (tensor<3x2xi32>)
  check.expect_eq_const %transpose, dense<[[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi32>
  %reverse = "stablehlo.reverse"(%m) {dimensions = array<i64: 1>} : (tensor<2x3xi32>) -> (tensor<2x3xi32>)
  check.expect_eq_const %reverse, dense<[[3, 2, 1], [6, 5, 4]]> : tensor<2x3xi32>
  %concatenate = "stablehlo.concatenate"(%m, %m) {dimension = 1 : i64} : (tensor<2x3xi32>, tensor<2x3xi32>) -> (tensor<2x6xi32>)
  check.expect_eq_const %concatenate, dense<[[1, 2, 3, 1, 2, 3], [4, 5, 6, 4, 5, 6]]> : tensor<2x6xi32>
  %slice = "stablehlo.slice"(%m) {start_indices = array<i64: 1, 0>, limit_indices = array<i64: 2, 3>, strides = array<i64: 1, 2>} : (tensor<2x3xi32>) -> (tensor<1x2xi32>)
  check.expect_eq_const %slice, dense<[[4, 6]]> : tensor<1x2xi32>
  %iota = "stablehlo.iota"() {iota_dimension = 1 : i64} : () -> (tensor<2x3xi32>)
  check.expect_eq_const %iota, dense<[[0, 1, 2], [0, 1, 2]]> : tensor<2x3xi32>
  %get_dimension_size = "stablehlo.get_dimension_size"(%m) {dimension = 1 : i64} : (tensor<2x3xi32>) -> (tensor<i32>)
  check.expect_eq_const %get_dimension_size, dense<3> : tensor<i32>
  %pad = "stablehlo.pad"(%m, %nine) {edge_padding_low = array<i64: 1, -1>, edge_padding_high = array<i64: 0, 1>, interior_padding = array<i64: 0, 1>} : (tensor<2x3xi32>, tensor<i32>) -> (tensor<3x5xi32>)
  check.expect_eq_const %pad, dense<[[9, 9, 9, 9, 9], [9, 2, 9, 3, 9], [9, 5, 9, 6, 9]]> : tensor<3x5xi32>

  // Indices are clamped.
  %dynamic_slice = "stablehlo.dynamic_slice"(%m, %minus, %nine) {slice_sizes = array<i64: 1, 2>} : (tensor<2x3xi32>, tensor<i32>, tensor<i32>) -> (tensor<1x2xi32>)
  check.expect_eq_const %dynamic_slice, dense<[[2, 3]]> : tensor<1x2xi32>
  %dynamic_update_slice = "stablehlo.dynamic_update_slice"(%m, %patch, %nine, %minus) : (tensor<2x3xi32>, tensor<1x2xi32>, tensor<i32>, tensor<i32>) -> (tensor<2x3xi32>)
  check.expect_eq_const %dynamic_update_slice, dense<[[1, 2, 3], [70, 80, 6]]> : tensor<2x3xi32>
  %at = stablehlo.constant dense<[[2], [-1], [9]]> : tensor<3x1xi32>
  %each = stablehlo.constant dense<[[2], [0]]> : tensor<2x1xi32>
  %gather = "stablehlo.gather"(%m, %at) {dimension_numbers = #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 2, 1>} : (tensor<2x3xi32>, tensor<3x1xi32>) -> (tensor<2x3xi32>)
  check.expect_eq_const %gather, dense<[[3, 1, 3], [6, 4, 6]]> : tensor<2x3xi32>
  %gather2 = "stablehlo.gather"(%m, %each) {dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [1], operand_batching_dims = [0], start_indices_batching_dims = [0], start_index_map = [1], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1>} : (tensor<2x3xi32>, tensor<2x1xi32>) -> (tensor<2xi32>)
  check.expect_eq_const %gather2, dense<[3, 4]> : tensor<2xi32>
  %torch_index_select = "stablehlo.torch_index_select"(%m, %each) {dim = 1 : i64, batch_dims = 0 : i64} : (tensor<2x3xi32>, tensor<2x1xi32>) -> (tensor<2x2x1xi32>)
  check.expect_eq_const %torch_index_select, dense<[[[3], [1]], [[6], [4]]]> : tensor<2x2x1xi32>
  %torch_index_select2 = "stablehlo.torch_index_select"(%m, %each) {dim = 1 : i64, batch_dims = 1 : i64} : (tensor<2x3xi32>, tensor<2x1xi32>) -> (tensor<2x1xi32>)
  check.expect_eq_const %torch_index_select2, dense<[[3], [4]]> : tensor<2x1xi32>

  // Counter-based random bits.
  %key = stablehlo.constant dense<[1, 2]> : tensor<2xui64>
  %long_key = stablehlo.constant dense<[1, 2, 3]> : tensor<3xui64>
  %rng_bit_generator:2 = "stablehlo.rng_bit_generator"(%key) {rng_algorithm = #stablehlo<rng_algorithm THREE_FRY>} : (tensor<2xui64>) -> (tensor<2xui64>, tensor<3x2xui32>)
  check.expect_eq_const %rng_bit_generator#0, dense<[1, 5]> : tensor<2xui64>
  check.expect_eq_const %rng_bit_generator#1, dense<[[43444564, 2150618427], [3979645651, 3745730563], [1672743891, 4240503393]]> : tensor<3x2xui32>
  %rng_bit_generator2:2 = "stablehlo.rng_bit_generator"(%long_key) {rng_algorithm = #stablehlo<rng_algorithm PHILOX>} : (tensor<3xui64>) -> (tensor<3xui64>, tensor<5xui32>)
  check.expect_eq_const %rng_bit_generator2#0, dense<[1, 4, 3]> : tensor<3xui64>
  check.expect_eq_const %rng_bit_generator2#1, dense<[4031113034, 1366700262, 495645701, 3051723414, 89414891]> : tensor<5xui32>
  return
}
