"""Filling holes, reconstructing floats, and finding regional maxima."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import fft, ndimage
from skimage import morphology

from benchmarks import pictures
from benchmarks.peers import Peer, optional
from benchmarks.workloads import Job, Workload, call
from imkern._core.arrays import Array

SIDE = 2048


def flood_fill(image: Array, neighbours: int) -> Iterator[Peer]:
    """OpenCV's time is that of flooding a padded copy from its corner, with no holes marked."""
    if cv2 := optional("cv2"):
        padded, outside = np.pad((image != 0).view(np.uint8), 1), 2
        yield Peer(
            "OpenCV",
            lambda: cv2.floodFill(padded.copy(), None, (0, 0), outside, flags=neighbours)[1],
            lambda ours, theirs: np.array_equal(ours != 0, theirs[1:-1, 1:-1] != outside),
        )


def holes(image: Array, neighbours: int = 4) -> Job:
    footprint = None if neighbours == 4 else np.ones((3, 3), bool)
    return call(
        "fill_holes", image, footprint=footprint, against=partial(flood_fill, image, neighbours)
    )


def holes_in_volume() -> Job:
    volume = ndimage.gaussian_filter(pictures.noise(128, 128, 128).astype("f4"), 2) > 125
    peer = Peer("SciPy", lambda: ndimage.binary_fill_holes(volume))
    return call("fill_holes", volume, against=lambda: [peer])


def hybrid_reconstruction(seed: Array, mask: Array) -> Iterator[Peer]:
    if topotoolbox := optional("topotoolbox"):
        queue = np.empty(mask.shape, np.int64)

        def run() -> Array:
            result = seed.copy()
            topotoolbox._morphology.reconstruct_hybrid(result, queue, mask, mask.shape[::-1])
            return result

        yield Peer("topotoolbox", run)


def domes(image: Array) -> Job:
    mask = image.astype(np.float32)
    seed = mask - 30
    return call("reconstruct", seed, mask, against=partial(hybrid_reconstruction, seed, mask))


def noisy_mosaic() -> Array:
    """Floats that are nearly all distinct."""
    return pictures.mosaic() + np.random.default_rng(0).normal(0, 2, (SIDE, SIDE))


def terrain() -> Array:
    """Fractal hills, in metres."""
    frequency = np.hypot(fft.fftfreq(SIDE)[:, None], fft.rfftfreq(SIDE))
    frequency[0, 0] = np.inf
    heights = fft.irfft2(
        fft.rfft2(np.random.default_rng(0).normal(size=(SIDE, SIDE))) / frequency**1.8
    )
    return 1500 + 300 * heights / heights.std()


def maxima(image: Array) -> Job:
    peer = Peer("scikit-image", lambda: morphology.local_maxima(image))
    return call("regional_maxima", image, against=lambda: [peer])


WORKLOADS = [
    Workload("fill_holes, mosaic above 60", 2, lambda: holes(pictures.mosaic() > 60)),
    Workload("fill_holes, mosaic above 128", 2, lambda: holes(pictures.mosaic() > 128)),
    Workload("fill_holes, mosaic above 230", 2, lambda: holes(pictures.mosaic() > 230)),
    Workload("fill_holes, 0 and 255", 2, lambda: holes((pictures.mosaic() > 100) * np.uint8(255))),
    Workload("fill_holes, 8 neighbours", 2, lambda: holes(pictures.mosaic() > 100, 8)),
    Workload("fill_holes, 512×512", 2, lambda: holes(pictures.grey("camera") > 100)),
    Workload("fill_holes, noise", 2, lambda: holes(pictures.noise(SIDE, SIDE) < 102)),
    Workload("fill_holes, spiral", 2, lambda: holes(pictures.spiral(SIDE) > 0)),
    Workload("fill_holes, 128³", 2, holes_in_volume),
    Workload("reconstruct float32, mask − 30", 8, lambda: domes(pictures.mosaic())),
    Workload("reconstruct float32, noisy", 8, lambda: domes(noisy_mosaic())),
    Workload("reconstruct float32, terrain", 8, lambda: domes(terrain())),
    Workload("regional_maxima uint8", 2, lambda: maxima(pictures.mosaic())),
    Workload("regional_maxima float32", 2, lambda: maxima(noisy_mosaic().astype("f4"))),
    Workload("regional_maxima float64", 2, lambda: maxima(noisy_mosaic())),
]
