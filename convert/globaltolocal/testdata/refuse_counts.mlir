// The counts of replicas and partitions must fit the mesh and its collectives.
// RUN: sdy-opt %s --split-input-file --allow-unregistered-dialect --verify-diagnostics --sdy-convert-global-to-local='replica-count=2 partition-count=2'

sdy.mesh @mesh = <["x"=2]>
// expected-error @+1 {{has 2 devices, which is not replica-count 2 times partition-count 2}}
func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  return
}

// -----

sdy.mesh @mesh = <["x"=2, "y"=2]>
func.func @f(%x: tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x"}]>}) {
  // expected-error @+1 {{connects replicas or partitions, but not both}}
  %0 = sdy.collective_permute %x out_sharding=<@mesh, [{"y"}]> : tensor<8xf32>
  return
}
