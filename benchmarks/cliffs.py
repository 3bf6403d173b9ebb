"""Calls off the main path. None may be slower than scikit-image, scikit-learn or NumPy."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from skimage import feature, morphology
from sklearn.cluster import kmeans_plusplus
from sklearn.metrics import pairwise_distances_argmin

import imkern as ik
from benchmarks import peers
from benchmarks.peers import Peer
from benchmarks.pictures import mosaic, noise, pixels
from benchmarks.workloads import Job, Workload, call, kmeans, patch_rows
from imkern._core.arrays import Array


def part(dtype: str = "u1", side: int = 1024) -> Array:
    return mosaic()[:side, :side].astype(dtype)


def volume() -> Array:
    return np.stack([mosaic()[z : z + 128, 2 * z : 2 * z + 128] for z in range(64)])


def holes(shape: tuple[int, ...]) -> Array:
    return noise(*shape) > 60


def normal(*shape: int) -> Array:
    return np.random.default_rng(0).standard_normal(shape, np.float32)


def only(name: str, found: Iterator[Peer]) -> list[Peer]:
    return [peer for peer in found if peer.name == name]


def glcm(image: Array, levels: int = 256, **options: Any) -> Job:
    # scikit-image has no masks and no 3-D, so there it gets the easier job, and NumPy the same one.
    def against() -> Iterator[Peer]:
        if image.ndim == 3 or "mask" in options:
            yield Peer("NumPy", lambda: ik.reference.glcm(image, levels=levels, **options))
            return
        yield Peer(
            "scikit-image",
            lambda: feature.graycomatrix(image, [1], peers.ANGLES, levels, **options),
            lambda ours, theirs: np.array_equal(ours, theirs[:, :, 0].transpose(2, 0, 1)),
        )

    return call("glcm", image, levels=levels, **options, against=against)


def reconstruct(mask: Array, **options: Any) -> Job:
    seed = np.maximum(mask, 30) - 30
    peer = Peer("scikit-image", lambda: morphology.reconstruction(seed, mask, **options))
    return call("reconstruct", seed, mask, **options, against=lambda: [peer])


def erode(image: Array, footprint: Array) -> Job:
    peer = Peer("scikit-image", lambda: morphology.erosion(image, footprint, mode="ignore"))
    return call("erode", image, footprint, against=lambda: [peer])


def histogram(
    name: str, values: Array, *args: Any, mask: Array | None = None, **options: Any
) -> Job:
    peer = Peer(
        "NumPy",
        lambda: getattr(np, name)(values if mask is None else values[mask], *args, **options),
        lambda ours, theirs: np.allclose(ours[0], theirs[0]),
    )
    masking = {} if mask is None else {"mask": mask}
    return call(name, values, *args, **options, **masking, against=lambda: [peer])


def lloyd(points: Array, k: int, weights: Array | None = None) -> Job:
    job = kmeans(points, k, 5, weights)
    return job._replace(peers=lambda: only("scikit-learn", job.peers()))


def seeding(points: Array, k: int) -> Job:
    """Ours also takes one step of Lloyd's algorithm, since it offers no seeding alone."""
    peer = Peer(
        "scikit-learn",
        lambda: kmeans_plusplus(points, k, random_state=0)[0],
        lambda ours, theirs: (
            ours.inertia < 1.1 * ik.kmeans(points, k, init=theirs, max_iter=1).inertia
        ),
    )
    return call("kmeans", points, k, max_iter=1, rng=0, against=lambda: [peer])


def assign(points: Array, k: int, metric: str = "euclidean") -> Job:
    centers = (points[:: len(points) // k][:k] + normal(k, points.shape[1])).astype(np.float32)
    peer = Peer(
        "scikit-learn",
        lambda: pairwise_distances_argmin(points, centers, metric=metric),
        lambda ours, theirs: np.mean(ours == theirs) > 0.9,  # it breaks near-ties its own way
    )
    return call("assign", points, centers, metric=metric, against=lambda: [peer])


def colours(dtype: str = "f4") -> Array:
    return pixels()[:250_000].astype(dtype)


values = partial(histogram, "histogram")
points = partial(histogram, "histogramdd")
JOBS: dict[str, Callable[[], Job]] = {
    "glcm 32×32": lambda: glcm(part(side=32)),
    "glcm 32×32, 16 levels": lambda: glcm(part(side=32) // 16, 16),
    "glcm uint16, 1024 levels": lambda: glcm(part("u2") * 4, 1024),
    "glcm int64": lambda: glcm(part("i8")),
    "glcm symmetric": lambda: glcm(part(side=256), symmetric=True),
    "glcm 3-D": lambda: glcm(volume()),
    "glcm masked": lambda: glcm(part(), mask=holes((1024, 1024))),
    "glcm strided": lambda: glcm(mosaic()[::2, ::2]),
    "glcm transposed": lambda: glcm(part().T),
    "glcm 16 columns": lambda: glcm(part().reshape(-1, 16)),
    "glcm constant": lambda: glcm(part() * 0),
    "glcm white noise": lambda: glcm(noise(1024, 1024)),
    "reconstruct 32×32": lambda: reconstruct(part(side=32)),
    "reconstruct uint16": lambda: reconstruct(part("u2")),
    "reconstruct float64": lambda: reconstruct(part("f8")),
    "reconstruct 1-D": lambda: reconstruct(part().ravel()),
    "reconstruct 3-D": lambda: reconstruct(volume()),
    "reconstruct strided": lambda: reconstruct(mosaic()[::2, ::2]),
    "reconstruct by disk 3": lambda: reconstruct(part(), footprint=ik.disk(3)),
    "reconstruct constant": lambda: reconstruct(part() * 0 + 50),
    "erode 3×3": lambda: erode(part(), np.ones((3, 3), bool)),
    "erode float64, column of 41": lambda: erode(part("f8"), np.ones((41, 1), bool)),
    "erode 3-D": lambda: erode(volume(), morphology.ball(2).astype(bool)),
    "erode strided": lambda: erode(mosaic()[::2, ::2], ik.disk(2)),
    "histogram 32×32": lambda: values(part(side=32), 256),
    "histogram 32×32 float64": lambda: values(part("f8", 32)),
    "histogram uint16": lambda: values(part("u2") * 257, 4096),
    "histogram int64": lambda: values(part("i8"), 256),
    "histogram float64": lambda: values(part("f8"), 256),
    "histogram masked": lambda: values(part("f4"), 256, mask=holes((1024, 1024))),
    "histogram strided": lambda: values(mosaic()[::2, ::2], 256),
    "histogram weights": lambda: values(part("f4"), 256, weights=part("f8").T.copy()),
    "histogram uneven edges": lambda: values(normal(1024, 1024) ** 2, np.geomspace(1e-6, 30, 257)),
    "histogram 3 uneven edges": lambda: values(normal(1024, 1024), [-9, 0, 1]),
    "histogram a million bins": lambda: values(normal(1024, 1024).astype(float), 10**6),
    "histogram bins='auto'": lambda: values(normal(1024, 1024), "auto"),
    "histogram constant": lambda: values(part("f4") * 0, 256),
    "histogram white noise": lambda: values(noise(1024, 1024), 256),
    "histogramdd colours": lambda: points(pixels(), 32),
    "kmeans uint8": lambda: lloyd(colours("u1"), 16),
    "kmeans uint16": lambda: lloyd(colours("u2") * 257, 16),
    "kmeans float64": lambda: lloyd(colours("f8"), 16),
    "kmeans strided": lambda: lloyd(np.asfortranarray(colours()), 16),
    "kmeans weights": lambda: lloyd(colours(), 16, noise(250_000).astype("f4")),
    "kmeans constant": lambda: lloyd(colours() * 0, 64),
    "kmeans white noise, d=32": lambda: lloyd(normal(50_000, 32), 64),
    "kmeans 1,000 points": lambda: lloyd(colours()[:1000], 8),
    "kmeans k=2": lambda: lloyd(colours(), 2),
    "kmeans k=1000": lambda: lloyd(colours(), 1000),
    "kmeans d=1": lambda: lloyd(normal(250_000, 1), 16),
    "kmeans d=1, k=1000": lambda: lloyd(normal(100_000, 1).astype(float), 1000),
    "kmeans d=8": lambda: lloyd(normal(100_000, 8), 16),
    "kmeans d=200": lambda: lloyd(normal(20_000, 200), 64),
    "kmeans d=200, k=2": lambda: lloyd(normal(20_000, 200), 2),
    "kmeans d=200, k=1000": lambda: lloyd(normal(10_000, 200), 1000),
    "k-means++ pixels": lambda: seeding(colours(), 64),
    "k-means++ patches": lambda: seeding(patch_rows(mosaic(), 10, 20_000), 64),
    "k-means++ float64, d=200": lambda: seeding(normal(10_000, 200).astype(float), 64),
    "assign pixels": lambda: assign(colours(), 16),
    "assign d=200": lambda: assign(normal(20_000, 200), 256),
    "assign 10 points": lambda: assign(normal(10, 100), 10),
    "assign cosine": lambda: assign(normal(20_000, 100), 16, "cosine"),
    "assign manhattan": lambda: assign(normal(20_000, 100), 16, "manhattan"),
}
CLIFFS = [Workload(name, 1, make) for name, make in JOBS.items()]
