"""`python -m benchmarks.scenes [FOLDER]` prints the figures of docs/dask.md.

It writes 18 GB in the folder, and removes them.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import perf_counter
from types import ModuleType
from typing import Any
from unittest import mock

import dask
import dask.array as da
import numpy as np
import rasterio
from distributed import Client, LocalCluster
from rasterio.windows import Window

import imkern as ik
from benchmarks.pictures import mosaic
from benchmarks.tables import table
from benchmarks.timing import best_times

SIDE = 20_000
WORKERS = 2


def write_scene(path: Path) -> None:
    """The mosaic again and again, as a compressed GeoTIFF of 16 bits."""
    band = np.tile(mosaic() * np.uint16(40), (1, 10))[:, :SIDE]
    place = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 3e5, 0, -10, 6e6)}
    with rasterio.open(
        path, "w", "GTiff", SIDE, SIDE, 1, dtype="uint16", tiled=True, compress="deflate", **place
    ) as dataset:
        for top in range(0, SIDE, len(band)):
            dataset.write(band[: SIDE - top], 1, Window(0, top, SIDE, min(len(band), SIDE - top)))


PEAK = "int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) * 1024 / 1e9"


def run_command(scene: Path, *options: str) -> tuple[float, str]:
    """Return its seconds, and its own peak memory in GB."""
    code = f"import atexit, imkern.cli; atexit.register(lambda: print({PEAK})); imkern.cli.main()"
    output, start = scene.with_name("maps.tif"), perf_counter()
    printed = subprocess.check_output(
        [sys.executable, "-c", code, "texture", scene, "-o", output, *options]
    )
    seconds = perf_counter() - start
    with rasterio.open(output) as maps:
        seam = maps.read(window=Window(5800, 200, 200, 100))
    expected = ik.texture_map(np.tile(mosaic()[:400], (1, 3)), 7, levels=32, range=(0, 255))
    np.testing.assert_array_equal(seam, np.stack(list(expected.values()))[:, 200:300, 5800:6000])
    output.unlink()
    return seconds, f"{float(printed.split()[-1]):.2f}"


def streaming(folder: Path) -> Iterator[list[str]]:
    write_scene(scene := folder / "scene.tif")
    part = np.tile(mosaic() * np.uint16(40), (2, 2))

    def in_memory() -> float:
        """Seconds a pixel for the kernel alone. A mean, since a long run can't pick its moment."""
        start = perf_counter()
        for _ in range(4):
            ik.texture_map(part, 7, levels=32, range=(0, 10200), workers=WORKERS)
        return (perf_counter() - start) / 4 / part.size

    def row(name: str, *options: str) -> list[str]:
        before, (seconds, memory), after = in_memory(), run_command(scene, *options), in_memory()
        each, least = 1e9 * seconds / SIDE**2, 1e9 * (before + after) / 2
        return [
            name,
            f"{seconds:.0f}",
            f"{each:.0f}",
            f"{least:.0f}",
            f"{each / least:.2f}",
            memory,
        ]

    yield [*row("One process", "--workers", str(WORKERS)), "–"]
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": "1.5GB"}
    with (
        LocalCluster(n_workers=WORKERS, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        before = client.run(os.getpid)
        found = row("A cluster of two", "--scheduler", cluster.scheduler_address)
        assert client.run(os.getpid) == before, "a worker was restarted"
        peak = max(client.run(lambda: eval(PEAK)).values())
    yield [*found, f"{peak:.2f}"]


def kernels() -> Iterator[list[str]]:
    image = np.tile(mosaic(), (4, 4))
    calls: dict[str, Callable[[ModuleType, Any], Any]] = {
        "`histogram`": lambda m, a: m.histogram(a, 256, (0, 256)),
        "`glcm`": lambda m, a: m.glcm(a),
        "`opening`, disk 20": lambda m, a: m.opening(a, ik.disk(20)),
        "`texture_map`, contrast": lambda m, a: m.texture_map(a, 7, features="contrast"),
        "`reconstruct`, from the mask less 30": lambda m, a: m.reconstruct(
            np.maximum(a, 30) - 30, a
        ),
    }
    lazy = da.from_array(image, 2048).persist()
    for name, call in calls.items():
        times = best_times(
            {0: lambda c=call: c(ik, image), 1: lambda c=call: dask.compute(c(ik.dask, lazy))}, 3
        )
        yield [name, *(f"{1e3 * seconds:.0f}" for seconds in times.values())]
    module = ik.dask._reconstruction
    with mock.patch.object(module, "_visit", wraps=module._visit) as visit:
        ik.dask.reconstruct(np.maximum(lazy.rechunk(1000), 30) - 30, lazy)
    print(
        "Chunks visited in each round, of 1000×1000:",
        [len(c.args[1]) for c in visit.call_args_list],
    )


def main() -> None:
    print(table("8192×8192, ms | In memory | Dask's threads", kernels()), end="\n\n", flush=True)
    with tempfile.TemporaryDirectory(dir=(sys.argv[1:] or [None])[0]) as folder:
        header = "Run | Seconds | ns a pixel | In memory, ns a pixel | Ratio"
        header += " | Client, GB | Worker, GB"
        print(table(header, streaming(Path(folder))))


if __name__ == "__main__":
    main()
