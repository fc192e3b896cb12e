"""Times sdy-opt beside the C++ passes that ship in jaxlib.

    python timing.py model.mlir        # with sdy-opt on PATH

sdy-opt is timed as a whole process, files included. jaxlib is timed from text to
text inside this process, so its start-up is free.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from jax._src.interpreters.mlir import make_ir_context
from jaxlib.mlir.ir import Module
from jaxlib.mlir.passmanager import PassManager

TO_COLLECTIVES = [
    "sdy-propagation-pipeline",
    "func.func(sdy-insert-explicit-reshards{enable-full-version=true})",
    "sdy-resolve-permutation-factors",
    "func.func(sdy-reshard-to-collectives)",
    "func.func(sdy-pad-for-divisibility)",
]
TO_LOCAL = ["sdy-convert-global-to-local"]


def jaxlib(context, text, passes):
    module = Module.parse(text, context)
    if passes:
        PassManager.parse(f"builtin.module({','.join(passes)})", context).run(module.operation)
    return module.operation.get_asm(assume_verified=True)


def milliseconds(function, *args):
    start = time.perf_counter()
    function(*args)
    return 1000 * (time.perf_counter() - start)


def compare(job, text, passes, flags, folder):
    source = Path(folder, "in.mlir")
    source.write_text(text, encoding="utf-8")
    command = ["sdy-opt", source, *flags, "-o", Path(folder, "out.mlir")]
    # The two take turns, so that a busy machine slows both.
    rounds = [
        (milliseconds(subprocess.check_call, command), milliseconds(jaxlib, make_ir_context(), text, passes))
        for _ in range(7)
    ]
    ours, theirs = map(statistics.median, zip(*rounds))
    print(f"{job:<13}{ours:6.0f} ms{theirs:7.0f} ms{theirs / ours:6.1f}x", flush=True)


if len(sys.argv) != 2:
    sys.exit(__doc__)
model = Path(sys.argv[1]).read_text(encoding="utf-8-sig")
lowered = jaxlib(make_ir_context(), model, TO_COLLECTIVES)
with tempfile.TemporaryDirectory() as scratch:
    print(f"{'sdy-opt':>22}{'jaxlib':>10}")
    compare("read, print", model, [], [], scratch)
    compare("localize", lowered, TO_LOCAL, ["--sdy-convert-global-to-local"], scratch)
    compare("partition", model, TO_COLLECTIVES + TO_LOCAL, ["--sdy-partition"], scratch)
    for name in ("cse", "canonicalize"):
        compare(name, model, [name], ["--" + name], scratch)
