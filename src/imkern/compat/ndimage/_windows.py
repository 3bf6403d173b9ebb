"""Erosion and dilation with SciPy's origins, and its ways to extend an image beyond its edges.

The kernels leave out whatever lies beyond an edge. That is often SciPy's answer already: a disk
that overhangs a mirror sees only pixels that it covers anyway. A constant beyond the edge changes
a strip along it. Otherwise the strips along the edges are filtered again, from padded copies.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array
from ...morphology._api import AT_ONCE, run_filter
from .._declining import Declined, decline_if_slower

# SciPy's name for each mode, and that of `numpy.pad`.
_PADDINGS = {
    "reflect": "symmetric",
    "grid-mirror": "symmetric",
    "mirror": "reflect",
    "nearest": "edge",
    "wrap": "wrap",
    "constant": "constant",
}
_MARGINS_IN_A_SHORT_AXIS = 8  # such an axis is padded whole, and a longer one is mended at its ends
_PIXELS_WORTH_A_CALL = 64 * 64
_FEW_CELLS = 9
Paddings = tuple[tuple[int, Any], ...]
Reaches = tuple[tuple[int, int], ...]


class Window(NamedTuple):
    """A footprint, and what it needs at the edges when it erodes."""

    footprint: Array  # with odd sides, and its origin in the middle
    padded: Paddings  # the axes to extend, each with a mode of `numpy.pad`
    constant: tuple[int, ...]  # the axes along which a constant lies outside
    reaches: Reaches  # how far it looks back and ahead, along each axis
    is_simple: bool  # a box, or a few cells, at which SciPy is at its best

    @property
    def has_origin(self) -> bool:
        return bool(self.footprint.flat[self.footprint.size // 2])

    def flipped(self) -> "Window":
        reaches = tuple((ahead, back) for back, ahead in self.reaches)
        return self._replace(footprint=np.flip(self.footprint), reaches=reaches)


def make_window(footprint: Array, origins: tuple[int, ...], modes: tuple[str, ...]) -> Window:
    return _window(footprint.tobytes(), footprint.shape, origins, modes)


def apply(pixels: Array, window: Window, methods: tuple[str, ...], constant: Any) -> Array:
    """Erode or dilate by each of the methods in turn, and return a new array."""
    if methods in AT_ONCE and not window.padded and not window.constant:
        (name,) = AT_ONCE[methods]
        return run_filter(pixels, None, window.footprint, name, None)
    if window.padded and window.is_simple:
        decline_if_slower(_is_mostly_edges(pixels, window), "a small image that needs padding")
    for method in methods:
        pixels = _filter(pixels, window, method, constant)
    return pixels


def _is_mostly_edges(pixels: Array, window: Window) -> bool:
    calls = 2 ** len(window.padded)
    return pixels.size < calls * _PIXELS_WORTH_A_CALL or any(
        pixels.shape[axis] <= _MARGINS_IN_A_SHORT_AXIS * (window.footprint.shape[axis] // 2)
        for axis, _ in window.padded
    )


def _filter(pixels: Array, window: Window, method: str, constant: Any) -> Array:
    result = _filter_extended(pixels, window.footprint, method, window.padded)
    is_erosion = method == "erosion"
    extreme = np.minimum if is_erosion else np.maximum
    for axis in window.constant:
        back, ahead = window.reaches[axis] if is_erosion else window.reaches[axis][::-1]
        lines = result.swapaxes(0, axis)
        for strip in (lines[:back], lines[max(len(lines) - ahead, 0) :]):
            extreme(strip, constant, out=strip)
    return result


def _filter_extended(pixels: Array, footprint: Array, method: str, padded: Paddings) -> Array:
    """Filter an image that goes on beyond the ends of these axes. Each call sees to one."""
    if not padded:
        return run_filter(pixels, None, footprint, method, None)
    (axis, mode), others = padded[0], padded[1:]
    length, margin = pixels.shape[axis], footprint.shape[axis] // 2

    def filter_lines(indices: Array) -> Array:
        lines = pixels.take(indices, axis)
        return _filter_extended(lines, footprint, method, others).swapaxes(0, axis)

    if length <= _MARGINS_IN_A_SHORT_AXIS * margin:
        extended = np.pad(np.arange(length), margin, mode)
        return filter_lines(extended)[margin:-margin].swapaxes(0, axis)
    result = _filter_extended(pixels, footprint, method, others)
    lines, mended = result.swapaxes(0, axis), filter_lines(_ends(length, margin, mode))
    lines[:margin], lines[-margin:] = mended[margin : 2 * margin], mended[-2 * margin : -margin]
    return result


@lru_cache(maxsize=64)
def _ends(length: int, margin: int, mode: Any) -> Array:
    """The indices that decide each end of an axis: a margin beyond it, and two within."""
    within = np.r_[: 2 * margin, length - 2 * margin : length]
    return np.pad(within, margin, mode)


@lru_cache(maxsize=64)
def _window(
    cells: bytes, shape: tuple[int, ...], origins: tuple[int, ...], modes: tuple[str, ...]
) -> Window:
    middles = np.array(shape) // 2 + origins
    if not ((middles >= 0) & (middles < shape)).all():
        raise Declined("an origin outside the footprint")
    if not set(modes) <= set(_PADDINGS):
        raise Declined("a mode that SciPy's filters don't document")
    offsets = np.argwhere(np.frombuffer(cells, np.uint8).reshape(shape)) - middles
    if len(offsets) == 0:
        raise Declined("an empty footprint")
    backs, aheads = np.maximum(-offsets.min(axis=0), 0), np.maximum(offsets.max(axis=0), 0)
    halves = np.maximum(backs, aheads)
    footprint = np.zeros(2 * halves + 1, bool)
    footprint[*(offsets + halves).T] = True
    footprint.flags.writeable = False

    padded, constant = [], []
    for axis in np.flatnonzero(halves).tolist():
        padding = _PADDINGS[modes[axis]]
        if padding == "constant":
            constant.append(axis)
        elif not _covers_what_repeats(footprint.swapaxes(0, axis), padding):
            padded.append((axis, padding))
    reaches = tuple(zip(backs.tolist(), aheads.tolist(), strict=True))
    is_simple = len(offsets) == len(cells) or len(offsets) <= _FEW_CELLS
    return Window(footprint, tuple(padded), tuple(constant), reaches, is_simple)


def _covers_what_repeats(footprint: Array, padding: str) -> bool:
    """Whether all that a footprint sees beyond the ends of its first axis, it also sees within."""
    half = len(footprint) // 2
    back, ahead = footprint[half::-1], footprint[half:]  # each from the origin outwards

    def covers(near: Array, far: Array) -> bool:
        """Whether each cell of `far` has one in `near` that is a step closer to the origin."""
        return bool((near[:-1] >= far[1:]).all())

    has_no_gaps = covers(back, back) and covers(ahead, ahead)
    if padding == "edge":
        return has_no_gaps
    if padding == "symmetric":
        return has_no_gaps and covers(back, ahead) and covers(ahead, back)
    return padding == "reflect" and has_no_gaps and np.array_equal(back, ahead)
