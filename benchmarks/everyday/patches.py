"""k-means on patches, whose many features let most centres be skipped."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from skimage import data

import imkern as ik
from benchmarks import pictures
from benchmarks.peers import Peer, optional
from benchmarks.workloads import Job, Workload, kmeans, patch_rows
from imkern._core.arrays import Array

PHOTOGRAPHS = ["astronaut", "coffee", "immunohistochemistry", "rocket"]


def colour_patches(side: int, count: int) -> Array:
    """Patches from random places in some photographs, as float32 rows in a random order."""
    rng = np.random.default_rng(0)
    rows = []
    for name in PHOTOGRAPHS:
        windows = np.lib.stride_tricks.sliding_window_view(getattr(data, name)(), (side, side, 3))
        places = [rng.integers(0, size, count // len(PHOTOGRAPHS)) for size in windows.shape[:2]]
        rows.append(windows[*places].reshape(-1, side * side * 3))
    return rng.permutation(np.concatenate(rows)).astype("f4")


def normalised(rows: Array) -> Array:
    """Each row less its mean, and of length 1 unless it is flat."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-6)


def superkmeans(points: Array, k: int, iterations: int) -> Iterator[Peer]:
    """It is approximate, draws its own first centres, and labels the points in a second call."""
    if not (library := optional("superkmeans")):
        return

    def run() -> tuple[Array, Array]:
        model = library.SuperKMeans(
            k,
            points.shape[1],
            hierarchical=False,
            iters=iterations,
            sampling_fraction=1.0,
            max_points_per_cluster=len(points),
            early_termination=False,
            n_threads=1,
        )
        centers = model.train(points)
        return centers, model.assign_training_points(points, centers)

    def as_good(ours: ik.KMeansResult, theirs: tuple[Array, Array]) -> bool:
        centers, labels = theirs
        inertia = np.square(points - centers[labels], dtype=float).sum()
        return bool(abs(inertia - ours.inertia) <= 0.03 * inertia)

    yield Peer("SuperKMeans", run, as_good)


def lloyd(points: Array, k: int, iterations: int) -> Job:
    return kmeans(points, k, iterations)._replace(peers=partial(superkmeans, points, k, iterations))


WORKLOADS = [
    Workload(
        "kmeans, 100,000 patches of 10×10, k=256",
        4,
        lambda: lloyd(patch_rows(pictures.mosaic(), 10, 100_000), 256, 20),
    ),
    Workload(
        "kmeans, 20,000 RGB patches of 16×16, k=1024",
        1,
        lambda: lloyd(colour_patches(16, 20_000), 1024, 10),
    ),
    Workload(
        "kmeans, those RGB patches normalised",
        1,
        lambda: lloyd(normalised(colour_patches(16, 20_000)), 1024, 10),
    ),
]
