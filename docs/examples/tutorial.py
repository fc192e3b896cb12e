"""Finds a sharding for a Flax model, and trains with it on eight CPU devices. It needs shardwright, flax and optax."""

from collections.abc import Callable

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

import shardwright as sw

jax.config.update("jax_num_cpu_devices", 8)


class Model(nn.Module):
    @nn.compact
    def __call__(self, tokens: jax.Array) -> jax.Array:
        x = nn.Embed(256, 256)(tokens)
        for _ in range(2):
            x = x + nn.Dense(256)(nn.gelu(nn.Dense(1024)(nn.LayerNorm()(x))))
        return nn.Dense(256)(x)


State = tuple[optax.Params, optax.OptState]
model, optimizer = Model(), optax.adam(1e-3)


def train_step(state: State, batch: jax.Array) -> tuple[State, jax.Array]:
    def loss_of(params: optax.Params) -> jax.Array:
        logits = model.apply(params, batch[:, :-1])
        return jnp.mean(optax.softmax_cross_entropy_with_integer_labels(logits, batch[:, 1:]))

    params, moments = state
    loss, grads = jax.value_and_grad(loss_of)(params)
    updates, moments = optimizer.update(grads, moments)
    return (optax.apply_updates(params, updates), moments), loss


def first_state() -> State:
    params = model.init(jax.random.key(0), jnp.zeros((1, 1), jnp.int32))
    return params, optimizer.init(params)


def train(step: Callable[[State, jax.Array], tuple[State, jax.Array]], state: State, batch: jax.Array) -> list[float]:
    losses = []
    for _ in range(10):
        state, loss = step(state, batch)
        losses.append(float(loss))
    return losses


state = jax.eval_shape(first_state)
batch = jax.random.randint(jax.random.key(1), (32, 65), 0, 256)

found = sw.search(train_step, state, batch, devices=8, machine="tpu-v5e", donate_argnums=0)
step = jax.jit(train_step, in_shardings=found.in_shardings, out_shardings=found.out_shardings, donate_argnums=0)
print(found)

print(sw.explain(step, state, batch, machine="tpu-v5e"))

ours = sw.partition(step, state, batch, machine="tpu-v5e")

expected = train(jax.jit(train_step), first_state(), batch)
for sharded in (step, found.constrained(), ours):
    losses = train(sharded, *jax.device_put((first_state(), batch), found.in_shardings))
    np.testing.assert_allclose(losses, expected, rtol=1e-4)
print("equal on", found.mesh_shape, "down to a loss of", expected[-1])
