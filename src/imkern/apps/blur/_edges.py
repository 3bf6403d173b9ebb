"""The sharpest edges in each direction. Saved models depend on these features.

A spectrum is an average, so a few bold lines can make a sharp picture look shaken. But a motion
spares no edge that lies across it: one crisp speck, anywhere, shows that there was none.
"""

import numpy as np

from ..._core.arrays import Array
from ._tiles import halved

FEATURES = 72
_ANGLES = np.arange(12) * np.pi / 12
_TURNS = np.array([0, 1, 3, 6])  # steps of _ANGLES, from the weakest direction to square to it
_COS, _SIN = np.cos(_ANGLES), np.sin(_ANGLES)
# These turn derivatives across and down into derivatives in each direction.
_STEER_SLOPE = np.stack([_COS, _SIN], axis=1).astype(np.float32)
_STEER_BEND = np.stack([_COS**2, 2 * _COS * _SIN, _SIN**2], axis=1).astype(np.float32)
_PATCHES = 8  # along each side
_RANKS = [-1, -6, -24]  # the strongest patch, one of the strongest, and a middling one
_FLOOR = 0.2  # grey levels, about the error of rounding to 8 bits


def edge_features(window: Array) -> Array:
    """Return the peaks of the slope and the bend, at three scales, relative to the greatest."""
    half = halved(window)
    # The finest scale has most of the pixels, and every other row and column of it is enough.
    scales = [_peaks(window.astype(np.float32), 2), _peaks(half, 1), _peaks(halved(half), 1)]
    peaks = np.log(np.array(scales) + _FLOOR)  # scale, derivative, direction, rank
    weakest = int(peaks.sum(axis=(0, 1, 3)).argmin())
    either_way = [peaks.take(weakest + way * _TURNS, axis=2, mode="wrap") for way in (1, -1)]
    return (np.mean(either_way, axis=0) - peaks[-1, 0].max()).ravel()


def _peaks(greys: Array, step: int) -> Array:
    """Return each derivative's peak in each direction, for the patches of each of _RANKS."""
    rows, columns = ((side - 2) // step // _PATCHES * _PATCHES for side in greys.shape)

    def moved(down: int, across: int) -> Array:
        return greys[1 + down :: step, 1 + across :: step][:rows, :columns]

    left, right, above, below = moved(0, -1), moved(0, 1), moved(-1, 0), moved(1, 0)
    twice = 2 * moved(0, 0)
    twist = (moved(1, 1) + moved(-1, -1) - moved(1, -1) - moved(-1, 1)) / 4
    slopes = [right - left, below - above]
    bends = [left + right - twice, twist, above + below - twice]

    peaks = []
    for steer, parts in ((_STEER_SLOPE, slopes), (_STEER_BEND, bends)):
        steered = steer @ np.reshape(parts, (len(parts), -1))
        strips = np.abs(steered, out=steered).reshape(len(steer), _PATCHES, -1, columns).max(axis=2)
        patches = strips.reshape(len(steer), _PATCHES**2, -1).max(axis=2)
        peaks.append(np.sort(patches, axis=1)[:, _RANKS])
    return np.array(peaks)
