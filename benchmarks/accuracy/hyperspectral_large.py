"""The time and peak memory to train on a large synthetic scene and map it, with one thread.

Every pixel is labelled, so the training pixels are scattered all over, which is the worst case.
The command draws 200 of each class. From Python, 10 are drawn.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import rasterio
from rasterio.windows import Window

from benchmarks.tables import table

BANDS, CLASSES, FIELD, STRIP = 13, 6, (70, 110), 256
GRID = {"crs": "EPSG:32633", "transform": rasterio.Affine(10, 0, 500_000, 0, -10, 5_000_000)}
FROM_PYTHON = """
import json, numpy as np
from imkern.apps import hyperspectral
cube, labels = np.load("cube.npy", mmap_mode="r"), np.load("labels.npy", mmap_mode="r")
few = hyperspectral.split(labels, 10, rng=0)[0]
found = hyperspectral.train(cube, few, rng=0, workers=1).predict(cube, workers=1)
print(json.dumps({"overall": hyperspectral.assess(labels, found).overall}))
"""
COMMAND = "-m imkern hyperspectral cube.tif labels.npy --workers 1 --json"
RUNS = {
    "The command, on a tiled GeoTIFF": COMMAND.split(),
    "`train` and `predict`, on a memory-mapped array": ["-c", FROM_PYTHON],
}


def write_scene(folder: Path, side: int) -> None:
    """Rectangular fields in uint16, whose classes differ by about as much as the noise."""
    rng = np.random.default_rng(0)
    fields = rng.integers(1, CLASSES + 1, [side // length + 1 for length in FIELD], np.uint8)
    spectra = rng.normal(2000, 60, (CLASSES + 1, BANDS)).astype(np.float32)
    layout = {"tiled": True, "dtype": "uint16", **GRID}
    with (
        rasterio.Env(GDAL_CACHEMAX=2**26),
        rasterio.open(folder / "cube.tif", "w", "GTiff", side, side, BANDS, **layout) as tiff,
        (folder / "cube.npy").open("wb") as cube,
        (folder / "labels.npy").open("wb") as labels,
    ):
        for file, dtype, shape in (cube, "<u2", (side, side, BANDS)), (labels, "u1", (side, side)):
            header = {"descr": dtype, "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(file, header)
        for top in range(0, side, STRIP):
            rows = np.arange(top, min(top + STRIP, side))
            truth = fields[np.ix_(rows // FIELD[0], np.arange(side) // FIELD[1])]
            values = rng.standard_normal((*truth.shape, BANDS), np.float32)
            values *= 100
            values += spectra[truth]
            values = values.astype("<u2")
            tiff.write(values.transpose(2, 0, 1), window=Window(0, top, side, len(rows)))
            values.tofile(cube)
            truth.tofile(labels)


def measured(words: list[str], folder: Path) -> list[str]:
    with subprocess.Popen([sys.executable, *words], cwd=folder, stdout=subprocess.PIPE) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"{words} failed")
    return [
        f"{usage.ru_utime + usage.ru_stime:.0f} s",
        f"{usage.ru_maxrss * 1024 / 1e9:.2f} GB",
        f"{json.loads(printed)['overall']:.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=10_000, help="10,000 needs 5.4 GB of disk")
    side = parser.parse_args().side
    with tempfile.TemporaryDirectory() as name:
        write_scene(folder := Path(name), side)
        rows = [[title, *measured(words, folder)] for title, words in RUNS.items()]
    print(table(f"{side:,}×{side:,}×{BANDS} | CPU time | Peak memory | Right", rows))


if __name__ == "__main__":
    main()
