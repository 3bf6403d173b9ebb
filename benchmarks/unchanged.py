"""`python -m benchmarks.unchanged` times cp_measure with and without `patched`."""

from functools import partial
from importlib.metadata import version

import numpy as np
import tifffile
from cp_measure.core.measuregranularity import get_granularity
from cp_measure.core.measuretexture import get_texture
from threadpoolctl import threadpool_limits

import imkern as ik
from benchmarks.everyday.granularity import FOLDER
from benchmarks.tables import number, table
from benchmarks.timing import best_times
from imkern._core.arrays import Array

MEASURES = {
    "Texture": get_texture,
    "Granularity at full size": partial(get_granularity, subsample_size=1),
    "Granularity, shrunk as by default": get_granularity,
}


def speed_up(name: str, labels: Array, pixels: Array) -> float:
    measure = partial(MEASURES[name], labels, pixels)
    with ik.compat.patched():
        found = list(measure().values())
    rounding = 1e-9 if name == "Texture" else 0
    np.testing.assert_allclose(found, list(measure().values()), rounding, rounding)

    calls = {"plain": measure, "patched": measure}
    times = best_times(calls, settings={"patched": ik.compat.patched})
    return times["plain"] / times["patched"]


def main() -> None:
    labels = tifffile.imread(FOLDER / "cells.tif")
    channels = [tifffile.imread(path) / 255 for path in sorted(FOLDER.glob("AS_*.tif"))]
    with threadpool_limits(1):
        rows = [
            [name, *(number(speed_up(name, labels, pixels), "×") for pixels in channels)]
            for name in MEASURES
        ]
    print(table(f"cp_measure {version('cp_measure')} | Channel 0 | Channel 1 | Channel 2", rows))


if __name__ == "__main__":
    main()
