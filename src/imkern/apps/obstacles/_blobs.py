"""The default detector, which searches a picture tile by tile for spots and for shaded relief."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ..._core.arrays import Array
from .._progress import Progress, tracked
from . import _relief as relief, _spots as spots
from ._candidates import Candidates, are_near, beyond_chance, distinct
from ._ground import Scales, split
from ._results import Detection
from ._tiles import SIZE, Tile, Window, cut, windows

Result = TypeVar("Result")

_MOST_AT_ONCE = 8  # tiles, so that memory doesn't grow with the number of cores
_SPOT_AMONG_RELIEF = 1.5  # the least score: under a low sun, every bump casts spots
_PLAIN_SPOT = 3  # more than the half of a crater scores, since that isn't round

# Shadows, by their brightness against the ground's.
_DARKEST_LIT = 0.65
_PALEST_SHADOW = 0.55
_SHADOW_REACH = 1.6 * SIZE


def find(
    values: Array, size: Array, mask: Array | None, progress: Progress, workers: int
) -> Detection:
    shape = np.array(values.shape[:2])
    resized_shape = np.rint(shape * SIZE / size).astype(int)
    step = shape / resized_shape

    def each_tile(stage: str, search: Callable[[Tile, Scales, Window], Result]) -> list[Result]:
        def visit(window: Window) -> Result | None:
            tile = cut(values, mask, window, step)
            return None if tile is None else search(tile, split(tile), window)

        at_once = min(workers, _MOST_AT_ONCE)
        results = tracked(visit, windows(resized_shape), stage, progress, at_once)
        return [result for result in results if result is not None]

    def survey(tile: Tile, scales: Scales, window: Window) -> tuple[Candidates, Array]:
        places, vectors = relief.votes(tile, scales)
        return _own(spots.find(tile, scales), window), vectors[window.owns(places)]

    if not (surveys := each_tile("Searching", survey)):
        raise ValueError("mask leaves no part of the field that is wide enough to search")
    area = (shape.prod() if mask is None else np.count_nonzero(mask)) / size.prod()
    found = Candidates.joined([some for some, _ in surveys])
    found = found.only(beyond_chance(found, area))
    found = found.only(~_is_shadow(found))

    way = relief.shading(np.concatenate([votes for _, votes in surveys]), area)
    if way is not None:
        shaded = each_tile(
            "Searching for relief",
            lambda tile, scales, window: _own(relief.find(tile, scales, way), window),
        )
        found = _merged(found, Candidates.joined(shaded))

    corners = np.rint(found.boxes * np.tile(step, 2)).astype(np.int64)
    starts = corners[:, :2].clip(0, shape - 1)
    return Detection(np.c_[starts, corners[:, 2:].clip(starts + 1, shape)], found.scores)


def _own(found: Candidates, window: Window) -> Candidates:
    """Return those that the tile answers for, placed in the whole picture."""
    return found.only(window.owns(found.places)).moved(window.start)


def _is_shadow(found: Candidates) -> Array:
    """Tell which are deep darkness beside an object that is lit."""
    lit = found.only(found.shades > _DARKEST_LIT)
    return (found.shades < _PALEST_SHADOW) & are_near(found, lit, _SHADOW_REACH)


def _merged(found: Candidates, shaded: Candidates) -> Candidates:
    """Join spots and relief, best first.

    A spot beside relief is usually one half of it. But beside a very plain spot, the relief is
    that object's edge, or its shadow's.
    """
    plain = found.only(found.scores >= _PLAIN_SPOT)
    shaded = shaded.only(~are_near(shaded, plain, _SHADOW_REACH))
    found = found.only((found.scores >= _SPOT_AMONG_RELIEF) & ~are_near(found, shaded, SIZE))
    both = Candidates.joined([found, shaded])
    return both.only(distinct(both))
