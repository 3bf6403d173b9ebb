"""What blur leaves in the cepstrum, the spectrum and the edges.

A blur's spectrum has zeros at even spacing, so its cepstrum has a dip: a point at the length and
angle of a motion, or a ring at the diameter of a defocus. Saved models depend on these features.
"""

import numpy as np
from scipy import fft

from ..._core.arrays import Array
from . import _directions as directions, _edges as edges
from ._sizes import RING_FEATURES, find_rings
from ._spectra import ANGLES, RADIAL, RINGS, directed_cepstrum, log_amplitude, polar, power_spectra
from ._tiles import busiest_tiles, busiest_window, halved

WINDOW = 640
_STEEPNESS_FEATURES = 21
CEPSTRAL = 196  # the first of the features
FIRST_EDITION_FEATURES = 365
FEATURES = (
    FIRST_EDITION_FEATURES
    + directions.FEATURES
    + _STEEPNESS_FEATURES
    + edges.FEATURES
    + RING_FEATURES
)
_LAGS = np.arange(1.0, 29)
_FREQUENCIES = np.arange(2.0, 63, 3)
_CLOSE_UP = 4  # the busiest tiles, in case the code alone is blurred
_EDGE_TILES = 12  # the busiest tiles, whose edges' steepness is measured


class Evidence:
    """The busiest part of one picture. `spectrum` is the log of its tiles' mean spectrum."""

    def __init__(self, grey: Array) -> None:
        self._window = busiest_window(grey, WINDOW)
        self._tiles = busiest_tiles(self._window, 40)
        self._power = power_spectra(self._tiles)
        self.spectrum = log_amplitude(self._power.mean(axis=0))

    def features(self) -> Array:
        """Return numbers that don't depend on the picture's orientation."""
        parts = [
            self.first_edition_features(),
            directions.direction_features(self._power),
            # Halving the tiles halves their noise, which would otherwise pass for steep edges.
            _steepness(_rises(halved(self._tiles[:_EDGE_TILES]))),
            edges.edge_features(self._window),
            find_rings(self.spectrum).features,
        ]
        return np.concatenate(parts, dtype=np.float32)

    def first_edition_features(self) -> Array:
        """Return the first of `features`, which are all that the first edition's models know."""
        parts = []
        for band in (None, 0.14, 0.07):
            cepstrum = directed_cepstrum(self.spectrum, band) if band else fft.irfft2(self.spectrum)
            around = polar(cepstrum, _LAGS, ANGLES)
            median = np.median(around, axis=1)
            parts += [around.min(axis=1) - median, around.max(axis=1) - median]
            parts += [] if band else [median]
        for spectrum in (self.spectrum, log_amplitude(self._power[:_CLOSE_UP].mean(axis=0))):
            around = np.sort(polar(spectrum, _FREQUENCIES, ANGLES - np.pi / 2), axis=1)
            parts.append(around[:, [9, 45, 87]].ravel() - around[1:3, 45].mean())
        contrast = self.spectrum[RINGS == 5].mean() - np.median(self.spectrum[RADIAL > 0.5])
        rises = _rises(self._tiles[:_EDGE_TILES])
        parts += [_steepness(rises), _steepness(rises[:_CLOSE_UP]), [contrast]]
        return np.concatenate(parts, dtype=np.float32)


def _rises(tiles: Array) -> Array:
    """The mean fourth power of steps of 1, 2, 4 and 12 pixels, by tile, direction and step."""
    rows, columns = tiles.shape[1] - 12, tiles.shape[2] - 12
    middle, rises = tiles[:, 0:rows:3, 12:columns].copy(), np.empty((len(tiles), 4, 4))
    for direction, (down, across) in enumerate([(0, 1), (1, 1), (1, 0), (1, -1)]):
        for number, step in enumerate([1, 2, 4, 12]):
            y, x = step * down, step * across
            squares = np.square(tiles[:, y : rows + y : 3, 12 + x : columns + x] - middle)
            rises[:, direction, number] = np.einsum("tyx,tyx->t", squares, squares)
    return rises / middle[0].size + 0.01


def _steepness(rises: Array) -> Array:
    """How much of the strongest edges' rise comes within 1, 2 and 4 pixels."""
    shares, weights = np.log(rises[..., :3] / rises[..., 3:]) / 4, np.sqrt(rises[..., 3:])
    by_direction, by_tile = ((shares * weights).sum(a) / weights.sum(a) for a in (0, 1))
    spread = [by_tile.min(axis=0), np.median(by_tile, axis=0), by_tile.max(axis=0)]
    return np.concatenate([np.sort(by_direction, axis=0), spread], None)
