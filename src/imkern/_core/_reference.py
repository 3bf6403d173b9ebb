"""What several references need."""

from collections.abc import Iterable

import numpy as np

from .arrays import Array, integer

Region = tuple[slice, ...]


def check_workers(workers: int | None) -> None:
    if workers is not None:
        integer(workers, "workers", least=1)


def extrema(values: Array, mask: Array | None) -> Array:
    used = values if mask is None else values[mask]
    return np.array([used.min(), used.max()] if used.size else [], values.dtype)


def overlap(shape: tuple[int, ...], offset: Iterable[int]) -> tuple[Region, Region]:
    """Return the pixels p for which p + offset is in the image too, and those p + offset."""
    here, there = [], []
    for side, step in zip(shape, offset, strict=True):
        length = max(0, side - abs(step))
        here.append(slice(max(0, -step), max(0, -step) + length))
        there.append(slice(max(0, step), max(0, step) + length))
    return tuple(here), tuple(there)
