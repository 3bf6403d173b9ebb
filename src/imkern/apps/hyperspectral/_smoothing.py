"""Smoothing that stops at a scene's edges: Gastal and Oliveira's recursive domain transform."""

import math

import numpy as np

from ..._core.arrays import Array

_ROUNDS = 3


class Smoother:
    """Measures the steps between neighbours in a guide, (rows, columns, channels), once."""

    def __init__(self, guide: Array, valid: Array) -> None:
        steps = [np.linalg.norm(np.diff(guide, axis=axis), axis=2) for axis in (0, 1)]
        inside = np.concatenate([steps[0][valid[1:]], steps[1][valid[:, 1:]]])
        usual = max(np.median(inside), inside.mean() / 10) if inside.any() else 1
        self._steps = steps[0] / usual, np.ascontiguousarray(steps[1].T) / usual

    def __call__(self, images: Array, reach: float, firmness: float) -> Array:
        """Smooth over `reach` pixels. A step of s times the usual counts as `firmness` s² more."""
        result = images.astype(np.float32)
        for turn in range(_ROUNDS):
            sigma = reach * math.sqrt(3 / (4**_ROUNDS - 1)) * 2 ** (_ROUNDS - 1 - turn)
            for steps in self._steps:
                pulls = np.exp(-math.sqrt(2) / sigma * (1 + firmness * steps**2))[..., None]
                for row in range(1, len(result)):
                    result[row] += pulls[row - 1] * (result[row - 1] - result[row])
                for row in reversed(range(len(result) - 1)):
                    result[row] += pulls[row] * (result[row + 1] - result[row])
                result = np.ascontiguousarray(result.swapaxes(0, 1))
        return result
