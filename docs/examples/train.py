"""Prints a train step with no mesh and no sharding. It needs jax, but no devices and no memory."""

import jax
import jax.numpy as jnp

Params = list[dict[str, jax.Array]]


def loss(params: Params, x: jax.Array, y: jax.Array) -> jax.Array:
    for layer in params:
        x = x + jnp.tanh(x @ layer["up"]) @ layer["down"]
    return jnp.mean((x - y) ** 2)


def step(params: Params, x: jax.Array, y: jax.Array) -> Params:
    grads = jax.grad(loss)(params, x, y)
    stepped: Params = jax.tree.map(lambda p, g: p - 0.01 * g, params, grads)
    return stepped


def array(*shape: int) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(shape, jnp.bfloat16)


jax.config.update("jax_traceback_in_locations_limit", 0)  # only to keep the text short
params = [{"up": array(16384, 65536), "down": array(65536, 16384)} for _ in range(4)]
traced = jax.jit(step, donate_argnums=0).trace(params, array(16384, 16384), array(16384, 16384))
print(traced.lower(lowering_platforms=("tpu",)).as_text(debug_info=True))
