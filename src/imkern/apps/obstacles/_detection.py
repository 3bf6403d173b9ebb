"""The public calls, and their arguments."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, as_mask, choice, real
from ...clustering._args import Seed, generator
from .._pictures import Picture, check_picture
from .._progress import Progress
from . import _blobs as blobs, _paper as paper
from ._results import Detection

Size = float | tuple[float, float]


def detect(
    image: ArrayLike,
    *,
    object_size: Size,
    mask: ArrayLike | None = None,
    method: str = "blobs",
    **options: Any,
) -> Detection:
    """Find the compact things that differ from the field round them.

    Parameters
    ----------
    image : array_like
        Grey or RGB, from above. Transparent, masked and NaN pixels are outside the field.
    object_size : float or (float, float)
        The objects' rough diameter in pixels, at least 4; or in rows and in columns.
    mask : array_like of bool, optional
        True within the field.
    method : {"blobs", "paper"}
    **options
        For the paper's method: `window`, and `trace_paper`'s `threshold`, `rng` and `progress`.

    Examples
    --------
    >>> field = np.random.default_rng(0).normal(120 + 30 * np.sin(np.r_[:400] / 5), 9, (300, 400))
    >>> len(detect(field, object_size=25).boxes)
    0
    >>> field[88:113, 238:263] -= 60 * ik.disk(12)
    >>> detect(field, object_size=25).centers.round(-1)
    array([[100., 250.]])
    """
    if choice(method, "method", ("blobs", "paper")) == "paper":
        windows = [options.pop("window", 10)]
        return trace_paper(image, object_size=object_size, mask=mask, windows=windows, **options)[0]
    if options := {name: value for name, value in options.items() if name != "rng"}:
        raise TypeError(f"the method 'blobs' takes no {', '.join(options)}")
    return blobs.find(*_check(image, object_size, mask))


def trace_paper(
    image: ArrayLike,
    *,
    object_size: Size,
    mask: ArrayLike | None = None,
    windows: Iterable[int] = (6, 8, 10, 12, 14),
    threshold: float = 30,
    rng: Seed = None,
    progress: Progress = None,
) -> list[Detection]:
    """Run the paper's chain for each window. The results' `steps` are the rows of its table.

    Parameters
    ----------
    image, object_size, mask
        As for `detect`. Clusters within a quarter of the size are merged.
    windows : iterable of int
        As for `choose_k`.
    threshold : float
        The least magnitude of the Laplacian at an edge point, in 255ths.
    rng : int or numpy.random.Generator, optional
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    """
    picture, size, field = _check(image, object_size, mask)
    least = real(threshold, "threshold", least=0)
    return paper.follow(
        picture.grey(), field, size.mean() / 4, least, windows, generator(rng), progress
    )


def _check(
    image: ArrayLike, size: Any, mask: ArrayLike | None
) -> tuple[Picture, Array, Array | None]:
    picture = check_picture(image, "image")
    shape = picture.values.shape[:2]
    pair = size if np.shape(size) == (2,) else (size, size)
    sides = np.array([real(side, "object_size", least=4) for side in pair], float)
    if (3 * sides > shape).any():
        raise ValueError(
            f"object_size must be at most a third of the image's sides {shape}, to leave ground to "
            f"compare with, not {size}; it is a diameter in pixels"
        )
    field = as_mask(mask, shape, picture.present)
    if field is not None and np.count_nonzero(field) < 4 * sides.prod():
        raise ValueError("mask, or the image's transparency, leaves too little field to search")
    return picture, sides, field
