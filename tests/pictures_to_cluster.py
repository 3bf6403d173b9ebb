"""Random pictures with channels and gaps, in every form that `kmeans` and `assign` take."""

from typing import NamedTuple

import numpy as np


class Scene(NamedTuple):
    points: np.ndarray
    options: dict  # mask and channel_axis
    used: np.ndarray  # in the picture's shape, and True somewhere
    rows: np.ndarray  # the points that are in use, as a table


def random_scene(rng, most_pixels, features, dtype):
    rank = rng.integers(1, 4)
    shape = tuple(rng.integers(1, round(most_pixels ** (1 / rank)) + 1, rank))
    values = (rng.random((*shape, features)) * 99 * (rng.random((*shape, 1)) < 0.9)).astype(dtype)
    used = rng.random(shape) < rng.choice([0.02, 0.5, 0.99, 1])
    used.flat[slice(*np.sort(rng.integers(0, used.size, 2) * rng.integers(2)))] = False
    used.flat[rng.integers(used.size)] = True
    rows = values[used]
    if values.dtype.kind == "f":
        values[~used] = rng.choice([np.nan, np.inf, -9999], values[~used].shape)

    # Each missing pixel is flagged in one of its channels, by the mask or by a masked array.
    flagged = ~used[..., None] & (np.arange(features) == rng.integers(0, features, (*shape, 1)))
    by_array = (rng.random(shape) < rng.choice([0, 0.5, 1]))[..., None]
    axis = int(rng.integers(rank + 1))
    points, mask = _laid_out(rng, values, axis), None
    if by_array.any():
        points = np.ma.array(points, mask=_laid_out(rng, flagged & by_array, axis))
    if not by_array.all():
        mask = _laid_out(rng, ~flagged | by_array, axis)
        mask = mask.all(axis=axis) if rng.integers(2) else mask
    return Scene(points, {"mask": mask, "channel_axis": axis}, used, rows)


def _laid_out(rng, array, axis):
    """Move the channels to an axis, and choose how the array lies in memory."""
    array = np.moveaxis(array, -1, axis)
    inner = (slice(1, -1),) * array.ndim
    layouts = [
        lambda: array,
        lambda: np.ascontiguousarray(array),
        lambda: np.asfortranarray(array),
        lambda: np.pad(np.ascontiguousarray(array), 1)[inner],
        lambda: np.flip(np.flip(array).copy()),
    ]
    return layouts[rng.integers(len(layouts))]()
