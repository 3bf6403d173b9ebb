"""The public calls, and their arguments."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, as_mask, choice, real
from ..._core.runtime import worker_count
from ...clustering._args import Seed, generator
from .._pictures import Picture, check_picture
from .._progress import Progress
from . import _blobs as blobs, _paper as paper
from ._results import Detection

Size = float | tuple[float, float]

_GREATEST_VALUE = 1e32  # sums of more could overflow float32


def detect(
    image: ArrayLike,
    *,
    object_size: Size,
    mask: ArrayLike | None = None,
    method: str = "blobs",
    window: int | None = None,
    threshold: float | None = None,
    rng: Seed = None,
    progress: Progress = None,
    workers: int | None = None,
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
    window : int, optional
        Only for the paper's method: as for `choose_k`, and by default 10.
    threshold : float, optional
        Only for the paper's method: as for `trace_paper`, and by default 30.
    rng : int or numpy.random.Generator, optional
        The paper's method draws random numbers, and the default doesn't.
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    workers : int, optional
        The most threads to use. The result doesn't depend on it.

    Returns
    -------
    Detection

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
        (found,) = trace_paper(
            image,
            object_size=object_size,
            mask=mask,
            windows=[10 if window is None else window],
            threshold=30 if threshold is None else threshold,
            rng=rng,
            progress=progress,
            workers=workers,
        )
        return found
    for name, value in (("window", window), ("threshold", threshold)):
        if value is not None:
            raise TypeError(f"the method 'blobs' takes no {name}, which is for method='paper'")
    generator(rng)  # a bad seed is refused whichever the method
    picture, size, field = _check(image, object_size, mask)
    return blobs.find(picture.values, size, field, progress, worker_count(workers))


def trace_paper(
    image: ArrayLike,
    *,
    object_size: Size,
    mask: ArrayLike | None = None,
    windows: Iterable[int] = (6, 8, 10, 12, 14),
    threshold: float = 30,
    rng: Seed = None,
    progress: Progress = None,
    workers: int | None = None,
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
    workers : int, optional
        The most threads to use. The result doesn't depend on it.
    """
    picture, size, field = _check(image, object_size, mask)
    least = real(threshold, "threshold", least=0)
    gap, threads = size.mean() / 4, worker_count(workers)
    return paper.follow(
        picture.grey(), field, gap, least, windows, generator(rng), progress, threads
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
    if picture.values.dtype.kind == "f":
        _refuse_huge(picture.values, field)
    return picture, sides, field


def _refuse_huge(values: Array, field: Array | None) -> None:
    within = True if field is None else field[..., None]
    low, high = values.min(where=within, initial=0), values.max(where=within, initial=0)
    if (most := max(-float(low), float(high))) > _GREATEST_VALUE:
        raise ValueError(
            f"image has a value of magnitude {most:.2g}; if it stands for missing data, mask it or "
            "make it NaN, and otherwise scale the image down"
        )
