"""Prints a sharded JAX function as StableHLO. It needs jax, but no devices."""

import jax
import jax.numpy as jnp
from jax.sharding import AbstractMesh, NamedSharding, PartitionSpec as P

mesh = AbstractMesh((2, 4), ("data", "model"))


def mlp(params, x):
    hidden = jnp.tanh(x @ params["w1"])
    hidden = jax.lax.with_sharding_constraint(hidden, NamedSharding(mesh, P("data", None)))
    return hidden @ params["w2"]


def array(shape, *axes):
    return jax.ShapeDtypeStruct(shape, jnp.float32, sharding=NamedSharding(mesh, P(*axes)))


params = {"w1": array((64, 256), None, "model"), "w2": array((256, 64))}
traced = jax.jit(mlp).trace(params, array((32, 64), "data"))
print(traced.lower(lowering_platforms=("tpu",)).as_text(debug_info=True))
