"""A cube as spectra that can be computed with, a block at a time."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage

from ..._core.arrays import Array, split_masked

_BLOCK_VALUES = 2**20
_SAMPLE = 20_000
_BEYOND_DATA = 1e36  # the ends of float32, and netCDF's filler, stand for no data


class Scene:
    """The bands that tell pixels apart, centred and in one unit, with their gaps filled.

    Attributes
    ----------
    valid : (rows, columns) bool ndarray
        The pixels with data in any of those bands.
    bands : int ndarray
        Those that vary, and have data in at least half as many pixels as the fullest.
    places : int ndarray
        The flat indices of a random sample of the pixels, whose spectra are `sample`.
    """

    def __init__(self, cube: ArrayLike, nodata: float | None, rng: np.random.Generator) -> None:
        values, used = split_masked(cube, "cube")
        if values.ndim not in (2, 3) or values.size == 0:
            raise ValueError(f"cube must have shape (rows, columns, bands), not {values.shape}")
        self._values, self._nodata = np.atleast_3d(values), nodata
        self._used = None if used is None else np.atleast_3d(used)
        self.shape = values.shape[:2]
        self.bands = self._useful_bands()

        self.valid, filler = np.empty(self.shape, bool), np.empty(self.shape, bool)
        for rows in self._strips():
            raw = self._raw(rows)[..., self.bands]
            self.valid[rows] = ~np.isnan(raw).all(axis=2)
            filler[rows] = (raw == raw[..., :1]).all(axis=2) & (len(self.bands) > 3)
        # One value in every band is most likely an undeclared filler, which mustn't shape the axes.
        typical = self.valid & ~filler
        places = np.flatnonzero(typical if typical.any() else self.valid)
        self.places = rng.permutation(places)[:_SAMPLE]
        self._learn(self._raw(np.unravel_index(self.places, self.shape))[:, self.bands])

    def spectra(self, where: slice | tuple[Array, ...]) -> Array:
        """Return (pixels, bands) float64 for some rows, or for pixels given by their indices."""
        raw = self._raw(where)[..., self.bands].reshape(-1, len(self.bands))
        return self._fill((raw - self._mean) / self._unit)

    def project(self, function: Callable[[Array], Array]) -> Array:
        """Map spectra to features, as float32 images. A pixel without data has its neighbour's."""
        parts = [function(self.spectra(rows)).astype(np.float32) for rows in self._strips()]
        images = np.concatenate(parts).reshape(*self.shape, -1)
        if self.valid.all():
            return images
        nearest = ndimage.distance_transform_edt(~self.valid, None, False, True)
        return images[tuple(nearest)]

    def _strips(self) -> Iterator[slice]:
        step = max(1, _BLOCK_VALUES // (self.shape[1] * max(self._values.shape[2], 128)))
        return (slice(top, top + step) for top in range(0, self.shape[0], step))

    def _raw(self, where: slice | tuple[Array, ...]) -> Array:
        """Return float64 with NaN for no data."""
        values = self._values[where]
        numbers = values.astype(np.float64)
        missing = ~(np.abs(numbers) < _BEYOND_DATA)
        if self._nodata is not None:
            with np.errstate(over="ignore"):
                missing |= values == self._nodata
        if self._used is not None:
            missing |= ~self._used[where]
        return np.where(missing, np.nan, numbers)

    def _useful_bands(self) -> Array:
        counts, low, high = np.zeros((3, self._values.shape[2])) + np.c_[[0, np.inf, -np.inf]]
        for rows in self._strips():
            raw = self._raw(rows).reshape(-1, len(counts))
            counts += len(raw) - np.isnan(raw).sum(axis=0)
            low, high = np.fmin(low, np.fmin.reduce(raw)), np.fmax(high, np.fmax.reduce(raw))
        if not (varying := low < high).any():
            raise ValueError("cube has no band that varies; is every pixel without data?")
        return np.flatnonzero(varying & (counts >= counts[varying].max() / 2))

    def _learn(self, raw: Array) -> None:
        """Fit the Gaussian that fills gaps, by turns with filling the sample's own."""
        present = ~np.isnan(raw)
        self._mean = np.where(present, raw, 0).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
        self._unit = np.nanmax(np.abs(raw - self._mean)) or 1.0
        gappy = (raw - self._mean) / self._unit
        self.sample = np.nan_to_num(gappy)
        for _ in range(1 if present.all() else 4):
            covariance = self.sample.T @ self.sample / len(raw)
            ridge = 1e-6 * np.diag(covariance) + 1e-15
            self._precision = np.linalg.inv(covariance + np.diag(ridge))
            self.sample = self._fill(gappy.copy())

    def _fill(self, spectra: Array) -> Array:
        """Put in each gap its expected value, given the pixel's other bands."""
        missing = np.isnan(spectra)
        if not missing.any():
            return spectra
        spectra[missing] = 0
        gaps = missing.sum(axis=1)
        for count in np.unique(gaps[(gaps > 0) & (gaps < spectra.shape[1])]):
            alike = np.flatnonzero(gaps == count)
            for pixels in np.array_split(alike, -(-len(alike) * count**2 // _BLOCK_VALUES)):
                bands = np.nonzero(missing[pixels])[1].reshape(-1, count)
                pull = np.take_along_axis(spectra[pixels] @ self._precision, bands, axis=1)
                among = self._precision[bands[:, :, None], bands[:, None, :]]
                spectra[pixels[:, None], bands] = np.linalg.solve(among, -pull[..., None])[..., 0]
        return spectra
