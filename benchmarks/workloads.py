"""The jobs that the speed targets are set on."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

import imkern as ik
from benchmarks import peers, pictures
from benchmarks.peers import Peer
from imkern._core.arrays import Array


class Job(NamedTuple):
    # (imkern or imkern.reference, workers) -> result
    run: Callable[[ModuleType, int], Any]
    peers: Callable[[], Iterable[Peer]] = tuple
    # What no implementation can avoid.
    floor: Callable[[], object] | None = None


class Workload(NamedTuple):
    name: str
    target: float  # the fastest peer's time over ours
    make: Callable[[], Job]


def call(
    name: str, *args: Any, against: Callable[[], Iterable[Peer]] = tuple, **options: Any
) -> Job:
    """A job that is one call, whose floor is one read of its array arguments."""
    inputs = [a for a in args if isinstance(a, np.ndarray)]
    return Job(
        lambda library, workers: getattr(library, name)(*args, **options, workers=workers),
        against,
        lambda: [a.view(np.uint8).max() for a in inputs],
    )


def glcm(image: Array, levels: int) -> Job:
    image = image // np.uint8(256 // levels)
    return call("glcm", image, levels=levels, against=partial(peers.glcm, image, levels))


def haralick(image: Array, count: int) -> Job:
    patches = pictures.patches(image, 64, count)
    options = {"features": ik.FEATURE_SETS["haralick"][:13], "base": 2}
    return Job(
        lambda library, workers: [library.haralick(p, **options, workers=workers) for p in patches],
        partial(peers.haralick, patches),
        patches.max,
    )


def cells(side: int, cell: int) -> Array:
    """Labels that cut a square image into square cells."""
    count = side // cell
    return np.arange(1, count**2 + 1).reshape(count, count).repeat(cell, 0).repeat(cell, 1)


def texture_map(image: Array) -> Job:
    image = image // np.uint8(8)
    shared = [
        "asm",
        "entropy",
        "correlation",
        "homogeneity",
        "contrast",
        "cluster_shade",
        "cluster_prominence",
    ]
    against = partial(peers.texture_map, image, 15, 32)
    return call("texture_map", image, 15, (0, 1), levels=32, features=shared, against=against)


def erode(image: Array, dtype: str, footprint: Array) -> Job:
    image = image.astype(dtype)
    return call("erode", image, footprint, against=partial(peers.erode, image, footprint))


def reconstruct(seed: Array, mask: Array, dtype: str = "u1") -> Job:
    seed, mask = seed.astype(dtype, order="C"), mask.astype(dtype, order="C")
    return call("reconstruct", seed, mask, against=partial(peers.reconstruct, seed, mask))


def domes(image: Array, dtype: str) -> Job:
    return reconstruct(np.maximum(image, 30) - 30, image, dtype)


def opening(image: Array, dtype: str) -> Job:
    return reconstruct(ik.erode(image, ik.disk(10)), image, dtype)


def winding(path: Array) -> Job:
    seed = np.zeros_like(path)
    seed[0, 0] = 255
    return reconstruct(seed, path)


def kmeans(points: Array, k: int, iterations: int = 20, weights: Array | None = None) -> Job:
    sample = np.unique(points[:: max(1, len(points) // (50 * k))], axis=0)
    start = np.random.default_rng(0).choice(sample, k, replace=len(sample) < k)
    against = partial(peers.kmeans, points, start, iterations, weights)
    job = call(
        "kmeans",
        points,
        k,
        init=start,
        max_iter=iterations,
        tol=0,
        weights=weights,
        against=against,
    )
    return job._replace(floor=lambda: [job.floor() for _ in range(iterations + 1)])


def patch_rows(image: Array, side: int, count: int) -> Array:
    return pictures.patches(image, side, count).reshape(count, -1).astype("f4")


def histogram(image: Array, dtype: str) -> Job:
    values, limits = np.tile(image, (2, 2)), (0, 256)
    if dtype != "u1":
        values, limits = values.astype(dtype) / 255, (0, 1.001)
    return call(
        "histogram", values, 256, limits, against=partial(peers.histogram, values, 256, limits)
    )


def hsv_histogram(pixels: Array) -> Job:
    rgb = np.tile(pixels, (4, 1)).reshape(-1, 2000, 3)
    return call("hsv_histogram", rgb, against=partial(peers.hsv_histogram, rgb))


def curvelet(image: Array, dtype: str) -> Job:
    image = image.astype(dtype)
    plan = cache(lambda library: library.Curvelet(image.shape, dtype=dtype))
    coefficients = plan(ik).forward(image).data
    return Job(
        lambda library, workers: plan(library).forward(image, workers=workers),
        partial(peers.curvelet, image),
        lambda: (image.max(), np.empty_like(coefficients).fill(1)),
    )


def on_photographs(smooth: bool = False, tenfold: bool = False) -> list[Workload]:
    """The workloads whose input is photographs: the usual ones, or others, or ten times as much."""
    times, side = (10, 1620) if tenfold else (1, 512)

    def grey() -> Array:
        mosaic = pictures.smooth_mosaic() if smooth else pictures.mosaic()
        return np.tile(mosaic, (2, 5)) if tenfold else mosaic

    def pixels() -> Array:
        return np.tile(pictures.pixels(smooth), (times, 1))

    def quarter() -> Array:
        return np.tile(grey()[:1024, :1024], (2, 5) if tenfold else 1)

    def patches() -> Array:
        return patch_rows(grey(), 10, 100_000 * times)

    return [
        Workload("glcm, 256 levels", 3, lambda: glcm(grey(), 256)),
        Workload("glcm, 16 levels", 6, lambda: glcm(grey(), 16)),
        Workload("haralick, 100 patches", 50, lambda: haralick(grey(), 100 * times)),
        Workload("texture_map, 7 features", 600, lambda: texture_map(quarter())),
        Workload("reconstruct uint8, mask − 30", 20, lambda: domes(grey(), "u1")),
        Workload("reconstruct uint8, erosion", 20, lambda: opening(grey(), "u1")),
        Workload("reconstruct float32, mask − 30", 10, lambda: domes(grey(), "f4")),
        Workload("reconstruct float32, erosion", 10, lambda: opening(grey(), "f4")),
        Workload("erode uint8", 5, lambda: erode(grey(), "u1", ik.disk(20))),
        Workload("erode float32", 5, lambda: erode(grey(), "f4", ik.disk(20))),
        Workload("kmeans pixels, k=8", 10, lambda: kmeans(pixels().astype("f4"), 8)),
        Workload("kmeans pixels, k=64", 20, lambda: kmeans(pixels().astype("f4"), 64)),
        Workload("kmeans patches, k=256", 2, lambda: kmeans(patches(), 256)),
        Workload("histogram uint8", 2, lambda: histogram(grey(), "u1")),
        Workload("histogram float32", 3, lambda: histogram(grey(), "f4")),
        Workload("hsv_histogram", 1.5, lambda: hsv_histogram(pixels())),
        Workload("curvelet float64", 3, lambda: curvelet(grey()[:side, :side], "f8")),
        Workload("curvelet float32", 5, lambda: curvelet(grey()[:side, :side], "f4")),
    ]


WORKLOADS = [
    *on_photographs(),
    Workload("reconstruct spiral", 1, lambda: winding(pictures.spiral(2048))),
    Workload("reconstruct serpentine, rows", 1, lambda: winding(pictures.serpentine(2048))),
    Workload("reconstruct serpentine, columns", 1, lambda: winding(pictures.serpentine(2048).T)),
    Workload("reconstruct white noise", 1, lambda: domes(pictures.noise(2048, 2048), "u1")),
]
