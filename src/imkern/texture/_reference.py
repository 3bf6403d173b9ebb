"""Grey levels and co-occurrence matrices."""

from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers, extrema, overlap
from .._core.arrays import Array, within
from ._args import (
    Quantization,
    Texture,
    check_matrices_fit,
    check_pixels,
    check_quantize,
    to_texture,
)


def quantize(
    image: ArrayLike,
    levels: int,
    *,
    range: tuple[float, float] | None = None,
    method: str = "uniform",
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.quantize`."""
    check_workers(workers)
    return to_levels(check_quantize(image, levels, range, method, mask, extrema), method)


def glcm(
    image: ArrayLike,
    offsets: ArrayLike | None = None,
    *,
    levels: int | None = None,
    range: tuple[float, float] | None = None,
    mask: ArrayLike | None = None,
    symmetric: bool = False,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.glcm`."""
    check_workers(workers)
    pixels = check_pixels(image, offsets, levels, range, mask)
    check_matrices_fit(pixels)
    matrices = count_pairs(to_texture(pixels, extrema, to_levels))
    return matrices + matrices.transpose(0, 2, 1) if symmetric else matrices


def count_pairs(texture: Texture) -> Array:
    image, mask, offsets, levels = texture
    matrices = []
    for offset in offsets:
        here, there = overlap(image.shape, offset)
        cells = image[here].astype(np.int64) * levels + image[there]
        cells = cells.ravel() if mask is None else cells[mask[here] & mask[there]]
        matrices.append(np.bincount(cells, minlength=levels**2).reshape(levels, levels))
    return np.array(matrices)


def to_levels(job: Quantization, method: str = "uniform") -> Array:
    image, mask, levels, low, high = job
    used = np.ones(image.shape, bool) if mask is None else mask
    values = image[used]
    if np.isnan(values).any():
        raise ValueError("image holds NaN, which has no grey level; leave it out with mask=")

    found: Array
    if method == "quantile":
        ranked = np.sort(within(values, low, high))
        found = levels * np.searchsorted(ranked, values) // max(1, len(ranked))
    elif low == high:
        found = np.zeros(len(values))
    elif values.dtype.kind == "f":
        with np.errstate(over="ignore"):
            found = np.floor((values.astype(float) - low) * levels / (float(high) - float(low)))
    else:
        distinct, which = np.unique(values, return_inverse=True)
        start, span = Fraction(low), Fraction(high) - Fraction(low)
        exact = [(x - start) * levels // span for x in distinct.tolist()]
        found = np.array([min(max(level, 0), levels) for level in exact])[which]

    out = np.zeros(image.shape, job.dtype)
    out[used] = np.clip(found, 0, levels - 1)
    return out
