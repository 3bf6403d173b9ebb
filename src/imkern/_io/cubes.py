"""A raster as a cube of spectra that is read as it is sliced."""

from collections.abc import Iterable, Sequence

import numpy as np

from .._core.arrays import Array
from .._core.mapped import release_pages
from .pictures import cube_of
from .raster import Raster, Window

_BLOCK_VALUES = 2**24


class CubeFile:
    """(rows, columns, bands), which gives a masked array for a window of rows and columns.

    Bands that the file marks as bad keep their places and are masked. So a band has the same
    number in each of a sensor's files, whichever of them are bad.
    """

    def __init__(self, raster: Raster, at: Iterable[str] = ()) -> None:
        self.raster, self._at = raster, tuple(at)
        corner, self.plane = cube_of(raster, self._at, (slice(0, 1), slice(0, 1)))
        self.dtype, count = corner.dtype, corner.shape[2]
        self.good_bands = raster.bands if raster.bad_bands else list(range(count))
        self.shape = (*raster.shape, raster.sizes["band"] if raster.bad_bands else count)

    def __getitem__(self, window: Window) -> Array:
        values, _ = cube_of(self.raster, self._at, window)
        if self.raster.bad_bands:
            every_band = np.ma.array(np.zeros((*values.shape[:2], self.shape[2]), self.dtype))
            every_band[...] = np.ma.masked
            every_band[..., self.good_bands] = values
            return every_band
        if isinstance(self.raster.pixels, np.memmap):
            values = values.copy()
            release_pages(self.raster.pixels)
        return values

    def thinned(self, step: int, bands: Sequence[int]) -> Array:
        """Return these bands at every `step`th row and column, without a mask."""
        height, width, count = self.shape
        rows_at_once = step * max(1, _BLOCK_VALUES // (step * width * count))
        parts = []
        for top in range(0, height, rows_at_once):
            block = self[slice(top, top + rows_at_once - step + 1), slice(0, width)]
            parts.append(np.asarray(block)[::step, ::step, bands])
        return np.concatenate(parts)
