"""`python -m benchmarks.drop_ins` prints the figures of docs/compat.md and docs/embedding.md."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

import mahotas.features
import numpy as np
import scipy.ndimage
import skimage.feature
import skimage.morphology
import sklearn.cluster
from threadpoolctl import threadpool_limits

import imkern as ik
from benchmarks.pictures import grey, mosaic, pixels
from benchmarks.tables import number, table
from benchmarks.timing import best_times
from imkern import jit
from imkern.compat.sklearn import KMeans

OURS = SimpleNamespace(
    **vars(ik.compat.skimage),
    ndimage=ik.compat.ndimage,
    haralick=ik.compat.mahotas.haralick,
    KMeans=KMeans,
)
THEIRS = SimpleNamespace(
    ndimage=scipy.ndimage,
    graycomatrix=skimage.feature.graycomatrix,
    graycoprops=skimage.feature.graycoprops,
    reconstruction=skimage.morphology.reconstruction,
    haralick=mahotas.features.haralick,
    KMeans=sklearn.cluster.KMeans,
)


def calls() -> Iterator[tuple[str, Callable[[Any], object]]]:
    large, photo, angles = mosaic(), grey("camera"), np.arange(4) * np.pi / 4
    patch, points = photo[200:264, 200:264].copy(), pixels().astype("f4")
    matrices = OURS.graycomatrix(photo, [1], angles)
    disk, shapes, floats = ik.disk(10), photo > 128, photo / 255
    yield "`grey_erosion`, 512² uint8, 3×3", lambda m: m.ndimage.grey_erosion(photo, 3)
    yield "`grey_erosion`, 8²", lambda m: m.ndimage.grey_erosion(photo[:8, :8], 3)
    yield (
        "`white_tophat`, 512² uint8, disk of 10",
        lambda m: m.ndimage.white_tophat(photo, None, disk),
    )
    yield (
        "`maximum_filter`, 512² float64, 15×15, wrapped",
        lambda m: m.ndimage.maximum_filter(floats, 15, mode="wrap"),
    )
    yield (
        "`binary_opening`, 512², 3 iterations",
        lambda m: m.ndimage.binary_opening(shapes, None, 3),
    )
    yield "`binary_fill_holes`, 512²", lambda m: m.ndimage.binary_fill_holes(shapes)
    yield "`graycomatrix`, 2048², 4 angles", lambda m: m.graycomatrix(large, [1], angles)
    yield "`graycomatrix`, 64², 1 angle", lambda m: m.graycomatrix(patch, [1], [0])
    yield "`graycomatrix`, 21², 1 angle", lambda m: m.graycomatrix(patch[:21, :21], [1], [0])
    yield (
        "`graycomatrix`, 21², 4 angles, symmetric and normed",
        lambda m: m.graycomatrix(patch[:21, :21], [1], angles, 256, True, True),
    )
    yield "`graycoprops`, contrast, 4 angles", lambda m: m.graycoprops(matrices)
    yield "`graycoprops`, correlation", lambda m: m.graycoprops(matrices, "correlation")
    yield "`graycoprops`, contrast, 1 angle", lambda m: m.graycoprops(matrices[..., :1].copy())
    yield "`reconstruction`, 512² uint8", lambda m: m.reconstruction(photo // 2, photo)
    yield "`haralick`, 64²", lambda m: m.haralick(patch)
    yield "`haralick`, 2048²", lambda m: m.haralick(large)
    yield "`KMeans(8)`, a million float32 pixels", lambda m: m.KMeans(8, random_state=0).fit(points)


def import_cost() -> float:
    """The median seconds that `import imkern` takes after `import numpy`, in a new process."""
    code = (
        "from time import perf_counter as now; import numpy; t = now(); "
        "import imkern; print(now() - t)"
    )
    return np.median(
        [float(subprocess.check_output([sys.executable, "-c", code])) for _ in range(21)]
    )


def main() -> None:
    rows = []
    with threadpool_limits(1):
        for name, call in calls():
            times = best_times({"ours": partial(call, OURS), "theirs": partial(call, THEIRS)})
            ours, theirs = times.values()
            rows.append(
                [name, f"{theirs * 1e3:.3g}", f"{ours * 1e3:.3g}", number(theirs / ours, "×")]
            )
    print(table("Call | Original, ms | imkern, ms | Speed-up", rows))

    patch = grey("camera")[:32, :32] // 16
    times = best_times({m: partial(m.glcm, patch, levels=16) for m in (ik, jit)})
    print(f"\nglcm of 32×32, µs: imkern {times[ik] * 1e6:.1f}, imkern.jit {times[jit] * 1e6:.1f}")
    print(f"import imkern, ms: {import_cost() * 1e3:.0f}")


if __name__ == "__main__":
    main()
