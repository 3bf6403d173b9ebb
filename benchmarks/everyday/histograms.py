"""Histograms of camera frames, colour pictures and small patches."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks import pictures
from benchmarks.peers import Peer, optional
from benchmarks.workloads import Job, Workload, call
from imkern._core.arrays import Array


def noisy_frame(side: int, bits: int) -> Array:
    """The mosaic as a camera of so many bits sees it, with noise of 1% of the range."""
    values = 2**bits
    noise = np.random.default_rng(0).normal(0, values / 100, (side, side))
    exposure = pictures.mosaic()[:side, :side] * (values / 256) + noise
    return exposure.clip(0, values - 1).astype(np.uint16)


def full_hd() -> Array:
    return np.resize(pictures.pixels(), (1080, 1920, 3))


def same_counts(ours: tuple[Array, Any], theirs: Any) -> bool:
    return np.array_equal(ours[0].ravel(), np.ravel(theirs))


def value_counters(image: Array, bits: int) -> Iterator[Peer]:
    """Each counts every value of every channel."""
    channels, values = range(image.shape[2] if image.ndim == 3 else 1), 2**bits
    if cv2 := optional("cv2"):
        count = partial(cv2.calcHist, [image])
        if image.ndim == 2:
            yield Peer("OpenCV", lambda: count([0], None, [values], [0, values]), same_counts)
        else:
            yield Peer(
                "OpenCV",
                lambda: [count([c], None, [values], [0, values]) for c in channels],
                same_counts,
            )
    if ihist := optional("ihist"):
        yield Peer("ihist", lambda: ihist.histogram(image, bits=bits, parallel=False), same_counts)


def a_bin_a_value(image: Array, bits: int, **options: Any) -> Job:
    against = partial(value_counters, image, bits)
    return call("histogram", image, 2**bits, (0, 2**bits), against=against, **options)


def frame(side: int, bits: int) -> Job:
    return a_bin_a_value(noisy_frame(side, bits), bits)


def a_call_a_channel(rgb: Array) -> Job:
    def run(library: Any, workers: int) -> tuple[Array, Array]:
        found = [library.histogram(rgb[..., c], 256, (0, 256), workers=workers) for c in range(3)]
        return np.array([counts for counts, _ in found]), found[0][1]

    return Job(run, partial(value_counters, rgb, 8), rgb.max)


def colours(rgb: Array, bins: int) -> Job:
    def against() -> Iterator[Peer]:
        if cv2 := optional("cv2"):
            count = partial(cv2.calcHist, [rgb], [0, 1, 2], None, [bins] * 3, [0, 256] * 3)
            yield Peer("OpenCV", count, same_counts)

    return call("histogramdd", rgb.reshape(-1, 3), bins, [(0, 256)] * 3, against=against)


WORKLOADS = [
    Workload("histogram 12-bit 2048×2048", 1, lambda: frame(2048, 12)),
    Workload("histogram 16-bit 2048×2048", 1, lambda: frame(2048, 16)),
    Workload("histogram 12-bit 512×512", 1, lambda: frame(512, 12)),
    Workload("histogram 16-bit 512×512", 1, lambda: frame(512, 16)),
    Workload(
        "histogram 1080p RGB, channel_axis",
        1.2,
        lambda: a_bin_a_value(full_hd(), 8, channel_axis=-1),
    ),
    Workload("histogram 1080p RGB, a call a channel", 1.2, lambda: a_call_a_channel(full_hd())),
    Workload("histogramdd 1080p RGB, 8³ bins", 2, lambda: colours(full_hd(), 8)),
    Workload("histogram 64×64", 0.6, lambda: a_bin_a_value(pictures.mosaic()[:64, :64].copy(), 8)),
]
