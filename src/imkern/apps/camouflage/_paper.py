"""Wei and others' measures: the HSV histogram, and eight numbers from co-occurrence matrices."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from ..._core.arrays import Array
from ...histograms._api import hsv_histogram
from ...texture._api import haralick
from .._progress import Progress, tracked
from ._surfaces import Surface


def texture_vector(
    image: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    progress: Progress = None,
    workers: int | None = None,
) -> Array:
    """Return the paper's a1, b1... a4, b4, at 16 grey levels.

    They are the mean and the deviation, over four directions, of Σp², entropy, inertia and the
    paper's correlation, which divides the covariance by both variances.

    Examples
    --------
    >>> texture_vector(np.tile(np.uint8([0, 32]), (8, 4)))[4:].round(2)
    array([ 3. ,  2. , -0.5,  1. ])
    """
    surface = Surface.checked(image, mask, 1, "image")
    (found,) = tracked(lambda one: vector(one, workers), [surface], "Measuring", progress)
    return found


def vector(surface: Surface, workers: int | None = None) -> Array:
    grey = np.asarray(Image.fromarray(surface.rgb).convert("L")) // 16
    names = ["asm", "entropy", "contrast", "correlation", "variance"]
    *features, correlation, variance = haralick(
        grey, levels=16, mask=surface.used, features=names, workers=workers
    ).values()
    if np.isnan(variance).any():
        raise ValueError("mask leaves no neighbouring pixels in some direction")
    features.append(np.divide(correlation, variance, out=np.zeros(4), where=variance > 0))
    return np.c_[np.mean(features, axis=1), np.std(features, axis=1, ddof=1)].ravel()


def histogram(surface: Surface, workers: int | None = None) -> Array:
    """The shares of the (16, 4, 4) bins."""
    counts = hsv_histogram(surface.rgb, mask=surface.used, workers=workers)
    return counts / counts.sum()


def colour_similarity(first: Array, second: Array) -> float:
    return min(1.0, float(np.sqrt(first * second).sum()))


def texture_similarity(first: Array, second: Array) -> float:
    """The paper compares its vectors by eye. This is 1 less the mean relative gap of the means."""
    first, second = first[::2], second[::2]
    return float(1 - np.mean(np.abs(first - second) / (np.abs(first) + np.abs(second) + 1e-12)))
