"""The default scores of texture and of patch sizes, both from lightness."""

import numpy as np

from ..._core.arrays import Array
from ...morphology._profiles import differential_profile, profile
from ...texture._api import haralick

RADII = (1, 2, 4, 8, 16, 32)
_SCALES = 5
_LEVELS = 64


def texture(lightness: Array, used: Array, workers: int | None = None) -> Array:
    """Return three positive features for pixels of 1, 2, 4... as far as there is room."""
    rows: list[list[Array]] = []
    while len(rows) < _SCALES and min(used.shape) >= (8 if rows else 2):
        # About the mean, so that a change of exposure moves no pixel to another level.
        centred = lightness - lightness[used].mean() if used.any() else lightness
        found = haralick(
            centred,
            levels=_LEVELS,
            range=(-81.25, 78.75),
            mask=used,
            features=["dissimilarity", "entropy", "correlation"],
            aggregate="averaged",
            workers=workers,
        )
        if np.isnan(found["entropy"]):
            break
        # The constants keep the ratios of nearly flat pictures near 1.
        rows.append(
            [found["dissimilarity"] + 0.3, found["entropy"] + 0.5, 1.1 - found["correlation"]]
        )
        lightness, used = _halved(lightness).mean(axis=(1, 3)), _halved(used).min(axis=(1, 3))
    return np.reshape(rows, (-1, 3))


def texture_similarity(first: Array, second: Array) -> float:
    """The geometric mean of the lesser over the greater, at the scales that both have."""
    if not (scales := min(len(first), len(second))):
        raise ValueError("mask leaves no two neighbouring pixels, so there is no texture")
    return float(np.exp(-np.abs(np.log(first[:scales] / second[:scales])).mean()))


def granulometry(lightness: Array, used: Array, workers: int | None = None) -> Array:
    """Return the shares of the contrast that each of RADII removes, and the share that is left."""
    stack = profile(lightness, RADII, reconstruction="none", workers=workers)
    steps = np.array([layer[used].mean() for layer in differential_profile(stack, workers=workers)])
    rest = (stack[0] + stack[-1])[used] / 2
    amounts = np.r_[
        steps[len(RADII) :] + steps[len(RADII) - 1 :: -1],
        2 * np.abs(rest - rest.mean()).mean() + 0.5,
    ]
    return amounts / amounts.sum()


def patch_similarity(first: Array, second: Array) -> float:
    """1 where the sizes agree, and a half where they must move an octave on average to do so."""
    return float(0.5 ** np.abs(np.cumsum(first - second)).sum())


def _halved(image: Array) -> Array:
    rows, columns = (side // 2 for side in image.shape)
    return image[: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2)
