"""A caller's cube, read a window at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..._core.arrays import Array, split_masked
from ..._core.mapped import release_pages
from ._windows import Window, placed, shape_of, strips, whole

# An array, or anything with a shape and a dtype that gives arrays as it is sliced.
CubeLike = Any
_BEYOND_DATA = 1e36  # the ends of float32, and netCDF's filler, stand for no data
_BLOCK_VALUES = 2**24  # a file is read in large blocks, or its own would be decoded many times
_STRIP_VALUES = 2**18  # a strip stays in the processor's cache while it is worked on


def sliceable(value: Any, name: str) -> Any:
    """Leave an array, or an object that reads one lazily, as it is. Make an array of a list."""
    if all(hasattr(value, attribute) for attribute in ("shape", "dtype", "__getitem__")):
        return value
    return _as_array(value, name)


def _as_array(value: Any, name: str) -> Array:
    array, used = split_masked(value, name)
    return array if used is None else np.ma.array(array, mask=~used)


class Cube:
    def __init__(self, cube: CubeLike, nodata: float | None) -> None:
        self._source = sliceable(cube, "cube")
        shape = tuple(self._source.shape)
        if len(shape) not in (2, 3) or 0 in shape:
            raise ValueError(f"cube must have shape (rows, columns, bands), not {shape}")
        self.shape, self.band_count = shape[:2], shape[2] if len(shape) == 3 else 1
        self.nodata = None if nodata is None else _number(nodata)

    def read(self, window: Window) -> Array:
        """Return (rows, columns, bands) float64, with NaN for no data."""
        values, used = split_masked(self._source[window], "cube")
        numbers = values.astype(np.float64, order="C")
        if values.dtype.kind == "f":
            numbers[np.abs(numbers) >= _BEYOND_DATA] = np.nan
        if self.nodata is not None:
            with np.errstate(over="ignore"):
                numbers[values == self.nodata] = np.nan
        if used is not None:
            numbers[~used] = np.nan
        release_pages(self._source)
        return np.atleast_3d(numbers)

    def fetched(self, window: Window) -> "Cube":
        """Return part of it as an array of its stored values, which is quick to read again."""
        part = self._source[window]
        return Cube(part if isinstance(part, np.ndarray) else _as_array(part, "cube"), self.nodata)

    def blocks(self, window: Window) -> list[Window]:
        """Cut a window into pieces of a size to fetch."""
        return self._cut(window, _BLOCK_VALUES)

    def strips(self) -> list[Window]:
        """Cut it into pieces of a size to read."""
        return self._cut(whole(self.shape), _STRIP_VALUES)

    def read_strips(self, window: Window | None = None) -> Iterator[tuple[Window, Array]]:
        """Yield where each strip of a window, or of the whole scene, lies, and its values."""
        for block in self.blocks(window or whole(self.shape)):
            part = self.fetched(block)
            for strip in part.strips():
                yield placed(strip, block), part.read(strip)

    def _cut(self, window: Window, most_values: int) -> list[Window]:
        height, width = shape_of(window)
        runs = strips(height, width * self.band_count, most_values)
        return [placed((rows, slice(0, width)), window) for rows in runs]


def _number(nodata: Any) -> float:
    if not isinstance(nodata, int | float | np.integer | np.floating):
        raise TypeError(f"nodata must be a number, not {nodata!r}")
    return float(nodata)
