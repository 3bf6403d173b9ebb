"""Texture maps, against box filters for the features that are means over a window's pairs."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from benchmarks import pictures
from benchmarks.peers import Peer, optional
from benchmarks.workloads import Job, Workload, call
from imkern._core.arrays import Array

RIGHT = ((0, 1),)
FOUR_DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1))
Offsets = Sequence[tuple[int, int]]


def box_filters(
    image: Array, window: int, offsets: Offsets, feature: str, levels: int
) -> Iterator[Peer]:
    """OpenCV's box filter of each pair's term. It has other borders, which aren't compared."""
    if not (cv2 := optional("cv2")):
        return
    height, width = image.shape
    weights = np.float32(1 / (1 + np.arange(256) ** 2))

    def one_offset(down: int, right: int) -> Array:
        first = image[: height - down, max(0, -right) : width - max(0, right)]
        second = image[down:, max(0, right) : width - max(0, -right)]
        differences = cv2.absdiff(first, second)
        box = {"ksize": (window - abs(right), window - down), "anchor": (window // 2,) * 2}
        if feature == "contrast" and levels <= 256:
            return cv2.sqrBoxFilter(differences, cv2.CV_32F, **box)
        if feature == "contrast":
            terms = cv2.multiply(differences, differences, dtype=cv2.CV_32F)
        else:
            terms = cv2.LUT(differences, weights) if feature == "homogeneity" else differences
        return cv2.boxFilter(terms, cv2.CV_32F, **box)

    def run() -> Array:
        first, *others = (one_offset(*offset)[: height - 1, : width - 1] for offset in offsets)
        for other in others:
            first += other
        return first / len(offsets) if others else first

    def agrees(ours: dict[str, Array], theirs: Array) -> bool:
        inside = slice(window, height - window), slice(window, width - window)
        return np.allclose(ours[feature][inside], theirs[inside], rtol=1e-5, atol=1e-5)

    yield Peer("OpenCV", run, agrees)


def picture(side: int, levels: int) -> Array:
    corner = pictures.mosaic()[:side, :side]
    if levels <= 256:
        return corner // np.uint8(256 // levels)
    finer = levels // 256
    return corner * np.uint16(finer) + pictures.noise(side, side) % finer


def mean_of_pairs(
    feature: str, window: int = 15, offsets: Offsets = RIGHT, levels: int = 256, side: int = 1024
) -> Job:
    image = picture(side, levels)
    against = partial(box_filters, image, window, offsets, feature, levels)
    options = {"levels": levels, "features": feature}
    return call("texture_map", image, window, offsets, against=against, **options)


WORKLOADS = [
    Workload("texture_map, contrast", 1, partial(mean_of_pairs, "contrast")),
    Workload("texture_map, contrast, window 5", 1, partial(mean_of_pairs, "contrast", 5)),
    Workload("texture_map, contrast, window 63", 1, partial(mean_of_pairs, "contrast", 63)),
    Workload("texture_map, contrast, 12 bits", 1, partial(mean_of_pairs, "contrast", levels=4096)),
    Workload(
        "texture_map, contrast, four offsets",
        1,
        partial(mean_of_pairs, "contrast", offsets=FOUR_DIRECTIONS),
    ),
    Workload("texture_map, dissimilarity", 1, partial(mean_of_pairs, "dissimilarity")),
    Workload("texture_map, homogeneity", 1, partial(mean_of_pairs, "homogeneity")),
]
