"""Designing a pattern for some backgrounds."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, as_array, check_fits, integer
from ..._core.runtime import worker_count
from ...clustering._args import Seed, generator
from .._pictures import each_picture
from .._progress import Progress, tracked
from . import _palettes as palettes, _shapes as shapes, _structure as structure
from ._painting import paint
from ._patches import Stock
from ._scoring import check_method
from ._surfaces import Surface


@dataclass(frozen=True, eq=False)
class Pattern:
    """A tile of camouflage.

    Attributes
    ----------
    image : (rows, columns, 3) uint8 ndarray
        It is ``palette[labels]``, and repeats without a seam.
    palette : (colours, 3) uint8 ndarray
        The commonest first. There are fewer than were asked for if the backgrounds have fewer.
    shares : (colours,) ndarray
        How much of the tile each covers.
    labels : (rows, columns) uint8 ndarray
    """

    image: Array
    palette: Array
    shares: Array
    labels: Array


def design(
    backgrounds: Iterable[ArrayLike],
    *,
    size: tuple[int, int] = (512, 512),
    colors: int = 8,
    masks: Sequence[ArrayLike | None] | None = None,
    weights: ArrayLike | None = None,
    method: str = "robust",
    scale: float | None = None,
    forgive_exposure: bool = False,
    rng: Seed = None,
    progress: Progress = None,
    workers: int | None = None,
) -> Pattern:
    """Design a pattern for the terrain, or terrains, in some photographs.

    Parameters
    ----------
    backgrounds : iterable of array_like
    size : (rows, columns)
        Each at least 16.
    colors : int
        From 1 to 32.
    masks : sequence, optional
        For each background None, or True where it counts: leave out the sky.
    weights : array_like, optional
        How much each background counts; by default equally.
    method, scale
        As for `score`.
    forgive_exposure : bool
        Aim at the score that forgives exposure. Ask for it if the photographs differ in lightness
        because of the camera, and not because of the ground.
    rng : int or numpy.random.Generator, optional
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    workers : int, optional
        The most threads to use. The result does not depend on it.

    Examples
    --------
    >>> moss = np.random.default_rng(0).normal([70, 95, 50], 9, (60, 60, 3)).astype(np.uint8)
    >>> pattern = design([moss], size=(90, 120), colors=3, rng=0)
    >>> pattern.image.shape, pattern.palette.shape
    ((90, 120, 3), (3, 3))
    """
    images = list(each_picture(backgrounds, "backgrounds"))
    masks = [None] * len(images) if masks is None else masks
    if not images or len(masks) != len(images):
        raise ValueError("backgrounds must hold at least one picture, and masks as many as it does")
    surfaces = [
        Surface.checked(image, mask, scale, f"backgrounds[{number}]")
        for number, (image, mask) in enumerate(zip(images, masks, strict=True))
    ]
    return design_for(
        surfaces,
        size=size,
        colors=colors,
        weights=weights,
        method=method,
        forgive_exposure=forgive_exposure,
        rng=rng,
        progress=progress,
        workers=workers,
    )


def design_for(
    surfaces: list[Surface],
    *,
    size: Any,
    colors: int,
    weights: ArrayLike | None,
    method: str,
    forgive_exposure: bool,
    rng: Seed,
    progress: Progress,
    workers: int | None,
) -> Pattern:
    """`design`, for backgrounds that have been checked."""
    check_method(method, forgive_exposure)
    size, count = _check_size(size), integer(colors, "colors", 1, 32)
    parts = _check_weights(weights, len(surfaces))
    rng, workers = generator(rng), worker_count(workers)

    def choose_colours(_: None) -> palettes.Palette:
        if method == "paper":
            return palettes.dominant_bins(surfaces, parts, count)
        return palettes.fitted(surfaces, parts, count, forgive_exposure, rng, workers)

    segmentations = tracked(lambda s: shapes.segment(s, workers), surfaces, "Segmenting", progress)
    ((palette, shares),) = tracked(choose_colours, [None], "Colours", progress)

    stock = Stock.of(segmentations, parts, rng, workers)
    if method == "paper":
        areas = stock.own_areas(size, rng)
    else:
        sizes = [structure.granulometry(s.lab[..., 0], s.resampled[1], workers) for s in surfaces]
        areas = stock.matched_areas(parts @ np.array(sizes), (palette, shares), size, rng, workers)

    def patches() -> Iterator[tuple[Array, float]]:
        for done, patch in enumerate(stock.draw(areas, rng), 1):
            yield patch
            if progress and (done % 256 == 0 or done == len(areas)):
                progress("Painting", done, len(areas))

    labels = paint(size, shares, patches(), rng)
    counts = np.bincount(labels.ravel())
    order = np.argsort(-counts, kind="stable")
    kept, ranks = order[: np.count_nonzero(counts)], np.argsort(order).astype(np.uint8)
    return Pattern(palette[labels], palette[kept], counts[kept] / labels.size, ranks[labels])


def _check_size(size: Any) -> tuple[int, int]:
    if np.shape(size) != (2,):
        raise ValueError(f"size must be (rows, columns), not {size!r}")
    rows, columns = (integer(side, "each side of size", least=16) for side in size)
    check_fits((16, rows, columns), np.uint8, "use a smaller size; the tile repeats")
    return rows, columns


def _check_weights(weights: ArrayLike | None, count: int) -> Array:
    parts = np.ones(count) if weights is None else as_array(weights, "weights").astype(float)
    if parts.shape != (count,) or not (np.isfinite(parts) & (parts > 0)).all():
        raise ValueError(f"weights must be {count} positive numbers, one for each background")
    return parts / parts.sum()
