"""Laying patches on a tile whose opposite sides meet."""

from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import ndimage

from ..._core.arrays import Array

_TRIES = 4  # places looked at for each patch


def paint(
    size: tuple[int, int],
    shares: Array,
    patches: Iterator[tuple[Array, float]],
    rng: np.random.Generator,
) -> Array:
    """Return a tile of colour numbers, from (shape, area) pairs. The later lie on top.

    Each patch takes a colour that is short of its share, and lands where others have too much.
    """
    labels = np.full(size, shares.argmax(), np.uint8)
    excess = (np.bincount([shares.argmax()], minlength=len(shares)) - shares) * labels.size
    for shape, area in patches:
        y, x = _stamp(shape, area, size, rng)
        colour = np.argmin(excess + rng.normal(0, 2 * area, len(shares)) * np.sqrt(shares))
        corners = rng.integers(size, size=(_TRIES, 2))
        places = (corners[:, :1] + y) % size[0] * size[1] + (corners[:, 1:] + x) % size[1]
        place = places[excess[labels.take(places[:, :: 1 + len(y) // 64])].sum(axis=1).argmax()]
        excess -= np.bincount(labels.take(place), minlength=len(shares))
        excess[colour] += len(place)
        labels.put(place, colour)
    return _tidied(labels, len(shares))


def _stamp(
    shape: Array, area: float, size: tuple[int, int], rng: np.random.Generator
) -> tuple[Array, ...]:
    """The pixels of a shape at this area, mirrored or not, and tilted a little."""
    zoom = (area / np.count_nonzero(shape)) ** 0.5
    image = Image.fromarray(shape[:: rng.choice([1, -1]), :: rng.choice([1, -1])] * np.uint8(255))
    image = image.rotate(rng.normal(0, 15), Image.Resampling.BILINEAR, expand=True)
    sides = [
        min(max(2, round(side * zoom)), most)
        for side, most in zip(image.size, size[::-1], strict=True)
    ]
    cover = np.asarray(image.resize(sides, Image.Resampling.BICUBIC))
    return np.nonzero(cover >= min(128, cover.max()))


def _tidied(labels: Array, colours: int) -> Array:
    """Give each pixel the commonest colour round it, which removes the slivers between patches."""
    most, tidy = np.zeros(labels.shape, np.float32), labels.copy()
    for colour in range(colours):
        votes = ndimage.gaussian_filter(labels == colour, 0.7, output=np.float32, mode="wrap")
        tidy[votes > most] = colour
        np.maximum(most, votes, out=most)
    return tidy
