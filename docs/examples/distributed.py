"""Partitions a JAX train step with Shardwright and runs it on two processes.

    python distributed.py        # with shardwright on PATH

Each process has two CPU devices. They meet on loopback, run the --emit=xla form
of the step, and compare their tiles with what JAX computes on one device.
"""

import socket
import subprocess
import sys

import jax
import jax.numpy as jnp
import numpy as np
from jax._src import compiler, xla_bridge
from jax.sharding import Mesh, NamedSharding, PartitionSpec as P
from jaxlib import xla_client

PROCESSES = 2


def step(w1, w2, x, y):
    def loss(w1, w2):
        return jnp.mean((jnp.tanh(x @ w1) @ w2 - y) ** 2)

    value, (g1, g2) = jax.value_and_grad(loss, (0, 1))(w1, w2)
    return w1 - 0.1 * g1, w2 - 0.1 * g2, value


def work(process, address):
    jax.config.update("jax_platforms", "cpu")
    jax.config.update("jax_num_cpu_devices", 2)
    jax.distributed.initialize(address, PROCESSES, process, coordinator_bind_address=address,
                               cluster_detection_method="deactivate")
    devices = jax.devices()
    mesh = Mesh(np.reshape(devices, (2, 2)), ("data", "model"))
    rng = np.random.default_rng(0)
    whole = [rng.normal(size=shape).astype("f4") for shape in [(8, 16), (16, 4), (6, 8), (6, 4)]]
    specs = [P("data", "model"), P("model"), P("data"), P("data")]
    args = [jax.make_array_from_callback(a.shape, NamedSharding(mesh, spec), a.__getitem__)
            for a, spec in zip(whole, specs)]
    outputs = tuple(NamedSharding(mesh, spec) for spec in [*specs[:2], P()])

    program = jax.jit(step, out_shardings=outputs).lower(*args).as_text()
    partitioned = subprocess.run(["shardwright", "partition", "-", "--emit=xla"], input=program,
                                 stdout=subprocess.PIPE, text=True, check=True).stdout

    # Partition p runs on devices[p], whose id need not be p.
    options = compiler.get_compile_options(1, len(devices), np.array([[d.id for d in devices]]))
    options.executable_build_options.use_spmd_partitioning = True
    options.executable_build_options.use_shardy_partitioner = True
    executable = xla_bridge.get_backend().compile_and_load(
        partitioned, xla_client.DeviceList(tuple(devices)), options)
    results = executable.execute_sharded(args).disassemble_into_single_device_arrays()

    for tiles, want, sharding in zip(results, step(*whole), outputs, strict=True):
        boxes = sharding.devices_indices_map(want.shape)
        for tile in tiles:
            np.testing.assert_allclose(tile, np.asarray(want)[boxes[tile.device]], rtol=1e-4, atol=1e-5)
    print(f"process {process}: devices {[d.id for d in jax.local_devices()]} agree with JAX")
    jax.distributed.shutdown()


def launch():
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    workers = [subprocess.Popen([sys.executable, __file__, str(i), address]) for i in range(PROCESSES)]
    try:
        sys.exit(any(worker.wait(timeout=300) for worker in workers))
    finally:
        for worker in workers:
            worker.kill()


if __name__ == "__main__":
    work(int(sys.argv[1]), sys.argv[2]) if sys.argv[1:] else launch()
