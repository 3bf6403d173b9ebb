"""mahotas's `haralick`. It need not be installed."""

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, as_mask, integer, split_masked
from ..histograms._api import histogram
from ..texture import _api as texture
from ..texture._args import MOST_LEVELS
from ..texture._args_features import FEATURE_SETS

__all__ = ["haralick"]

_NAMES = FEATURE_SETS["haralick"][:13]
_DIRECTIONS = {
    2: np.array([(0, 1), (1, 1), (1, 0), (1, -1)]),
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
        mask = as_mask(mask, image.shape, image != 0)
    offsets = _DIRECTIONS[image.ndim] * min(integer(distance, "distance", 0), max(image.shape))

    found = texture.haralick(
        image, offsets, levels=max(levels, 256), mask=mask, features=_NAMES, base=2
    )
    if np.isnan(found["asm"]).any():
        raise ValueError(
            "f has no pair of pixels in some direction: it is too small for the distance, or too "
            "much of it is left out. imkern.haralick gives NaN there"
        )
    if preserve_haralick_bug:
        found["sum_variance"] += (found["sum_average"] - found["sum_entropy"]) ** 2
    if not use_x_minus_y_variance:
        found["difference_variance"] = _difference_shares(image, mask, offsets, levels).var(axis=1)
    if compute_14th_feature:
        found["14th"] = _row_correlations(image, mask, offsets)

    table = np.column_stack(list(found.values()))
    if return_mean_ptp:
        return np.concatenate([table.mean(axis=0), np.ptp(table, axis=0)])
    return table.mean(axis=0) if return_mean else table


def _difference_shares(image: Array, mask: Array | None, offsets: Array, levels: int) -> Array:
    """Return the distribution of ``|i - j|`` at each offset."""
    grey = image.astype(np.uint8 if levels <= 256 else np.uint16, copy=False)
    edges, counts = np.arange(levels + 1.0), []
    for offset in offsets.tolist():
        first = tuple(slice(max(0, -step), -step if step > 0 else None) for step in offset)
        second = tuple(slice(max(0, step), step if step < 0 else None) for step in offset)
        gaps = np.maximum(grey[first], grey[second])
        gaps -= np.minimum(grey[first], grey[second])
        used = None if mask is None else mask[first] & mask[second]
        counts.append(histogram(gaps, edges, mask=used)[0])
    return np.array(counts) / np.sum(counts, axis=1, keepdims=True)


def _row_correlations(image: Array, mask: Array | None, offsets: Array) -> Array:
    present, ranks = np.unique(image, return_inverse=True)
    values = []
    for offset in offsets:
        matrix = texture.glcm(ranks, offset, levels=len(present), mask=mask, symmetric=True)[0]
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
