"""Finds the shardings of a function."""

import json
import math
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import jax
import jax.extend
import numpy as np
from jax.sharding import AxisType, Mesh, NamedSharding, PartitionSpec

from ._command import Error, Machine, MeshShape, Size, flags_for, run
from ._partition import callable_of, export
from ._program import Function, Program, PyTree, platform_of


class Found:
    """A mesh and shardings. It prints as the report of the search.

    in_specs has a PartitionSpec for each leaf of the positional arguments that are not static,
    kwarg_specs for those of the keyword arguments, and out_specs for those of the result.
    """

    def __init__(self, program: Program, flags: Sequence[str], text: str, report: PyTree) -> None:
        self._program, self._flags, self.text, self.json = program, flags, text, report
        self.mesh_shape: dict[str, int] = {axis["name"]: axis["size"] for axis in report["mesh"]}
        # JAX drops the arguments that nothing uses, and puts the tokens of effects before the results.
        specs = {port["name"]: port["spec"] for port in report["arguments"]}
        args, results = program.traced.args_info, program.traced.out_info
        self.in_specs, self.kwarg_specs = _specs_like(args, [specs.get(name, []) for name in program.names])
        ports = report["results"][len(report["results"]) - len(jax.tree.leaves(results)) :]
        self.out_specs = _specs_like(results, [port["spec"] for port in ports])

    @cached_property
    def mesh(self) -> Mesh:
        """Auto axes over the first of jax.devices(), in their order."""
        shape, devices = tuple(self.mesh_shape.values()), jax.devices()
        if len(devices) < math.prod(shape):
            raise Error(f"the mesh needs {math.prod(shape)} devices, but JAX has {len(devices)}; in_specs and out_specs need none")
        grid = np.array(devices[: math.prod(shape)]).reshape(shape)
        return Mesh(grid, tuple(self.mesh_shape), axis_types=(AxisType.Auto,) * len(shape))

    @property
    def in_shardings(self) -> PyTree:
        return self._bound(self.in_specs)

    @property
    def kwarg_shardings(self) -> PyTree:
        return self._bound(self.kwarg_specs)

    @property
    def out_shardings(self) -> PyTree:
        return self._bound(self.out_specs)

    def constrained(self) -> Function:
        """Returns the function with these shardings, and with the constraints inside it that pin the plan."""
        program = self._program
        tree = jax.tree.structure(program.traced.args_info)
        avals, shardings = program.traced.jaxpr.in_avals, jax.tree.leaves((self.in_shardings, self.kwarg_shardings))
        pairs = zip(avals, shardings, strict=True)
        leaves = [jax.ShapeDtypeStruct(a.shape, a.dtype, sharding=s, weak_type=a.weak_type) for a, s in pairs]
        body = jax.extend.core.jaxpr_as_fun(program.traced.jaxpr)

        def traced(*args: PyTree, **kwargs: PyTree) -> PyTree:
            return jax.tree.unflatten(jax.tree.structure(program.traced.out_info), body(*jax.tree.leaves((args, kwargs))))

        # With the signature fixed, a search only finds the constraints, now for the platform that JAX runs on.
        exported = export(jax.jit(traced, out_shardings=self.out_shardings), *jax.tree.unflatten(tree, leaves))
        with tempfile.TemporaryDirectory() as folder:
            pinned = Path(folder, "pinned")
            run("search", exported.mlir_module_serialized, [*self._flags, "--emit-portable", f"--output={pinned}"])
            return callable_of(program, exported, pinned.read_bytes())

    def _bound(self, specs: PyTree) -> PyTree:
        mesh = self.mesh
        return jax.tree.map(lambda spec: NamedSharding(mesh, spec), specs)

    def __repr__(self) -> str:
        return self.text


def _specs_like(arrays: PyTree, specs: Sequence[Sequence[Sequence[str]]]) -> PyTree:
    leaves, tree = jax.tree.flatten(arrays)
    # A random key has one more dimension in the program than in JAX.
    dims = [spec[: len(leaf.shape)] for leaf, spec in zip(leaves, specs, strict=True)]
    return jax.tree.unflatten(tree, [PartitionSpec(*(tuple(axes) or None for axes in spec)) for spec in dims])


def search(
    function: Function, /, *args: PyTree, machine: Machine, devices: int | None = None, mesh: MeshShape = None,
    device_memory: Size = None, platform: str | None = None, flags: Sequence[str] = (), **keywords: PyTree,
) -> Found:
    """Finds the shardings that make function fastest on a mesh, or on so many devices, of a machine. It needs no devices."""
    program = Program(function, args, keywords)
    more = flags if devices is None else [f"--devices={devices}", *flags]
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder, "report.txt")
        all_flags = flags_for(machine, device_memory, mesh, [*more, "--json", f"--report={text}"])
        report = json.loads(run("search", program.lower(platform or platform_of(machine)), all_flags))
        return Found(program, flags_for(machine, device_memory, None, ()), text.read_text(encoding="utf-8"), report)
