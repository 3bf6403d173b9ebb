"""What blur leaves in the cepstrum, the spectrum and the edges.

A blur's spectrum has zeros at even spacing, so its cepstrum has a dip: a point at the length and
angle of a motion, or a ring at the diameter of a defocus. Saved models depend on these features.
"""

from functools import cache

import numpy as np
from scipy import fft, ndimage, special

from ..._core.arrays import Array
from ._tiles import TILE, busiest_tiles, busiest_window

WINDOW = 640
FEATURES = 365
CEPSTRAL = 196  # the first of them
_ANGLES = np.arange(90) * np.pi / 90
_LAGS = np.arange(1.0, 29)
_FREQUENCIES = np.arange(2.0, 63, 3)
_CLOSE_UP = 4  # the busiest tiles, in case the code alone is blurred
_RADIAL = np.hypot(fft.fftfreq(TILE)[:, None], fft.rfftfreq(TILE)).astype(np.float32)
_RINGS = np.rint(_RADIAL * TILE).astype(int)


class Evidence:
    """One picture's log spectrum, averaged over its busiest tiles."""

    def __init__(self, grey: Array) -> None:
        self._tiles = tiles = busiest_tiles(busiest_window(grey, WINDOW), 40)
        window = np.outer(*(np.hanning(side + 2)[1:-1] for side in tiles.shape[1:]))
        spectra = fft.rfft2(tiles * window.astype(np.float32), (TILE, TILE))
        power = spectra.real**2 + spectra.imag**2
        # The floor is a little below the power of the rounding to 8 bits.
        self._whole, self._close = (
            np.log(p.mean(axis=0) + 100) / 2 for p in (power, power[:_CLOSE_UP])
        )

    def features(self) -> Array:
        """Return numbers that don't depend on the picture's orientation."""
        parts = []
        for band in (None, 0.14, 0.07):
            around = _polar(
                self._directed(band) if band else fft.irfft2(self._whole), _LAGS, _ANGLES
            )
            median = np.median(around, axis=1)
            parts += [around.min(axis=1) - median, around.max(axis=1) - median]
            parts += [] if band else [median]
        for spectrum in (self._whole, self._close):
            around = np.sort(_polar(spectrum, _FREQUENCIES, _ANGLES - np.pi / 2), axis=1)
            parts.append(around[:, [9, 45, 87]].ravel() - around[1:3, 45].mean())
        contrast = self._whole[_RINGS == 5].mean() - np.median(self._whole[_RADIAL > 0.5])
        parts += [_steepness(self._tiles[:12]), _steepness(self._tiles[:_CLOSE_UP]), [contrast]]
        return np.concatenate(parts, dtype=np.float32)

    def motion(self, defocused: bool) -> tuple[float, float]:
        """Return the length and angle at the deepest dip."""
        # Near the middle the cepstrum is the scene's own; a defocus leaves only low frequencies.
        band, middle = (0.16, 8) if defocused else (0.3, 6)
        lags, angles = np.arange(3.5, 48, 0.25), np.arange(360) * np.pi / 360
        dips = _polar(self._directed(band), lags, angles, order=3)
        dips *= 1 - np.exp(-((lags[:, None] / middle) ** 4))
        lag, angle = np.unravel_index(dips.argmin(), dips.shape)
        return float(lags[lag]), float(angles[angle])

    def radius(self) -> float:
        """Return the radius of the disk whose ripples best match the spectrum's."""
        radii, ripples = _disk_ripples()
        fine = np.arange(1, TILE // 2, 0.5)
        profile = _polar(self._whole, fine, _ANGLES - np.pi / 2).mean(axis=1)
        return float(radii[np.argmax(ripples @ profile)])

    def _directed(self, band: float) -> Array:
        """The cepstrum less its rings, from frequencies up to about `band`."""
        rings = np.bincount(_RINGS.ravel(), self._whole.ravel()) / np.bincount(_RINGS.ravel())
        return fft.irfft2((self._whole - rings[_RINGS]) * np.exp(-((_RADIAL / band) ** 2) / 2))


def _polar(image: Array, radii: Array, angles: Array, order: int = 1) -> Array:
    places = [np.outer(radii, np.sin(angles)), np.outer(radii, np.cos(angles))]
    return ndimage.map_coordinates(image, places, order=order, mode="grid-wrap")


def _steepness(tiles: Array) -> Array:
    """How much of the strongest edges' rise comes within 1, 2 and 4 pixels."""
    rows, columns = tiles.shape[1] - 12, tiles.shape[2] - 12
    middle, rises = tiles[:, 0:rows:3, 12:columns], np.empty((len(tiles), 4, 4))
    for direction, (down, across) in enumerate([(0, 1), (1, 1), (1, 0), (1, -1)]):
        for number, step in enumerate([1, 2, 4, 12]):
            y, x = step * down, step * across
            squares = np.square(tiles[:, y : rows + y : 3, 12 + x : columns + x] - middle)
            rises[:, direction, number] = np.mean(squares * squares, axis=(1, 2)) + 0.01
    shares, weights = np.log(rises[..., :3] / rises[..., 3:]) / 4, np.sqrt(rises[..., 3:])
    by_direction, by_tile = ((shares * weights).sum(a) / weights.sum(a) for a in (0, 1))
    return np.concatenate(
        [np.sort(by_direction, axis=0), np.quantile(by_tile, [0, 0.5, 1], 0)], None
    )


@cache
def _disk_ripples() -> tuple[Array, Array]:
    """Return radii, and for each a filter that finds its ripples in a radial log spectrum."""
    radii, fine = np.arange(1.2, 20, 0.05), np.arange(1, TILE // 2, 0.5)
    phases = 2 * np.pi * np.outer(radii, fine) / TILE
    # The tiles' window smears each zero, and the noise takes over where the disk lets little by.
    power = ndimage.gaussian_filter1d((2 * special.j1(phases) / phases) ** 2, 1.5, axis=1)
    spectra = np.log(power / fine**2 + 2e-7)
    filters = []
    for radius, spectrum in zip(radii, spectra, strict=True):
        period = TILE / radius
        ripple = spectrum - ndimage.gaussian_filter1d(spectrum, period / 3, mode="nearest")
        ripple *= np.minimum(fine * 2 / period, 1) ** 4
        ripple -= ndimage.gaussian_filter1d(ripple, period / 3, mode="reflect")
        filters.append(ripple / np.linalg.norm(ripple))
    return radii, np.array(filters)
