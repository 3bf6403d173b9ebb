"""k-means of points with few features: colours, scalars and the bands of a satellite scene."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import tifffile
from skimage import data
from sklearn.cluster import KMeans

import imkern as ik
from benchmarks import peers, pictures
from benchmarks.peers import Peer, optional
from benchmarks.workloads import Job, Workload, call
from imkern._core.arrays import Array

SCENE = Path(__file__).parents[3] / "shared" / "data" / "sentinel_flood" / "sentinel2.tif"
ITERATIONS = 20


def inertia(points: Array, centers: Array) -> float:
    return float(np.square(points - centers[ik.assign(points, centers)], dtype=float).sum())


def as_good(points: Array, ours: ik.KMeansResult, centers: Array) -> bool:
    """Other draws end in other local minima, which differ by a few parts in a hundred."""
    return ours.inertia < 1.05 * inertia(points, np.reshape(centers, (-1, points.shape[1])))


def colours(kind: str) -> Array:
    pixels = pictures.pixels()
    if kind == "all distinct":
        noise = np.random.default_rng(0).random(pixels.shape)
        return ((pixels + noise) / 256).astype(np.float32)
    return pixels.astype(kind)


def from_given_centres(kind: str, k: int) -> Job:
    """The peers get float32, which is their fastest."""
    points = colours(kind)
    sample = np.unique(points[:: len(points) // (50 * k)], axis=0)
    start = np.random.default_rng(0).choice(sample, k, replace=False)
    against = partial(peers.kmeans, points.astype("f4"), start.astype("f4"), ITERATIONS, None)
    return call("kmeans", points, k, init=start, max_iter=ITERATIONS, tol=0, against=against)


def palette(photo: Array) -> Job:
    def against() -> Iterator[Peer]:
        if not (imagequant := optional("imagequant")):
            return
        height, width = photo.shape[:2]
        opaque = np.dstack([photo, np.full((height, width), 255, np.uint8)]).tobytes()
        yield Peer(
            "imagequant",
            lambda: imagequant.quantize_raw_rgba_bytes(opaque, width, height, dithering_level=0),
            lambda ours, theirs: as_good(
                photo.reshape(-1, 3), ours, np.reshape(theirs[1], (-1, 4))[:, :3].astype(float)
            ),
        )

    return call("kmeans", photo, 256, channel_axis=-1, rng=0, against=against)


def scalars() -> Job:
    values = np.random.default_rng(0).normal(size=(1_000_000, 1)).astype(np.float32)

    def against() -> Iterator[Peer]:
        if flash := optional("flash1dkmeans"):
            cluster = partial(flash.kmeans_1d, values.ravel(), 64, random_state=0)
            # It goes on until no label changes, and so gains a little more than the tolerance.
            yield Peer(
                "flash1dkmeans",
                lambda: cluster()[0],
                lambda ours, theirs: ours.inertia < 1.2 * inertia(values, theirs[:, None]),
            )

    return call("kmeans", values, 64, rng=0, against=against)


def scene() -> Job:
    bands = tifffile.imread(SCENE)
    rows = np.ascontiguousarray(bands.reshape(len(bands), -1).T)
    model = KMeans(8, random_state=0)
    peer = Peer("scikit-learn", lambda: model.fit(rows).cluster_centers_, partial(as_good, rows))
    return call("kmeans", bands, 8, channel_axis=0, rng=0, against=lambda: [peer])


TARGETS = {"uint8": (15, 30), "uint16": (10, 20), "all distinct": (10, 20)}
WORKLOADS = [
    *(
        Workload(f"kmeans pixels, {kind}, k={k}", target, partial(from_given_centres, kind, k))
        for kind, targets in TARGETS.items()
        for k, target in zip((8, 64), targets, strict=True)
    ),
    Workload("palette of 256, pixels", 1.5, lambda: palette(colours("u1").reshape(1000, -1, 3))),
    Workload("palette of 256, retina", 1.5, lambda: palette(data.retina())),
    Workload("kmeans a million scalars, k=64", 1.5, scalars),
    *([Workload("kmeans 13 bands, k=8", 4, scene)] if SCENE.exists() else []),
]
