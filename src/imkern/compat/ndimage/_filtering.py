"""The work of the grey functions."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array
from ...morphology._api import CLOSING, OPENING
from .._declining import Declined
from ._args import (
    Ints,
    Modes,
    Output,
    check_axes,
    check_footprint,
    check_grey_input,
    check_integers,
    check_output,
    deliver,
    for_every_axis,
)
from ._windows import Window, apply, make_window

_LARGEST_BOX = 2**16  # cells; a larger box is applied as a line along each axis
_METHODS = {
    "grey_erosion": ("erosion",),
    "grey_dilation": ("dilation",),
    "grey_opening": OPENING,
    "grey_closing": CLOSING,
    "white_tophat": OPENING,
    "black_tophat": CLOSING,
    "minimum_filter": ("erosion",),
    "maximum_filter": ("dilation",),
}


def grey_filter(
    name: str,
    input: ArrayLike,
    size: Ints | None,
    footprint: ArrayLike | None,
    structure: ArrayLike | None,
    output: Output,
    mode: Modes,
    cval: float,
    origin: Ints,
    axes: Ints | None,
) -> Array:
    """Do what SciPy's function of this name does. Nothing is written until all is known to work."""
    if structure is not None:
        raise Declined("a structure, which has heights")
    pixels = check_grey_input(input)
    out = check_output(output, pixels, pixels.dtype)
    if name.endswith("tophat") and out is not None and np.may_share_memory(out, pixels):
        raise Declined("a top-hat in place")
    windows = _windows(size, footprint, mode, origin, check_axes(axes, pixels.ndim), pixels.ndim)
    if name == "maximum_filter":  # a dilation turns its footprint round, and a filter doesn't
        windows = [window.flipped() for window in windows]
    constant = _constant(cval, pixels.dtype, out, any(window.constant for window in windows))

    if len(windows) == 1:
        result = apply(pixels, windows[0], _METHODS[name], constant)
    else:
        result = pixels
        for method in _METHODS[name]:
            for window in windows:
                result = apply(result, window, (method,), constant)
    result = deliver(result, out)

    if name.endswith("tophat"):
        subtract = np.bitwise_xor if result.dtype == bool else np.subtract
        subtract(*((pixels, result) if name == "white_tophat" else (result, pixels)), out=result)
    return result


def _windows(
    size: Ints | None,
    footprint: ArrayLike | None,
    mode: Modes,
    origin: Ints,
    axes: tuple[int, ...],
    ndim: int,
) -> list[Window]:
    """Return the windows that, one after another, make up the filter."""
    origins, modes = check_integers(origin, axes, ndim, 0), for_every_axis(mode, axes, ndim, "wrap")
    if footprint is not None and size is None:
        cells = check_footprint(footprint, axes, ndim)
        if not isinstance(mode, str) and not cells.all():
            raise ValueError("only a box may have a mode for each axis")
        return [make_window(cells, origins, modes)]
    if footprint is not None or size is None:
        raise Declined("both a size and a footprint, or neither")

    sides = check_integers(size, axes, ndim, 1)
    if math.prod(sides) <= _LARGEST_BOX:
        return [make_window(np.ones(sides, bool), origins, modes)]
    lines = []
    for axis in axes:
        line = np.ones(for_every_axis(sides[axis], (axis,), ndim, 1), bool)
        lines.append(make_window(line, for_every_axis(origins[axis], (axis,), ndim, 0), modes))
    return lines


def _constant(cval: float, dtype: np.dtype[Any], out: Array | None, is_used: bool) -> Any:
    """Return what lies beyond the edges, in the image's dtype."""
    if not isinstance(cval, int | float | np.integer | np.floating | np.bool_):
        raise TypeError("cval must be a real number")
    if not is_used:
        return None
    with np.errstate(all="ignore"):
        constant = np.float64(cval).astype(dtype)
    # Rounding to float32 keeps the order of values, so it can come before the filter or after.
    may_round = dtype.kind == "f" and (out is None or out.dtype == dtype)
    if math.isnan(cval) or not (constant.item() == float(cval) or may_round):
        raise Declined("a cval that the input's dtype can't hold")
    return constant
