"""Reports on a function that has shardings."""

import html
import json
import tempfile
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from ._command import Machine, MeshShape, Size, flags_for, run
from ._program import Function, Program, PyTree, platform_of


class Explanation:
    """Prints as the text report, and shows as the page in a notebook."""

    def __init__(self, program: bytes, flags: Sequence[str]) -> None:
        self._program, self._flags = program, flags
        self.text = run("explain", program, flags).decode()

    @cached_property
    def json(self) -> PyTree:
        """The report as `shardwright explain --json` prints it."""
        return json.loads(run("explain", self._program, [*self._flags, "--json"]))

    @cached_property
    def html(self) -> str:
        """A whole page."""
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder, "report.html")
            run("explain", self._program, [*self._flags, f"--html={page}"])
            return page.read_text(encoding="utf-8")

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script out of the notebook's.
        style = "width: 100%; height: 40em; border: 0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def explain(
    function: Function, /, *args: PyTree, machine: Machine = None, device_memory: Size = None, mesh: MeshShape = None,
    platform: str | None = None, flags: Sequence[str] = (), **keywords: PyTree,
) -> Explanation:
    """Says what the shardings of function and its arguments cost, and why. It needs no devices."""
    program = Program(function, args, keywords).lower(platform or platform_of(machine))
    return Explanation(program, flags_for(machine, device_memory, mesh, flags))


def check(
    function: Function, /, *args: PyTree, machine: Machine = None, device_memory: Size = None, mesh: MeshShape = None,
    platform: str | None = None, flags: Sequence[str] = (), **keywords: PyTree,
) -> str:
    """Runs function whole and partitioned, on simulated devices and on drawn values of the arguments' types.

    Returns the report if the two are equal, and raises Error if they differ or the run proves nothing.
    """
    program = Program(function, args, keywords).lower(platform or platform_of(machine))
    return run("check", program, flags_for(machine, device_memory, mesh, flags)).decode()
