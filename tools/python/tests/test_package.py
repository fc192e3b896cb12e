import functools
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import AbstractMesh, Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

import shardwright as sw

ROOT = Path(__file__).parents[3]


@pytest.fixture
def slow(tmp_path):
    """A machine on which even a small product is worth splitting."""
    machine = {"version": 1, "flops": 1e6, "memory": 1e9, "memory_bandwidth": 1e9, "links": [{"bandwidth": 1e8, "latency": 0}]}
    (tmp_path / "machine é.json").write_text(json.dumps(machine))
    return tmp_path / "machine é.json"


def put(spec, *shape):
    mesh = Mesh(np.reshape(jax.devices(), (2, 4)), ("data", "model"))
    return jax.device_put(np.random.default_rng(sum(shape)).normal(size=shape).astype("f4"), NamedSharding(mesh, spec))


def layer(unused, mode, params, key, scale, *, x):
    y = jnp.tanh(x @ params["w"]) * scale + jax.random.normal(key, ())
    return {"y": y if mode == "keep" else -y, "total": y.sum()}


def layer_args():
    return (jnp.ones(8), "keep", {"w": jnp.eye(32, 64), "spare": jnp.ones((8, 8))}, jax.random.key(0), 2.0), jnp.ones((4, 32))


def assert_close(got, want):
    jax.tree.map(functools.partial(np.testing.assert_allclose, rtol=1e-5, atol=1e-5), got, want)


def test_specs_are_shaped_like_the_arguments(slow):
    args, x = layer_args()
    found = sw.search(layer, *args, x=x, static_argnums=1, mesh={"a": 8}, machine=slow)
    assert found.mesh_shape == {"a": 8}
    assert found.in_specs == (P(), {"w": P(None, "a"), "spare": P()}, P(), P())
    assert found.kwarg_specs == {"x": P(None, None)}
    assert found.out_specs == {"y": P(None, "a"), "total": P()}
    assert "params['w']" in str(found)
    got = found.constrained()(*args, x=x)
    assert_close(got, layer(*args, x=x))
    assert got["y"].sharding.is_equivalent_to(found.out_shardings["y"], 2)


def test_a_search_needs_no_devices_and_no_memory():
    huge = jax.ShapeDtypeStruct((1 << 17, 1 << 17), jnp.bfloat16)
    found = sw.search(jax.jit(lambda a, b: a @ b, donate_argnums=0), huge, huge, devices=256, machine="h100")
    assert found.in_specs[0] == found.out_specs != P(None, None)
    with pytest.raises(sw.Error, match="needs 256 devices, but JAX has 8"):
        _ = found.in_shardings


def test_tokens_are_no_results(slow):
    def noisy(x):
        jax.debug.print("{}", x[0, 0], ordered=True)
        return x @ x

    found = sw.search(noisy, jnp.ones((64, 64)), mesh={"a": 8}, machine=slow, platform="cpu")
    assert "a" in found.out_specs


def test_explain_has_three_forms():
    sharding = NamedSharding(AbstractMesh((64,), ("model",)), P("model"))
    report = sw.explain(lambda v: v @ v, jax.ShapeDtypeStruct((1 << 26,), jnp.float32, sharding=sharding), machine="a100")
    assert "all_reduce" in str(report) and "test_package.py" in str(report)
    assert report.json["totals"]["seconds"] > 0
    assert report._repr_html_().count("<") == 2 and "all_reduce" in report.html


def test_check_compares():
    assert "equal on 8 devices" in sw.check(lambda x, w: x @ w, put(P("data", "model"), 4, 8), put(P("model"), 8, 4))


def test_partition_runs_alone_and_inside_jit():
    (unused, mode, params, key, scale), _ = layer_args()
    args, x = (unused, mode, params | {"w": put(P("model"), 32, 64)}, key, scale), put(P("data", "model"), 4, 32)
    ours = sw.partition(jax.jit(layer, static_argnames="mode"), *args, x=x)
    assert_close(ours(*args, x=x), layer(*args, x=x))
    assert_close(ours(*args[:4], scale=3.0, x=x), layer(*args[:4], 3.0, x=x))
    outer = jax.jit(lambda x: ours(*args, x=x)["total"] + 1)
    assert_close(outer(x), layer(*args, x=x)["total"] + 1)
    assert "stablehlo.all_reduce" in outer.lower(x).as_text()
    with pytest.raises(sw.Error, match="static mode='keep'"):
        ours(unused, "negate", *args[2:], x=x)


def test_an_error_has_the_python_line():
    def square(x):
        return jnp.tanh(x @ x) @ x

    with pytest.raises(sw.Error, match="no plan fits in 1 KiB") as caught:
        sw.search(square, jnp.ones((64, 64)), devices=2, machine="tpu-v5e", device_memory="1KiB")
    assert (caught.value.filename, caught.value.lineno) == (__file__, square.__code__.co_firstlineno + 1)
    with pytest.raises(sw.Error, match="there is no machine"):
        sw.explain(square, jnp.ones((2, 2)), machine="abacus")


def test_an_interrupt_stops_the_command(tmp_path):
    os.mkfifo(fifo := tmp_path / "machine.json")
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"  # a background job ignores it
    script += f"import shardwright as sw; sw.explain(lambda x: x, 1.0, machine={str(fifo)!r})"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as python:
        with open(fifo, "wb", buffering=0) as pipe:  # opens once the command reads it
            python.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in python.communicate()[1]
            with pytest.raises(BrokenPipeError):
                for _ in range(1000):
                    pipe.write(b" ")
                    time.sleep(0.01)


def test_the_tutorial(tmp_path):
    done = subprocess.run([sys.executable, ROOT / "docs/examples/tutorial.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "equal on" in done.stdout and "P('x', None)" in done.stdout
