"""The paper's features. The patent that docs/curvelets.md names applies."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from ..._core.arrays import Array
from ..._core.runtime import worker_count
from ...curvelets._api import Curvelet
from .._progress import Progress, tracked
from ._tiles import check_photo

SIDE = 256
FEATURES = 50


def curvelet_features(
    image: ArrayLike, *, progress: Progress = None, workers: int | None = None
) -> Array:
    """Return the paper's 50 features: the deviations of 25 bands' magnitudes, then their means.

    The bands are the curvelets, at 3 scales, of the middle 256×256 of the picture's log power
    spectrum under a Hann window.

    Parameters
    ----------
    image : array_like
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    workers : int, optional
        The most threads to use. One picture takes only one.

    Examples
    --------
    >>> curvelet_features(np.random.default_rng(0).random((300, 400))).shape
    (50,)
    """
    # One task, so one thread: SciPy's FFT rounds differently when it is given several.
    photos = [check_photo(image, "image")]
    return tracked(describe, photos, "Describing", progress, worker_count(workers))[0]


def describe(grey: Array) -> Array:
    window = np.outer(*(np.hanning(side).astype(np.float32) for side in grey.shape))
    spectrum = fft.fft2(grey * window, np.maximum(grey.shape, SIDE))
    middle = np.arange(-SIDE // 2, SIDE // 2)
    power = np.log1p(np.abs(spectrum[np.ix_(middle, middle)]) ** 2)
    bands = [np.abs(wedge) for scale in _plan().forward(power) for wedge in scale]
    return np.array([band.std() for band in bands] + [band.mean() for band in bands])


@cache
def _plan() -> Curvelet:
    return Curvelet((SIDE, SIDE), scales=3, angles=16, dtype=np.float32, workers=1)
