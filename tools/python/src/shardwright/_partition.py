"""Hands a rewritten program back to JAX."""

import dataclasses
import inspect
from collections.abc import Callable, Sequence

import jax
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from ._command import Error, Machine, Size, flags_for, run
from ._program import Function, Program, PyTree


def partition(
    function: Function, /, *args: PyTree, machine: Machine = None, device_memory: Size = None, flags: Sequence[str] = (),
    **keywords: PyTree,
) -> Function:
    """Returns a function that runs Shardwright's per-device program on JAX's devices, alone or inside jax.jit.

    It takes arguments of the same types, and the same static ones.
    """
    program = Program(function, args, keywords)
    flags = flags_for(machine, device_memory, None, ["--emit=xla", "--emit-portable", *flags])
    exported = export(program.jitted, program.args, program.kwargs)
    return callable_of(program, exported, run("partition", exported.mlir_module_serialized, flags))


def export(jitted: Callable[..., PyTree], args: PyTree, kwargs: PyTree) -> jax.export.Exported:
    try:
        return jax.export.export(jitted)(*args, **kwargs)  # type: ignore[arg-type]
    except NotImplementedError as refusal:  # of host callbacks
        raise Error(f"a program goes back to JAX as an export, and JAX cannot export this one: {refusal}") from refusal


def callable_of(program: Program, exported: jax.export.Exported, module: bytes) -> Function:
    """Returns a function that is called as the program's is, and runs module in place of the export's."""
    ours = dataclasses.replace(exported, mlir_module_serialized=module)
    signature = inspect.signature(program.function)
    structure: PyTree
    named, structure = jax.tree.flatten_with_path(signature.bind(*program.args, **program.kwargs).arguments)
    places = {path[0].key + jax.tree_util.keystr(path[1:]): i for i, (path, _) in enumerate(named)}
    dynamic = [places.pop(name) for name in program.names]
    donated = [i for i, info in enumerate(jax.tree.leaves(program.traced.args_info)) if info.donated]

    def flat(*leaves: jax.Array) -> PyTree:
        args, kwargs = jax.tree.unflatten(ours.in_tree, leaves)
        return ours.call(*args, **kwargs)

    jitted = jax.jit(flat, donate_argnums=donated)

    def call(*args: PyTree, **kwargs: PyTree) -> PyTree:
        leaves, given = jax.tree.flatten(signature.bind(*args, **kwargs).arguments)
        if structure != given:
            raise Error(f"the program was made for arguments like {structure}, but got {given}")
        for name, i in places.items():
            if leaves[i] != named[i][1]:
                raise Error(f"the program was made for the static {name}={named[i][1]!r}; make another for {leaves[i]!r}")
        return jitted(*_on_devices([leaves[i] for i in dynamic], ours.nr_devices))

    return call


def _on_devices(leaves: list[PyTree], count: int) -> list[PyTree]:
    """An export runs on the devices of its arguments. If none of them lies on several, this takes JAX's first."""
    arrays = (leaf for leaf in leaves if isinstance(leaf, jax.Array))
    if count == 1 or any(isinstance(array, jax.core.Tracer) or len(array.devices()) > 1 for array in arrays):
        return leaves
    if jax.device_count() < count:
        raise Error(f"the program needs {count} devices, but JAX has {jax.device_count()}")
    return list(jax.device_put(leaves, NamedSharding(Mesh(jax.devices()[:count], ("all",)), PartitionSpec())))
