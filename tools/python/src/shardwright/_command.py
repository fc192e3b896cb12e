"""Runs the shardwright command."""

import os
import re
import shutil
import subprocess
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

Machine = str | os.PathLike[str] | None
Size = int | str | None
MeshShape = Mapping[str, int] | None


class Error(Exception):
    """What Shardwright refuses. filename and lineno are those of the Python code at fault, or None."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        place = re.search(r"^(.+):(\d+):\d+: note: the op comes from here$", message, re.MULTILINE)
        self.filename: str | None = place[1] if place else None
        self.lineno: int | None = int(place[2]) if place else None


def flags_for(machine: Machine, device_memory: Size, mesh: MeshShape, more: Sequence[str]) -> list[str]:
    axes = mesh and ",".join(f"{name}={size}" for name, size in mesh.items())
    given = {"machine": machine, "device-memory": device_memory, "mesh": axes}
    return [*(f"--{name}={value}" for name, value in given.items() if value is not None), *more]


def run(subcommand: str, program: bytes, flags: Sequence[str]) -> bytes:
    """Returns the standard output. subprocess.run kills the child if it is interrupted."""
    command = shutil.which("shardwright", path=Path(__file__).with_name("bin"))
    if not command:
        raise Error("this package was installed without its command; install it with pip, and with Go on PATH")
    done = subprocess.run([command, subcommand, "-", *flags], input=program, capture_output=True)
    remarks = done.stderr.decode(errors="replace").strip()
    if done.returncode:
        verdict = done.stdout.decode(errors="replace") if subcommand == "check" else ""
        raise Error((verdict + remarks).strip() or f"shardwright {subcommand} ended with status {done.returncode}")
    if remarks:
        warnings.warn(remarks, stacklevel=3)
    return done.stdout
