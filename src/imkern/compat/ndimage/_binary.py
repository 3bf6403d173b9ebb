"""Binary morphology. `brute_force` chooses one of SciPy's algorithms, and has no effect here."""

from numpy.typing import ArrayLike

from ..._core.arrays import Array
from ...morphology._api import CLOSING, OPENING
from ._args import Ints, Output, or_scipy
from ._spreading import UNTIL_STILL, binary_filter, fill


@or_scipy
def binary_erosion(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """Shrink the shapes in an image, as `scipy.ndimage.binary_erosion` does.

    Examples
    --------
    >>> binary_erosion([1, 1, 1, 1, 0]).astype(int)
    array([0, 1, 1, 0, 0])
    """
    return binary_filter(
        ("erosion",), input, structure, iterations, mask, output, border_value, origin, axes
    )


@or_scipy
def binary_dilation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """Grow the shapes in an image, as `scipy.ndimage.binary_dilation` does.

    Examples
    --------
    >>> binary_dilation([1, 0, 0, 0, 0], iterations=2).astype(int)
    array([1, 1, 1, 0, 0])
    """
    return binary_filter(
        ("dilation",), input, structure, iterations, mask, output, border_value, origin, axes
    )


@or_scipy
def binary_opening(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """Erode and then dilate, as `scipy.ndimage.binary_opening` does.

    Examples
    --------
    >>> binary_opening([1, 0, 1, 1, 1]).astype(int)
    array([0, 0, 1, 1, 1])
    """
    return binary_filter(
        OPENING, input, structure, iterations, mask, output, border_value, origin, axes
    )


@or_scipy
def binary_closing(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Ints = 0,
    mask: ArrayLike | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Ints | None = None,
) -> Array:
    """Dilate and then erode, as `scipy.ndimage.binary_closing` does.

    Examples
    --------
    >>> binary_closing([0, 1, 0, 1, 0]).astype(int)
    array([0, 1, 1, 1, 0])
    """
    return binary_filter(
        CLOSING, input, structure, iterations, mask, output, border_value, origin, axes
    )


@or_scipy
def binary_propagation(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array:
    """Grow shapes as far as a mask lets them, as `scipy.ndimage.binary_propagation` does.

    Examples
    --------
    >>> binary_propagation([1, 0, 0, 0], mask=[1, 1, 0, 1]).astype(int)
    array([1, 1, 0, 0])
    """
    return binary_filter(
        ("dilation",), input, structure, UNTIL_STILL, mask, output, border_value, origin, axes
    )


@or_scipy
def binary_fill_holes(
    input: ArrayLike,
    structure: ArrayLike | None = None,
    output: Output = None,
    origin: Ints = 0,
    *,
    axes: Ints | None = None,
) -> Array | None:
    """Fill the holes in shapes, as `scipy.ndimage.binary_fill_holes` does.

    Like SciPy's, it returns None if `output` is an array.

    Examples
    --------
    >>> binary_fill_holes([0, 1, 0, 1, 0]).astype(int)
    array([0, 1, 1, 1, 0])
    """
    return fill(input, structure, output, origin, axes)
