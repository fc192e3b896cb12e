"""Turns a function and its arguments into a program."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import jax
from jax.sharding import NamedSharding

from ._command import Machine

PyTree = Any
Function = Callable[..., PyTree]

_JIT_OPTIONS = ("in_shardings", "out_shardings", "static_argnums", "static_argnames", "donate_argnums", "donate_argnames")


class Program:
    """A function traced on abstract arguments. Of keywords, the options of jax.jit go to that, and the rest to the function."""

    def __init__(self, function: Function, args: Sequence[PyTree], keywords: Mapping[str, PyTree]) -> None:
        options = {name: value for name, value in keywords.items() if name in _JIT_OPTIONS}
        if isinstance(function, jax.stages.Wrapped) and options:
            raise TypeError(f"the function is jitted already; give {', '.join(options)} to its jax.jit")
        self.function = function
        self.jitted = function if isinstance(function, jax.stages.Wrapped) else jax.jit(function, **options)
        kwargs = {name: value for name, value in keywords.items() if name not in options}
        self.args, self.kwargs = jax.tree.map(_abstract, (tuple(args), kwargs))
        self.traced = self.jitted.trace(*self.args, **self.kwargs)
        # The command knows an argument by JAX's name for it. These are in the order of the leaves that are not static.
        self.names: Sequence[str] = self.traced.jaxpr.jaxpr.debug_info.arg_names

    def lower(self, platform: str) -> bytes:
        text: str = self.traced.lower(lowering_platforms=(platform,)).as_text(debug_info=True)
        return text.encode()


def platform_of(machine: Machine) -> str:
    """Lowering for a TPU keeps most ops in plain StableHLO, so it is the default."""
    return "cuda" if machine and os.fspath(machine) in ("a100", "h100") else "tpu"


def _abstract(leaf: PyTree) -> PyTree:
    """Drops the place of an array that lies on one device, which would bind as a sharding."""
    if not isinstance(leaf, jax.Array) or isinstance(leaf, jax.core.Tracer):
        return leaf
    sharding = leaf.sharding if isinstance(leaf.sharding, NamedSharding) else None
    return jax.ShapeDtypeStruct(leaf.shape, leaf.dtype, sharding=sharding, weak_type=getattr(leaf, "weak_type", False))
