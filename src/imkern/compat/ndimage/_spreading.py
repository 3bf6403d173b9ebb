"""The work of the binary functions: steps of erosion or dilation, repeated within a mask."""

import operator

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array
from ..._core.runtime import worker_count
from ...morphology._args import Image
from ...morphology._connected import face_neighbours, fill_holes
from ...morphology._reconstruction import spread
from .._declining import Declined, decline_if_slower
from ._args import (
    Ints,
    Output,
    check_axes,
    check_footprint,
    check_input,
    check_integers,
    check_output,
    deliver,
)
from ._windows import Window, apply, make_window

UNTIL_STILL = 0  # as `iterations`, like any number below 1
# Each of our steps visits every pixel, where SciPy's later ones visit only those that change.
_MOST_STEPS = 32
_BOOL = np.dtype(bool)


def binary_filter(
    methods: tuple[str, ...],
    input: ArrayLike,
    structure: ArrayLike | None,
    iterations: int,
    mask: ArrayLike | None,
    output: Output,
    border_value: int,
    origin: Ints,
    axes: Ints | None,
) -> Array:
    """Erode or dilate by each of the methods in turn, `iterations` times each."""
    pixels, window, out = _check(input, structure, output, origin, axes)
    steps, border = operator.index(iterations), np.bool_(operator.index(border_value))
    decline_if_slower(steps > _MOST_STEPS, f"more than {_MOST_STEPS} iterations")
    free = None if mask is None else _check_mask(mask, pixels.shape)
    for method in methods:
        if steps == 1:
            pixels = _step(pixels, window, method, free, border)
        elif window.has_origin:
            pixels = _spread(pixels, window, method, free, border, steps)
        else:
            raise Declined("repeats of a structure that lacks its origin")
    return deliver(pixels, out)


def fill(
    input: ArrayLike, structure: ArrayLike | None, output: Output, origin: Ints, axes: Ints | None
) -> Array | None:
    pixels, window, out = _check(input, structure, output, origin, axes)
    if not window.has_origin:
        raise Declined("repeats of a structure that lacks its origin")
    filled = deliver(fill_holes(pixels, footprint=window.footprint), out)
    return filled if out is None else None


def _step(
    pixels: Array, window: Window, method: str, free: Array | None, border: np.bool_
) -> Array:
    """Erode or dilate once. Only the pixels that are `free` change."""
    stepped = apply(pixels, window, (method,), border)
    if free is not None:  # as `where(free, stepped, pixels)`, which would branch at every pixel
        stepped &= free
        stepped |= pixels & ~free
    return stepped


def _spread(
    pixels: Array, window: Window, method: str, free: Array | None, border: np.bool_, steps: int
) -> Array:
    """Repeat a step whose footprint has its origin, so that no pixel changes twice.

    The border has done all that it can after one step. The rest is a reconstruction.
    """
    seed = _step(pixels, window, method, free, border)
    if method == "dilation":
        footprint = window.footprint
        limit = np.ones_like(seed) if free is None else seed | free
    else:
        footprint = np.flip(window.footprint)
        limit = np.zeros_like(seed) if free is None else seed & ~free
    rest = None if steps <= UNTIL_STILL else steps - 1
    return spread(seed, Image(limit, None, None), footprint, method, worker_count(None), rest)


def _check(
    input: ArrayLike, structure: ArrayLike | None, output: Output, origin: Ints, axes: Ints | None
) -> tuple[Array, Window, Array | None]:
    pixels = check_input(input)
    ndim = pixels.ndim
    along = check_axes(axes, ndim)
    given = face_neighbours(len(along)) if structure is None else structure
    cells = check_footprint(given, along, ndim)
    window = make_window(cells, check_integers(origin, along, ndim, 0), ("constant",) * ndim)
    # SciPy ignores a dtype here.
    out = check_output(output, pixels, _BOOL) if isinstance(output, np.ndarray) else None
    return _truth(pixels), window, out


def _check_mask(mask: ArrayLike, shape: tuple[int, ...]) -> Array:
    values = check_input(mask)
    if values.shape != shape:
        raise ValueError("mask must have the input's shape")
    free = _truth(values)
    if values.itemsize > 1 and not np.array_equal(free, values):
        raise Declined("a mask of values other than 0 and 1, which SciPy may cut to a byte")
    return free


def _truth(values: Array) -> Array:
    """Return a new array of bool. Going by its bytes makes every True a 1, as Pillow's are not."""
    return (values.view(np.uint8) if values.dtype == bool else values) != 0
