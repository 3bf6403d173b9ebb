"""How detail is shared among directions, tile by tile. Saved models depend on these features.

A shaken picture leaves no clean dip in the cepstrum. But every tile of it lacks fine detail in one
and the same direction, whereas a scene's own lines run differently from tile to tile, and show as
much in its coarse detail as in its fine.
"""

from functools import cache

import numpy as np

from ..._core.arrays import Array
from ._spectra import ACROSS, DOWN, log_amplitude
from ._tiles import TILE

FEATURES = 98
_BANDS = np.geomspace(3, 52, 7) / TILE  # their middles, in cycles a pixel
_ANGLES = np.arange(12) * np.pi / 12
_TURNS = np.array([0, 2, 4, 5, 6])  # steps of _ANGLES, from the weakest direction to square to it


def direction_features(power: Array) -> Array:
    """Summarize tiles' half power spectra, in numbers that don't depend on their orientation."""
    pooled = power.reshape(len(power), -1) @ _sectors()
    levels = log_amplitude(pooled).reshape(len(power), len(_BANDS), len(_ANGLES))
    typical, strongest = levels.mean(axis=0), levels.max(axis=0)
    weakest = int(typical[2:].sum(axis=0).argmin())

    parts = []
    for table in (typical, strongest):
        either_way = [table.take(weakest + way * _TURNS, axis=1, mode="wrap") for way in (1, -1)]
        parts.append(np.mean(either_way, axis=0) - typical[1].mean())

    # A band's lean is a complex number: how far it favours one direction, and twice that angle.
    lean = levels @ np.exp(2j * _ANGLES) / len(_ANGLES)
    lean_beyond_scene = lean - lean[:, :2].mean(axis=1, keepdims=True)
    for leans in (lean, lean_beyond_scene):
        shared = leans.mean(axis=0)
        parts += [np.abs(shared), np.abs(leans - shared).mean(axis=0)]
    return np.concatenate(parts, axis=None)


@cache
def _sectors() -> Array:
    """Weights that average a half spectrum over each band and direction, in soft sectors."""
    radial, angle = np.hypot(DOWN, ACROSS).ravel(), np.arctan2(DOWN, ACROSS).ravel()
    steps_away = np.log(np.maximum(radial, 1e-9)[:, None] / _BANDS) / np.log(_BANDS[1] / _BANDS[0])
    # Coarse detail is far stronger, and would swamp its band if it weren't weighted down.
    in_band = np.maximum(1 - np.abs(steps_away), 0) * radial[:, None] ** 2
    in_direction = np.cos(angle[:, None] - _ANGLES) ** 60
    weights = in_band[:, :, None] * in_direction[:, None, :]
    # The first column holds both of each pair of opposite frequencies, and the others hold one.
    weights[:: TILE // 2 + 1] /= 2
    weights /= weights.sum(axis=0)
    weights[weights < 1e-9] = 0  # products with tiny numbers are slow
    return weights.reshape(len(radial), -1).astype(np.float32)
