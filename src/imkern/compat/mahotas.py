"""mahotas's `haralick`. It need not be installed."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, integer, split_masked
from .._core.runtime import worker_count
from ..texture import _api as texture
from ..texture._aggregation import AGGREGATIONS, describe
from ..texture._args import MOST_LEVELS, Pixels
from ..texture._args_features import FEATURE_SETS, check_wanted
from ..texture._textures import read_texture

__all__ = ["haralick"]

_NAMES = FEATURE_SETS["haralick"][:13]
_SUM_AVERAGE, _SUM_VARIANCE, _SUM_ENTROPY, _DIFFERENCE_VARIANCE = (
    _NAMES.index(name)
    for name in ("sum_average", "sum_variance", "sum_entropy", "difference_variance")
)
_AS_PUBLISHED = check_wanted(_NAMES, first_level=None, base=2)
# mahotas's difference variance is found from the sum of the differences' squared probabilities.
_WITH_SQUARES = _AS_PUBLISHED._replace(
    names=tuple("_difference_asm" if name == "difference_variance" else name for name in _NAMES)
)
_PIXELS_FOR_THREADS = 2**14
# Steps in (slices, rows, columns).
_DIRECTIONS = {
    2: np.array([(0, 0, 1), (0, 1, 1), (0, 1, 0), (0, 1, -1)]),
    3: np.array(
        [
            *[(1, 0, 0), (1, 1, 0), (0, 1, 0), (1, -1, 0), (0, 0, 1), (1, 0, 1), (0, 1, 1)],
            *[(1, 1, 1), (1, -1, 1), (1, 0, -1), (0, 1, -1), (1, 1, -1), (1, -1, -1)],
        ]
    ),
}


def haralick(
    f: ArrayLike,
    ignore_zeros: bool = False,
    preserve_haralick_bug: bool = False,
    compute_14th_feature: bool = False,
    return_mean: bool = False,
    return_mean_ptp: bool = False,
    use_x_minus_y_variance: bool = False,
    distance: int = 1,
) -> Array:
    """Find Haralick's features in each direction, as `mahotas.features.haralick` does.

    Its conventions are kept, even where they aren't Haralick's; `imkern.haralick` has his.

    Parameters
    ----------
    f : 2-D or 3-D array_like of int
        Grey levels from 0 to at most 65535.
    ignore_zeros : bool
        Leave out the pairs that hold a 0.
    preserve_haralick_bug : bool
        Take the sum variance about the sum entropy, as the paper misprints it.
    compute_14th_feature : bool
        Add the root of the second eigenvalue of the correlations between the matrix's rows.
    return_mean, return_mean_ptp : bool
        Return the mean over the directions, or that followed by the range.
    use_x_minus_y_variance : bool
        Make the difference variance that of ``|i - j|``, and not that of its probabilities.
    distance : int
        What the directions are multiplied by.

    Returns
    -------
    (4 or 13, 13 or 14) float64 ndarray
        Entropies are in bits.

    Examples
    --------
    >>> haralick(np.uint8([[0, 2, 0, 2], [0, 2, 0, 2]]))[:, 1]
    array([4., 4., 0., 4.])
    """
    if return_mean and return_mean_ptp:
        raise ValueError("return_mean and return_mean_ptp can't both be set")
    image, mask = split_masked(f, "f", "biu")
    if image.ndim not in _DIRECTIONS:
        raise ValueError(f"f must be 2-D or 3-D, not of shape {image.shape}")
    levels = int((image if mask is None else image[mask]).max(initial=0)) + 1
    if levels > MOST_LEVELS:
        raise ValueError(f"f must be at most 65535, not {levels - 1}; use imkern.quantize")
    if ignore_zeros:
        mask = image.astype(bool) if mask is None else mask & (image != 0)
    offsets = _offsets(image.ndim, min(integer(distance, "distance", 0), max(image.shape)))

    threads = worker_count(None if image.size >= _PIXELS_FOR_THREADS else 1)
    pixels = Pixels(image, mask, offsets, max(levels, 256), None)
    wanted = _AS_PUBLISHED if use_x_minus_y_variance else _WITH_SQUARES
    (found,) = describe(read_texture(pixels, threads), wanted, AGGREGATIONS[None], threads)
    if math.isnan(sum(found[0].tolist())):
        raise ValueError(
            "f has no pair of pixels in some direction; it is too small for the distance, or too "
            "much of it is left out. imkern.haralick gives NaN there"
        )
    if preserve_haralick_bug:
        found[_SUM_VARIANCE] += (found[_SUM_AVERAGE] - found[_SUM_ENTROPY]) ** 2
    if not use_x_minus_y_variance:
        # There is a probability for each level, and so their mean is 1 / levels.
        squares = found[_DIFFERENCE_VARIANCE].tolist()
        found[_DIFFERENCE_VARIANCE] = [max(0, total - 1 / levels) / levels for total in squares]
    if compute_14th_feature:
        steps = offsets[:, -image.ndim :]
        found = np.vstack([found, _row_correlations(image, mask, steps, levels)])

    table = found.T.copy()
    if return_mean_ptp:
        return np.concatenate([table.mean(axis=0), np.ptp(table, axis=0)])
    return table.mean(axis=0) if return_mean else table


@lru_cache(maxsize=16)
def _offsets(ndim: int, distance: int) -> Array:
    return _DIRECTIONS[ndim] * np.int64(distance)


def _row_correlations(image: Array, mask: Array | None, offsets: Array, levels: int) -> Array:
    if levels > 256:  # the levels that are absent play no part
        present, image = np.unique(image, return_inverse=True)
        levels = len(present)
    values = []
    for offset in offsets:
        matrix = texture.glcm(image, offset, levels=levels, mask=mask, symmetric=True)[0]
        used = np.flatnonzero(matrix.any(axis=0))
        rows = matrix[np.ix_(used, used)]
        if len(used) <= 2:
            values.append(0.0)
        elif not np.ptp(rows, axis=1).all():
            raise ValueError(
                "the 14th feature is undefined for f, as a row of a matrix is constant"
            )
        else:
            values.append(np.sqrt(max(0, np.linalg.eigvalsh(np.corrcoef(rows))[-2])))
    return np.array(values)
