"""Flat grey-level morphology."""

import itertools

import numpy as np
from numpy.typing import ArrayLike

from .._checks.arrays import Array
from .._checks.morphology import check_reconstruct
from ._common import check_workers, overlap


def reconstruct(
    seed: ArrayLike,
    mask: ArrayLike,
    *,
    method: str = "dilation",
    footprint: ArrayLike | None = None,
    steps: int | None = None,
    workers: int | None = None,
) -> Array:
    """The reference for `imkern.reconstruct`: geodesic steps until nothing changes."""
    check_workers(workers)
    start, limit, neighbours, steps = check_reconstruct(seed, mask, method, footprint, steps)
    spread, hold = (np.maximum, np.minimum) if method == "dilation" else (np.minimum, np.maximum)
    _refuse_nan(start, "seed")
    _refuse_nan(limit, "mask")
    if (hold(start, limit) != start).any():
        raise ValueError(
            "seed lies beyond mask: it must be <= mask for dilation and >= mask for erosion; "
            "clip it with np.minimum or np.maximum"
        )

    moves = [overlap(start.shape, offset) for offset in _offsets(neighbours)]
    current = start.copy()
    for _ in itertools.count() if steps is None else range(steps):
        following = current.copy()
        for here, there in moves:
            spread(following[there], current[here], out=following[there])
        hold(following, limit, out=following)
        if np.array_equal(following, current):
            break
        current = following
    return current


def _offsets(footprint: Array) -> Array:
    return np.argwhere(footprint) - np.array(footprint.shape) // 2


def _refuse_nan(image: Array, name: str) -> None:
    if np.isnan(image).any():
        raise ValueError(f"{name} holds NaN; replace it")
