"""The jobs that `pytest --benchmark` guards against regressions."""

from collections.abc import Callable

import numpy as np

import imkern as ik
from benchmarks import workloads as jobs
from benchmarks.pictures import mosaic, patches, pixels, spiral
from benchmarks.workloads import Job
from imkern._core.arrays import Array


def corner(side: int) -> Array:
    """Where four of the mosaic's photographs meet."""
    return mosaic()[512 - side // 2 : 512 + side // 2, 512 - side // 2 : 512 + side // 2].copy()


# Small enough for the references to take under a second.
GUARDS: dict[str, Callable[[], Job]] = {
    "quantize": lambda: jobs.call("quantize", corner(1024).astype("f4"), 32),
    "glcm, 256 levels": lambda: jobs.glcm(corner(1024), 256),
    "glcm, 16 levels": lambda: jobs.glcm(corner(1024), 16),
    "haralick, patches": lambda: jobs.haralick(mosaic(), 20),
    "haralick, labels": lambda: jobs.call("haralick", corner(128), labels=jobs.cells(128, 16)),
    "texture_table": lambda: jobs.call("texture_table", corner(64), jobs.cells(64, 16), levels=32),
    "texture_map": lambda: jobs.texture_map(corner(48)),
    "reconstruct uint8": lambda: jobs.opening(corner(512), "u1"),
    "reconstruct float32": lambda: jobs.domes(corner(512), "f4"),
    "reconstruct spiral": lambda: jobs.winding(spiral(96)),
    "erode uint8": lambda: jobs.erode(corner(1024), "u1", ik.disk(20)),
    "erode float32": lambda: jobs.erode(corner(512), "f4", ik.disk(20)),
    "profile": lambda: jobs.call("profile", corner(512), [2, 4, 6, 8]),
    "kmeans pixels, k=8": lambda: jobs.kmeans(pixels()[:100_000].astype("f4"), 8, 10),
    "kmeans pixels, k=64": lambda: jobs.kmeans(pixels()[:100_000].astype("f4"), 64, 4),
    "kmeans patches, k=256": lambda: jobs.kmeans(jobs.patch_rows(mosaic(), 10, 5000), 256, 1),
    "k-means++": lambda: jobs.call("kmeans", pixels()[:100_000], 32, max_iter=1, rng=0),
    "histogram uint8": lambda: jobs.histogram(corner(512), "u1"),
    "histogram float32": lambda: jobs.histogram(corner(512), "f4"),
    "histogramdd": lambda: jobs.call("histogramdd", pixels(), 16),
    "hsv_histogram": lambda: jobs.call("hsv_histogram", pixels()),
    "isodensity_moments": lambda: jobs.call(
        "isodensity_moments", patches(mosaic(), 128, 59) // 32, 8
    ),
    "curvelet float64": lambda: jobs.curvelet(corner(512), "f8"),
    "curvelet float32": lambda: jobs.curvelet(corner(512), "f4"),
}

# A race has no reference to wait for, so its jobs can be large enough to gain from two threads.
RACES: dict[str, Callable[[], Job]] = GUARDS | {
    "quantize": lambda: jobs.call("quantize", mosaic().astype("f4"), 32),
    "glcm, 256 levels": lambda: jobs.glcm(mosaic(), 256),
    "glcm, 16 levels": lambda: jobs.glcm(mosaic(), 16),
    "haralick, labels": lambda: jobs.call("haralick", corner(512), labels=jobs.cells(512, 16)),
    "texture_table": lambda: jobs.call(
        "texture_table", corner(256), jobs.cells(256, 16), levels=32
    ),
    "texture_map": lambda: jobs.texture_map(corner(320)),
    "reconstruct uint8": lambda: jobs.opening(mosaic(), "u1"),
    "reconstruct float32": lambda: jobs.domes(corner(1024), "f4"),
    "reconstruct spiral": lambda: jobs.winding(spiral(512)),
    "erode uint8": lambda: jobs.erode(mosaic(), "u1", ik.disk(20)),
    "kmeans pixels, k=8": lambda: jobs.kmeans(pixels().astype("f4"), 8, 3),
    "kmeans pixels, k=64": lambda: jobs.kmeans(pixels().astype("f4"), 64, 1),
    "kmeans patches, k=256": lambda: jobs.kmeans(jobs.patch_rows(mosaic(), 10, 25000), 256, 1),
    "k-means++": lambda: jobs.call("kmeans", pixels()[:500_000], 8, max_iter=1, rng=0),
    "histogram uint8": lambda: jobs.histogram(mosaic(), "u1"),
    "histogram float32": lambda: jobs.histogram(mosaic(), "f4"),
    "hsv_histogram": lambda: jobs.hsv_histogram(pixels()),
    "isodensity_moments": lambda: jobs.call(
        "isodensity_moments", patches(mosaic(), 128, 600) // 32, 8
    ),
    # These take other paths through the same kernels.
    "erode 3×3": lambda: jobs.call("erode", mosaic(), np.ones((3, 3), bool)),
    "erode 101×101": lambda: jobs.call("erode", mosaic(), np.ones((101, 101), bool)),
    "erode bool": lambda: jobs.call("erode", mosaic() > 100, ik.disk(20)),
    "erode with gaps": lambda: jobs.call("erode", mosaic(), ik.disk(5), mask=mosaic() % 9 > 0),
    "fill_holes bool": lambda: jobs.call("fill_holes", mosaic() > 100),
    "texture_map, contrast": lambda: jobs.call("texture_map", mosaic(), 15, features="contrast"),
    "histogram uint16": lambda: jobs.call("histogram", mosaic() * np.uint16(16), 4096, (0, 4096)),
    "kmeans, a palette": lambda: jobs.call("kmeans", pixels()[:200_000], 64, rng=0),
    "kmeans patches, 8 moves": lambda: jobs.kmeans(jobs.patch_rows(mosaic(), 10, 10_000), 128, 8),
    "assign with gaps": lambda: jobs.call(
        "assign", pixels(), pixels()[::125_000], mask=pixels()[:, :1] % 9 > 0
    ),
}
