"""A survey of a cube: its useful bands, its pixels with data, and a sample of their spectra."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from ..._core.arrays import Array
from ._bands import Bands
from ._cube import Cube
from ._windows import strips, whole

_SAMPLE = 20_000
_KERNEL_VALUES = 2**23  # bounds what a function of `project` may make of one strip
_WIDEST_FUNCTION = 1024  # values a pixel; kernel PCA makes 800


class Scene:
    """It fetches the whole cube.

    Attributes
    ----------
    bands : Bands
        Those that vary, and have data in at least half as many pixels as the fullest.
    valid : (rows, columns) bool ndarray
        The pixels with data in any of those bands.
    places : int ndarray
        The flat indices of a random sample of the pixels, whose spectra are `sample`.
    """

    def __init__(self, cube: Cube, rng: np.random.Generator) -> None:
        self.cube, self.shape = cube.fetched(whole(cube.shape)), cube.shape
        numbers = self._useful_bands()

        self.valid, filler = np.empty(self.shape, bool), np.empty(self.shape, bool)
        for strip in self.cube.strips():
            raw = self.cube.read(strip)[..., numbers]
            self.valid[strip] = ~np.isnan(raw).all(axis=2)
            filler[strip] = is_filler(raw)
        typical = self.valid & ~filler
        places = np.flatnonzero(typical if typical.any() else self.valid)
        self.places = rng.permutation(places)[:_SAMPLE]
        self.bands, self.sample = Bands.fit(numbers, self._raw_at(self.places)[:, numbers])

    def steps(self) -> Array:
        """Return how the sample's spectra differ from those above them and to their left."""
        rows, columns = np.unravel_index(self.places, self.shape)
        steps = []
        for beside in ((rows - 1, columns), (rows, columns - 1)):
            both = (np.min(beside, axis=0) >= 0) & self.valid[beside]
            places = np.ravel_multi_index(beside, self.shape, mode="wrap")[both]
            steps.append(self.sample[both] - self.bands.spectra(self._raw_at(places))[0])
        return np.concatenate(steps)

    def project(self, function: Callable[[Array], Array]) -> Array:
        """Map spectra to features, as float32 images. A pixel without data has its neighbour's."""
        parts = []
        for strip in self.cube.strips():
            spectra, _ = self.bands.spectra(self.cube.read(strip))
            for block in strips(len(spectra), _WIDEST_FUNCTION, _KERNEL_VALUES):
                parts.append(function(spectra[block]).astype(np.float32))
        images = np.concatenate(parts).reshape(*self.shape, -1)
        if self.valid.all():
            return images
        nearest = ndimage.distance_transform_edt(~self.valid, None, False, True)
        return images[tuple(nearest)]

    def _raw_at(self, places: Array) -> Array:
        rows, columns = np.unravel_index(places, self.shape)
        raw = np.empty((len(places), self.cube.band_count))
        for strip in self.cube.strips():
            here = (strip[0].start <= rows) & (rows < strip[0].stop)
            if here.any():
                raw[here] = self.cube.read(strip)[rows[here] - strip[0].start, columns[here]]
        return raw

    def _useful_bands(self) -> Array:
        counts, low, high = np.zeros((3, self.cube.band_count)) + np.c_[[0, np.inf, -np.inf]]
        for strip in self.cube.strips():
            raw = self.cube.read(strip).reshape(-1, len(counts))
            counts += len(raw) - np.isnan(raw).sum(axis=0)
            low, high = np.fmin(low, np.fmin.reduce(raw)), np.fmax(high, np.fmax.reduce(raw))
        if not (varying := low < high).any():
            raise ValueError("cube has no band that varies; is every pixel without data?")
        return np.flatnonzero(varying & (counts >= counts[varying].max() / 2))


def is_filler(raw: Array) -> Array:
    """One value in every one of several bands most likely stands for no data, undeclared."""
    return (raw == raw[..., :1]).all(axis=-1) & (raw.shape[-1] > 3)
