"""The spectra of tiles, and ways of reading them."""

import numpy as np
from scipy import fft, ndimage

from ..._core.arrays import Array
from ._tiles import TILE

ANGLES = np.arange(90) * np.pi / 90
NOISE_FLOOR = 100  # a little below the power that rounding to 8 bits adds to a tile's spectrum
# Cycles a pixel, at each place in a half spectrum.
DOWN, ACROSS = fft.fftfreq(TILE)[:, None], fft.rfftfreq(TILE)
RADIAL = np.hypot(DOWN, ACROSS).astype(np.float32)
RINGS = np.rint(RADIAL * TILE).astype(int)


def power_spectra(tiles: Array) -> Array:
    """Return each tile's half power spectrum, under a Hann window."""
    window = np.outer(*(np.hanning(side + 2)[1:-1] for side in tiles.shape[1:]))
    spectra = fft.rfft2(tiles * window.astype(np.float32), (TILE, TILE))
    return spectra.real**2 + spectra.imag**2


def log_amplitude(power: Array) -> Array:
    return np.log(power + NOISE_FLOOR) / 2


def directed_cepstrum(spectrum: Array, band: float) -> Array:
    """Return a log spectrum's cepstrum less its rings, from frequencies up to about `band`."""
    rings = np.bincount(RINGS.ravel(), spectrum.ravel()) / np.bincount(RINGS.ravel())
    return fft.irfft2((spectrum - rings[RINGS]) * np.exp(-((RADIAL / band) ** 2) / 2))


def polar(image: Array, radii: Array, angles: Array, order: int = 1) -> Array:
    """Sample a spectrum or a cepstrum about its origin, a row for each radius."""
    places = [np.outer(radii, np.sin(angles)), np.outer(radii, np.cos(angles))]
    return ndimage.map_coordinates(image, places, order=order, mode="grid-wrap")
