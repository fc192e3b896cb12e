// RUN: shardwright run %s
// The custom calls that JAX emits, for CPUs, GPUs and TPUs.

func.func @main() {
  call @cholesky() : () -> ()
  call @lu() : () -> ()
  call @qr() : () -> ()
  call @eigh() : () -> ()
  call @svd() : () -> ()
  call @top_k() : () -> ()
  %received:2 = "interpreter.run_parallel"() {programs = [[@exchange, @exchange]]} : () -> (tensor<4xi32>, tensor<4xi32>)
  check.expect_eq_const %received#0, dense<[0, 10, 11, -1]> : tensor<4xi32>
  check.expect_eq_const %received#1, dense<[1, 2, -1, 12]> : tensor<4xi32>
  stablehlo.custom_call @xla_ffi_python_cpu_callback(%received#0) {has_side_effect = true} : (tensor<4xi32>) -> ()
  return
}

// The second matrix is not positive definite.
func.func private @cholesky() {
  %a = stablehlo.constant dense<[[[4.0, 99.0], [2.0, 10.0]], [[1.0, 2.0], [2.0, 1.0]]]> : tensor<2x2x2xf32>
  %l, %info = stablehlo.custom_call @lapack_spotrf_ffi(%a) {mhlo.backend_config = {uplo = 76 : ui8}} : (tensor<2x2x2xf32>) -> (tensor<2x2x2xf32>, tensor<2xi32>)
  check.expect_eq_const %info, dense<[0, 1]> : tensor<2xi32>
  %first = stablehlo.slice %l [0:1, 0:2, 0:2] : (tensor<2x2x2xf32>) -> tensor<1x2x2xf32>
  check.expect_eq_const %first, dense<[[[2.0, 0.0], [1.0, 3.0]]]> : tensor<1x2x2xf32>
  %b = stablehlo.constant dense<[[[5.0], [9.0]]]> : tensor<1x2x1xf32>
  %x = stablehlo.custom_call @lapack_strsm_ffi(%first, %b) {mhlo.backend_config = {diag = 78 : ui8, side = 76 : ui8, trans_x = 84 : ui8, uplo = 76 : ui8}}
    : (tensor<1x2x2xf32>, tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
  check.expect_eq_const %x, dense<[[[1.0], [3.0]]]> : tensor<1x2x1xf32>
  return
}

func.func private @lu() {
  %a = stablehlo.constant dense<[[1.0, 3.0], [2.0, 4.0], [4.0, 4.0]]> : tensor<3x2xf32>
  %cpu:3 = stablehlo.custom_call @lapack_sgetrf_ffi(%a) : (tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<2xi32>, tensor<i32>)
  check.expect_eq_const %cpu#0, dense<[[4.0, 4.0], [0.5, 2.0], [0.25, 1.0]]> : tensor<3x2xf32>
  check.expect_eq_const %cpu#1, dense<[3, 2]> : tensor<2xi32>
  %tpu:3 = stablehlo.custom_call @LuDecomposition(%a) : (tensor<3x2xf32>) -> (tensor<3x2xf32>, tensor<2xi32>, tensor<3xi32>)
  check.expect_eq_const %tpu#1, dense<[2, 1]> : tensor<2xi32>
  check.expect_eq_const %tpu#2, dense<[2, 1, 0]> : tensor<3xi32>
  %gpu = stablehlo.custom_call @cu_lu_pivots_to_permutation(%tpu#1) : (tensor<2xi32>) -> tensor<3xi32>
  check.expect_eq %gpu, %tpu#2 : tensor<3xi32>
  return
}

func.func private @qr() {
  %a = stablehlo.constant dense<[[3.0, 1.0], [4.0, 3.0]]> : tensor<2x2xf64>
  %r, %tau = stablehlo.custom_call @Qr(%a) : (tensor<2x2xf64>) -> (tensor<2x2xf64>, tensor<2xf64>)
  check.expect_almost_eq_const %r, dense<[[-5.0, -3.0], [0.5, 1.0]]> : tensor<2x2xf64>
  %q = stablehlo.custom_call @cusolver_orgqr_ffi(%r, %tau) : (tensor<2x2xf64>, tensor<2xf64>) -> tensor<2x2xf64>
  check.expect_almost_eq_const %q, dense<[[-0.6, -0.8], [-0.8, 0.6]]> : tensor<2x2xf64>
  %upper = stablehlo.custom_call @lapack_dormqr_ffi(%r, %tau, %a) {mhlo.backend_config = {left = true, transpose = true}}
    : (tensor<2x2xf64>, tensor<2xf64>, tensor<2x2xf64>) -> tensor<2x2xf64>
  check.expect_almost_eq_const %upper, dense<[[-5.0, -3.0], [0.0, 1.0]]> : tensor<2x2xf64>
  return
}

// Only one triangle is read, and a matrix with a NaN fails.
func.func private @eigh() {
  %a = stablehlo.constant dense<[[41.0, 12.0], [99.0, 34.0]]> : tensor<2x2xf32>
  %v, %w = stablehlo.custom_call @Eigh(%a) {backend_config = "0,1,100,1e-6"} : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %w, dense<[25.0, 50.0]> : tensor<2xf32>
  check.expect_almost_eq_const %v, dense<[[-0.6, 0.8], [0.8, 0.6]]> : tensor<2x2xf32>
  %nan = stablehlo.constant dense<0x7FC00000> : tensor<2x2xf32>
  %failed:3 = stablehlo.custom_call @cusolver_syevd_ffi(%nan) {mhlo.backend_config = {lower = true}} : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>, tensor<i32>)
  check.expect_eq_const %failed#2, dense<1> : tensor<i32>
  return
}

func.func private @svd() {
  %a = stablehlo.constant dense<[[0.0, 0.0, -2.0], [3.0, 4.0, 0.0]]> : tensor<2x3xf32>
  %cpu:5 = stablehlo.custom_call @lapack_sgesdd_ffi(%a) {mhlo.backend_config = {mode = 83 : ui8}}
    : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<2x3xf32>, tensor<i32>)
  check.expect_almost_eq_const %cpu#1, dense<[5.0, 2.0]> : tensor<2xf32>
  check.expect_almost_eq_const %cpu#2, dense<[[0.0, 1.0], [1.0, 0.0]]> : tensor<2x2xf32>
  check.expect_almost_eq_const %cpu#3, dense<[[0.6, 0.8, 0.0], [0.0, 0.0, -1.0]]> : tensor<2x3xf32>
  %jacobi:5 = stablehlo.custom_call @cusolver_gesvdj_ffi(%a) {mhlo.backend_config = {compute_uv = true, full_matrices = false}}
    : (tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2xf32>, tensor<2x2xf32>, tensor<3x2xf32>, tensor<i32>)
  check.expect_almost_eq_const %jacobi#3, dense<[[0.6, 0.0], [0.8, 0.0], [0.0, -1.0]]> : tensor<3x2xf32>
  return
}

func.func private @greater(%a: tensor<f32>, %b: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>) -> tensor<i1> {
  %0 = stablehlo.compare GT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  return %0 : tensor<i1>
}

func.func private @top_k() {
  %x = stablehlo.constant dense<[1.0, 7.0, 3.0, 9.0]> : tensor<4xf32>
  %places = stablehlo.iota dim = 0 : tensor<4xi32>
  %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %none = stablehlo.constant dense<-1> : tensor<i32>
  %top:2 = stablehlo.custom_call @ApproxTopK(%x, %places, %least, %none) {called_computations = [@greater], mhlo.backend_config = {reduction_dim = 0 : i64, top_k = 2 : i64}}
    : (tensor<4xf32>, tensor<4xi32>, tensor<f32>, tensor<i32>) -> (tensor<2xf32>, tensor<2xi32>)
  check.expect_eq_const %top#0, dense<[9.0, 7.0]> : tensor<2xf32>
  check.expect_eq_const %top#1, dense<[3, 1]> : tensor<2xi32>
  return
}

// Device 0 sends [0] and [1, 2]. Device 1 sends [10, 11] and [12, 13], whose last row falls outside.
func.func private @exchange() -> tensor<4xi32> {
  %id = stablehlo.partition_id : tensor<ui32>
  %zero = stablehlo.constant dense<0> : tensor<ui32>
  %first = stablehlo.compare EQ, %id, %zero : (tensor<ui32>, tensor<ui32>) -> tensor<i1>
  %lists0 = stablehlo.constant dense<[0, 1, 2, 3, 0, 1, 1, 2, 0, 0]> : tensor<10xi32>
  %lists1 = stablehlo.constant dense<[10, 11, 12, 13, 0, 2, 2, 2, 1, 3]> : tensor<10xi32>
  %lists = stablehlo.select %first, %lists0, %lists1 : tensor<i1>, tensor<10xi32>
  %input = stablehlo.slice %lists [0:4] : (tensor<10xi32>) -> tensor<4xi32>
  %from = stablehlo.slice %lists [4:6] : (tensor<10xi32>) -> tensor<2xi32>
  %sizes = stablehlo.slice %lists [6:8] : (tensor<10xi32>) -> tensor<2xi32>
  %to = stablehlo.slice %lists [8:10] : (tensor<10xi32>) -> tensor<2xi32>
  %output = stablehlo.constant dense<-1> : tensor<4xi32>
  %0 = stablehlo.custom_call @ragged_all_to_all(%input, %output, %from, %sizes, %to, %sizes)
    {api_version = 4 : i32, backend_config = {channel_id = 1 : i64, replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>}}
    : (tensor<4xi32>, tensor<4xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<4xi32>
  return %0 : tensor<4xi32>
}
