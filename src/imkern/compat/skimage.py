"""scikit-image's `graycomatrix`, `graycoprops` and `reconstruction`. It need not be installed."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array, as_array, check_fits, choice, integer, split_masked
from .._core.runtime import worker_count
from ..morphology._reconstruction import reconstruct
from ..texture._api import glcm_features
from ..texture._args import MOST_LEVELS, Pixels
from ..texture._args_features import FEATURE_SETS
from ..texture._textures import read_texture

__all__ = ["graycomatrix", "graycoprops", "reconstruction"]

_PROPERTIES = {"ASM" if name == "asm" else name: name for name in FEATURE_SETS["skimage"]}


def graycomatrix(
    image: ArrayLike,
    distances: ArrayLike,
    angles: ArrayLike,
    levels: int | None = None,
    symmetric: bool = False,
    normed: bool = False,
) -> Array:
    """Count pairs of grey levels, as `skimage.feature.graycomatrix` does.

    Parameters
    ----------
    image : (rows, columns) array_like of int
    distances, angles : 1-D array_like
        A pair's second pixel is ``distance * sin(angle)`` rows down and ``distance * cos(angle)``
        columns to the right, each rounded with halves away from zero.
    levels : int, optional
        256 for 8-bit images, and required for others.
    symmetric : bool
        Count each pair both ways round.
    normed : bool
        Scale each matrix to sum to 1.

    Returns
    -------
    (levels, levels, distances, angles) ndarray
        uint32, or float64 if `normed`.

    Examples
    --------
    >>> graycomatrix(np.uint8([[0, 0, 1], [0, 1, 1]]), [1], [0], levels=2)[:, :, 0, 0]
    array([[1, 2],
           [0, 1]], dtype=uint32)
    """
    values, used = split_masked(image, "image")
    if values.ndim != 2 or values.size == 0 or values.dtype.kind == "f":
        raise ValueError(
            f"image must be 2-D integers and not empty, not {values.dtype} of shape "
            f"{values.shape}; imkern.quantize maps floats to grey levels"
        )
    if levels is None and values.dtype.char not in "Bb":
        raise ValueError(f"levels must be given for an image of {values.dtype}")
    lengths, turns = _check_list(distances, "distances"), _check_list(angles, "angles")
    # Any step that leaves the image finds no pairs.
    rows, columns = values.shape
    steps = [
        (0, _round(math.sin(angle) * length, rows), _round(math.cos(angle) * length, columns))
        for length in lengths
        for angle in turns
    ]
    levels = 256 if levels is None else integer(levels, "levels", 1, MOST_LEVELS)
    pixels = Pixels(values, used, np.array(steps, np.int64), levels, None)

    shape, dtype = (levels, levels, len(lengths), len(turns)), np.float64 if normed else np.uint32
    check_fits(shape, dtype, "use fewer levels, after imkern.quantize")
    threads, out = worker_count(None if values.size >= 2**14 else 1), np.zeros(shape, dtype)
    native.interleaved_glcm(read_texture(pixels, threads).channel(0), bool(symmetric), out, threads)
    return out


def graycoprops(P: ArrayLike, prop: str = "contrast") -> Array:
    """Find one property of each matrix, as `skimage.feature.graycoprops` does.

    Parameters
    ----------
    P : (levels, levels, distances, angles) array_like
        Each matrix is scaled to sum to 1.
    prop : str
        "contrast", "dissimilarity", "homogeneity", "ASM", "energy", "correlation", "mean",
        "variance", "std" or "entropy".

    Returns
    -------
    (distances, angles) float64 ndarray
        For a matrix of zeros 0, or a correlation of 1.

    Examples
    --------
    >>> graycoprops(graycomatrix(np.uint8([[0, 2, 0, 2]]), [1, 2], [0]), "contrast")
    array([[4.],
           [0.]])
    """
    matrices = as_array(P, "P")
    if matrices.ndim != 4 or matrices.shape[0] != matrices.shape[1] or matrices.size == 0:
        raise ValueError(
            f"P must have shape (levels, levels, distances, angles), not {matrices.shape}"
        )
    name = _PROPERTIES[choice(prop, "prop", _PROPERTIES)]
    values = glcm_features(matrices.transpose(2, 3, 0, 1), features=name, symmetric=False)[name]
    values[np.isnan(values)] = prop == "correlation"
    return values


def reconstruction(
    seed: ArrayLike,
    mask: ArrayLike,
    method: str = "dilation",
    footprint: ArrayLike | None = None,
    offset: ArrayLike | None = None,
) -> Array:
    """Reconstruct `seed` within `mask`, as `skimage.morphology.reconstruction` does.

    Parameters
    ----------
    seed, mask, method
        As for `imkern.reconstruct`.
    footprint : array_like, optional
        A value moves from ``p`` to ``p + index - offset`` for each index that is not zero.
    offset : array_like of int, optional
        By default the middle of the footprint, whose sides must then be odd.

    Returns
    -------
    ndarray
        float32 if `mask` is float16 or float32, and otherwise float64.

    Examples
    --------
    >>> reconstruction(np.uint8([0, 4, 0, 0, 0]), np.uint8([3, 5, 5, 2, 7]))
    array([3., 4., 4., 2., 2.])
    """
    low, high = as_array(seed, "seed"), as_array(mask, "mask")
    dtype = np.float32 if high.dtype.char in "ef" else np.float64
    if footprint is not None or offset is not None:
        footprint = _centred(np.ones((3,) * low.ndim) if footprint is None else footprint, offset)
    if low.dtype != high.dtype and low.shape == high.shape:
        # Rounding keeps the order of values, so it can come before the reconstruction or after.
        if np.any(low < high if method == "erosion" else low > high):
            raise ValueError("seed must be at most mask for dilation, and at least it for erosion")
        low, high = low.astype(dtype), high.astype(dtype)
    return reconstruct(low, high, method=method, footprint=footprint).astype(dtype, copy=False)


def _check_list(values: ArrayLike, name: str) -> list[float]:
    array = as_array(values, name)
    numbers: list[float] = array.tolist() if array.ndim == 1 else []
    if not numbers or not all(map(math.isfinite, numbers)):
        raise ValueError(f"{name} must be a list of one or more finite numbers, not {values!r}")
    return numbers


def _round(step: float, most: int) -> int:
    return int(min(step + 0.5, most) if step > 0 else max(step - 0.5, -most))


def _centred(footprint: ArrayLike, offset: Any) -> Array:
    """Pad a footprint so that its origin is in its middle."""
    reached = as_array(footprint, "footprint").astype(bool)
    sides = np.array(reached.shape, int)
    if offset is None:
        if not (sides % 2).all():
            raise ValueError(f"footprint must have odd sides, not {reached.shape}; or give offset")
        return reached
    origin = as_array(offset, "offset", "iu").astype(int).ravel()
    if origin.shape != sides.shape or not ((origin >= 0) & (origin < sides)).all():
        raise ValueError(f"offset must be an index into the footprint's shape {reached.shape}")
    excess = 2 * origin + 1 - sides
    return np.pad(reached, np.maximum(np.c_[-excess, excess], 0))
