// RUN: sdy-opt %s --chlo-legalize-to-stablehlo --split-input-file --verify-diagnostics

func.func @dynamic(%x: tensor<?xf32>) {
  // expected-error @+1 {{only static shapes can be expanded, not tensor<?xf32>}}
  %0 = chlo.erf %x : tensor<?xf32> -> tensor<?xf32>
  return
}

// -----

func.func @complex_bessel(%x: tensor<complex<f32>>) {
  // expected-error @+1 {{is not defined on elements of type complex<f32>}}
  %0 = chlo.bessel_i1e %x : tensor<complex<f32>> -> tensor<complex<f32>>
  return
}

// -----

func.func @integer_angle(%x: tensor<i32>) {
  // expected-error @+1 {{stablehlo.atan2}}
  %0 = chlo.broadcast_atan2 %x, %x : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return
}
