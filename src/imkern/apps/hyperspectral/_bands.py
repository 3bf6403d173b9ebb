"""From a cube's values to spectra that can be computed with."""

from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array

_BLOCK_VALUES = 2**20
_ROUNDS_OF_FILLING = 4
_FURTHEST = 1e6  # units; a value beyond is far from every class, and its square must fit float32


class Bands(NamedTuple):
    """The bands that tell pixels apart, and how to centre them, scale them and fill their gaps."""

    numbers: Array  # among the cube's, from 0
    mean: Array
    unit: float
    precision: Array  # the inverse of the scaled bands' covariance

    @classmethod
    def fit(cls, numbers: Array, raw: Array) -> tuple["Bands", Array]:
        """Fit the Gaussian that fills gaps, by turns with filling those of the sample `raw`.

        Returns the sample's spectra too.
        """
        present = ~np.isnan(raw)
        mean = np.where(present, raw, 0).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
        unit = float(np.nanmax(np.abs(raw - mean))) or 1.0
        gappy = (raw - mean) / unit
        spectra = np.nan_to_num(gappy)
        for _ in range(1 if present.all() else _ROUNDS_OF_FILLING):
            covariance = spectra.T @ spectra / len(raw)
            ridge = 1e-6 * np.diag(covariance) + 1e-15
            bands = cls(numbers, mean, unit, np.linalg.inv(covariance + np.diag(ridge)))
            spectra = bands._fill(gappy.copy())[0]
        return bands, spectra

    @property
    def black(self) -> Array:
        """The spectrum of a pixel that is 0 in every band."""
        return -self.mean / self.unit

    def spectra(self, raw: Array) -> tuple[Array, Array]:
        """Return (pixels, bands) float64 for what `Cube.read` gave, and which pixels have data."""
        spectra = raw.reshape(-1, raw.shape[-1]).take(self.numbers, axis=1)
        spectra -= self.mean
        spectra /= self.unit
        return self._fill(spectra.clip(-_FURTHEST, _FURTHEST, out=spectra))

    def _fill(self, spectra: Array) -> tuple[Array, Array]:
        """Put in each gap its expected value, given the pixel's other bands."""
        missing = np.isnan(spectra)
        if not missing.any():
            return spectra, np.ones(len(spectra), bool)
        spectra[missing] = 0
        gaps = missing.sum(axis=1)
        valid = gaps < spectra.shape[1]
        for count in np.unique(gaps[(gaps > 0) & valid]):
            alike = np.flatnonzero(gaps == count)
            for pixels in np.array_split(alike, -(-len(alike) * count**2 // _BLOCK_VALUES)):
                bands = np.nonzero(missing[pixels])[1].reshape(-1, count)
                pull = np.take_along_axis(spectra[pixels] @ self.precision, bands, axis=1)
                among = self.precision[bands[:, :, None], bands[:, None, :]]
                spectra[pixels[:, None], bands] = np.linalg.solve(among, -pull[..., None])[..., 0]
        return spectra, valid
