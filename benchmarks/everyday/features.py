"""Haralick's features of patches, and of a small mask in a large volume."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import imkern as ik
from benchmarks import peers, pictures
from benchmarks.peers import Peer
from benchmarks.workloads import Job, Workload, call
from imkern._core.arrays import Array

SHAPE, RADIUS = (128, 512, 512), 15
LESION = tuple(slice(side // 3 - RADIUS, side // 3 + RADIUS + 1) for side in SHAPE)


def scan() -> tuple[Array, Array]:
    """An int16 volume, and a ball in it."""
    tiles = pictures.mosaic().reshape(-1, *SHAPE[1:]).astype(np.int16) * 4 - 500
    volume, mask = np.resize(tiles, SHAPE), np.full(SHAPE, False)
    steps = np.ogrid[(slice(-RADIUS, RADIUS + 1),) * 3]
    mask[LESION] = sum(step**2 for step in steps) <= RADIUS**2
    return volume, mask


def small_mask(name: str, *args: Any, cover: str = "mask", **options: Any) -> Job:
    """The peer is our own call on the lesion's box, and one read of the mask."""
    volume, mask = scan()
    options |= {"levels": 32, "range": (-500, 524)}

    def on_the_crop() -> Any:
        mask.view(np.uint8).max()
        cropped = {cover: mask[LESION], **options}
        return getattr(ik, name)(volume[LESION], *args, **cropped, workers=1)

    def agrees(ours: dict[str, Array], theirs: dict[str, Array]) -> bool:
        part = LESION if name == "texture_map" else ...
        return all(np.array_equal(ours[f][part], theirs[f], equal_nan=True) for f in theirs)

    def against() -> Iterator[Peer]:
        yield Peer("the crop", on_the_crop, agrees)

    return call(name, volume, *args, against=against, **{cover: mask}, **options)


def batch(count: int) -> Job:
    patches = pictures.patches(pictures.mosaic(), 64, count)
    options = {"features": ik.FEATURE_SETS["haralick"][:13], "base": 2, "channel_axis": 0}

    def run(library: Any, workers: int) -> list[dict[str, Array]]:
        found = library.haralick(patches, **options, workers=workers)
        return [dict(zip(found, rows, strict=True)) for rows in zip(*found.values(), strict=True)]

    return Job(run, partial(peers.haralick, patches), patches.max)


WORKLOADS = [
    Workload("haralick, a small mask in a large volume", 0.5, lambda: small_mask("haralick")),
    Workload(
        "haralick, a small label in a large volume",
        0.5,
        lambda: small_mask("haralick", cover="labels"),
    ),
    Workload(
        "texture_map, a small mask in a large volume", 0.5, lambda: small_mask("texture_map", 5)
    ),
    Workload("haralick, 100 patches in one call", 50, lambda: batch(100)),
]
