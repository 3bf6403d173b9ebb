"""Flat grey morphology, and the minimum and maximum filters."""

from numpy.typing import ArrayLike

from ..._core.arrays import Array
from ._args import Ints, Modes, Output, or_scipy
from ._filtering import grey_filter


@or_scipy
def grey_erosion(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Erode an image, as `scipy.ndimage.grey_erosion` does.

    Examples
    --------
    >>> grey_erosion([5, 3, 8, 9, 7], 3)
    array([3, 3, 3, 7, 7])
    """
    return grey_filter(
        "grey_erosion", input, size, footprint, structure, output, mode, cval, origin, axes
    )


@or_scipy
def grey_dilation(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Dilate an image, as `scipy.ndimage.grey_dilation` does.

    Examples
    --------
    >>> grey_dilation([5, 3, 8, 9, 7], 3)
    array([5, 8, 9, 9, 9])
    """
    return grey_filter(
        "grey_dilation", input, size, footprint, structure, output, mode, cval, origin, axes
    )


@or_scipy
def grey_opening(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Erode and then dilate, as `scipy.ndimage.grey_opening` does.

    Examples
    --------
    >>> grey_opening([0, 7, 0, 5, 6, 5, 0], 3)
    array([0, 0, 0, 5, 5, 5, 0])
    """
    return grey_filter(
        "grey_opening", input, size, footprint, structure, output, mode, cval, origin, axes
    )


@or_scipy
def grey_closing(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Dilate and then erode, as `scipy.ndimage.grey_closing` does.

    Examples
    --------
    >>> grey_closing([5, 0, 5, 1, 1, 1, 5], 3)
    array([5, 5, 5, 1, 1, 1, 5])
    """
    return grey_filter(
        "grey_closing", input, size, footprint, structure, output, mode, cval, origin, axes
    )


@or_scipy
def white_tophat(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Take its opening from an image, as `scipy.ndimage.white_tophat` does.

    Examples
    --------
    >>> white_tophat([1, 8, 1, 5, 6, 5, 1], 3)
    array([0, 7, 0, 0, 1, 0, 0])
    """
    return grey_filter(
        "white_tophat", input, size, footprint, structure, output, mode, cval, origin, axes
    )


@or_scipy
def black_tophat(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    structure: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Take an image from its closing, as `scipy.ndimage.black_tophat` does.

    Examples
    --------
    >>> black_tophat([5, 0, 5, 1, 1, 1, 5], 3)
    array([0, 5, 0, 0, 0, 0, 0])
    """
    return grey_filter(
        "black_tophat", input, size, footprint, structure, output, mode, cval, origin, axes
    )


@or_scipy
def minimum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Find the least value in each window, as `scipy.ndimage.minimum_filter` does.

    Examples
    --------
    >>> minimum_filter([5, 3, 8, 9, 7], 3, mode="wrap")
    array([3, 3, 3, 7, 5])
    """
    return grey_filter(
        "minimum_filter", input, size, footprint, None, output, mode, cval, origin, axes
    )


@or_scipy
def maximum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Find the greatest value in each window, as `scipy.ndimage.maximum_filter` does.

    Examples
    --------
    >>> maximum_filter([5, 3, 8, 9, 7], 2)
    array([5, 5, 8, 9, 9])
    """
    return grey_filter(
        "maximum_filter", input, size, footprint, None, output, mode, cval, origin, axes
    )


@or_scipy
def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """Find a running minimum along an axis, as `scipy.ndimage.minimum_filter1d` does.

    Examples
    --------
    >>> minimum_filter1d([5, 3, 8, 9, 7], 3, origin=1)
    array([3, 3, 3, 3, 7])
    """
    return grey_filter(
        "minimum_filter", input, [size], None, None, output, [mode], cval, [origin], [axis]
    )


@or_scipy
def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Array:
    """Find a running maximum along an axis, as `scipy.ndimage.maximum_filter1d` does.

    Examples
    --------
    >>> maximum_filter1d([5, 3, 8, 9, 7], 3, origin=1)
    array([5, 5, 8, 9, 9])
    """
    return grey_filter(
        "maximum_filter", input, [size], None, None, output, [mode], cval, [origin], [axis]
    )
