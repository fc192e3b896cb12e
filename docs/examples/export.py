"""Exports a JAX function, partitions the file with Shardwright, and calls the result from JAX.

    python export.py        # with shardwright on PATH, and the flatbuffers package

The batch size is left open in the export, and given on the command line.
"""

import subprocess
import tempfile
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P


def predict(params: dict[str, jax.Array], x: jax.Array) -> jax.Array:
    y = jnp.tanh(x @ params["w1"]) @ params["w2"]
    return y - y.mean(axis=0)


def main(folder: Path) -> None:
    mesh = Mesh(np.reshape(jax.devices(), (2, 4)), ("data", "model"))
    rng = np.random.default_rng(0)

    def draw(shape: tuple[int, int], spec: P) -> jax.Array:
        return jnp.asarray(rng.normal(size=shape), "f4", device=NamedSharding(mesh, spec))

    params = {"w1": draw((8, 16), P(None, "model")), "w2": draw((16, 4), P("model"))}
    x = draw((6, 8), P("data"))

    batch = jax.ShapeDtypeStruct(jax.export.symbolic_shape("2*b, 8"), x.dtype, sharding=x.sharding)
    (folder / "model.jaxexport").write_bytes(jax.export.export(jax.jit(predict))(params, batch).serialize())
    subprocess.run(["shardwright", "partition", "model.jaxexport", "--dim", "b=3", "--emit=xla", "-o", "local.jaxexport"],
                   cwd=folder, check=True)
    partitioned = jax.export.deserialize(bytearray((folder / "local.jaxexport").read_bytes()))
    y = partitioned.call(params, x)

    assert "stablehlo.all_reduce" in partitioned.mlir_module()
    np.testing.assert_allclose(y, predict(params, x), rtol=1e-5, atol=1e-5)
    print("equal")


if __name__ == "__main__":
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 8)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
