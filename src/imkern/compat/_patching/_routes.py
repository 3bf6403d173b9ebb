"""The functions that `patched` diverts, and which of their calls are worth taking.

Each check is given a call's arguments, and raises `Declined` to leave it to the original. The
sizes are where the two take equally long, as measured on the machine of the benchmarks.
"""

import inspect
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from .. import _cp_measure, mahotas, ndimage, skimage
from .._declining import Declined, decline_if_slower

_FEWEST_PIXELS = 64 * 64  # for SciPy's functions; fewer will do with a large footprint
_SMALL_FOOTPRINT = 3 * 3
_FEWEST_TO_COUNT = 128 * 128  # pixels, for `graycomatrix`
_FEWEST_LEVELS_TO_FINISH = 64  # from which we gain on making matrices symmetric or normed
_CELLS_IN_A_CALL = 1000  # we visit so many in the time that `graycoprops` takes to set out


class Route(NamedTuple):
    name: str  # as its users know it
    check: Callable[..., None]
    drop_in: Callable[..., Any]
    refuse: Callable[..., None] | None = None  # raises for a call that would crash the original


def _check_box(input: Any, size: Any = None, footprint: Any = None, *_: Any, **__: Any) -> None:
    decline_if_slower(isinstance(size, int) and size == 1, "a box of one pixel")
    _check_structure(input, footprint)


def _check_line(input: Any, size: Any, *_: Any, **__: Any) -> None:
    _check_box(input, size)


def _check_structure(input: Any, structure: Any = None, *_: Any, **__: Any) -> None:
    cells = max(getattr(structure, "size", 0), _SMALL_FOOTPRINT)
    pixels = input.size if type(input) is np.ndarray else np.size(input)
    decline_if_slower(pixels * cells < _FEWEST_PIXELS * _SMALL_FOOTPRINT, "a small image")


def _check_arrays(*arrays: Any) -> None:
    """The drop-ins honour masks and take lists, where the originals don't."""
    for array in arrays:
        if type(array) not in (np.ndarray, np.memmap):
            raise Declined(f"a {type(array).__name__} in place of a plain array")
        if array.size == 0:
            raise Declined("an empty array")


def _check_graycomatrix(
    image: Any,
    distances: Any,
    angles: Any,
    levels: Any = None,
    symmetric: Any = False,
    normed: Any = False,
) -> None:
    _check_arrays(image)
    side = int(levels or 256)
    gains_on_counting = image.size >= max(_FEWEST_TO_COUNT, 2 * side * side)
    gains_on_finishing = (symmetric or normed) and side >= _FEWEST_LEVELS_TO_FINISH
    decline_if_slower(not (gains_on_counting or gains_on_finishing), "a small image")


def _refuse_graycomatrix(image: Any, distances: Any, angles: Any, *_: Any, **__: Any) -> None:
    if not all(map(math.isfinite, (*distances, *angles))):
        raise ValueError("distances and angles must be finite")


def _check_graycoprops(P: Any, prop: Any = None) -> None:
    _check_arrays(P)
    # We visit only the cells that are filled, and NumPy visits all of them, ten times as quickly.
    # It is slower along a short last axis, and a correlation takes it three times the passes.
    matrices = math.prod(P.shape[2:])
    share = (0.1 if matrices == 1 else 0.1 + 1.8 / matrices) * (3 if prop == "correlation" else 1)
    if share < 1 and P.size > _CELLS_IN_A_CALL:
        filled = 8 * np.count_nonzero(P[3::8])  # going by every eighth row
        decline_if_slower(filled > _CELLS_IN_A_CALL + share * P.size, "well-filled matrices")


def _check_reconstruction(
    seed: Any, mask: Any, method: Any = None, footprint: Any = None, offset: Any = None
) -> None:
    _check_arrays(seed, mask)
    if offset is not None:
        raise Declined("an offset")


def _refuse_reconstruction(seed: Any, mask: Any, *_: Any, **__: Any) -> None:
    if np.isnan(seed).any() or np.isnan(mask).any():
        raise ValueError("seed or mask holds NaN, on which reconstruction is undefined; replace it")


def _check_haralick(f: Any, *_: Any, **__: Any) -> None:
    _check_arrays(f)


def _ndimage_route(name: str) -> Route:
    is_binary, is_line = name.startswith("binary"), name.endswith("1d")
    check: Any = _check_structure if is_binary else _check_line if is_line else _check_box
    return Route(f"scipy.ndimage.{name}", check, inspect.unwrap(getattr(ndimage, name)))


# By the module whose import brings them in.
ROUTES = {
    "scipy.ndimage": [_ndimage_route(name) for name in ndimage.__all__],
    "skimage.feature.texture": [
        Route(
            "skimage.feature.graycomatrix",
            _check_graycomatrix,
            skimage.graycomatrix,
            _refuse_graycomatrix,
        ),
        Route("skimage.feature.graycoprops", _check_graycoprops, skimage.graycoprops),
    ],
    "skimage.morphology.grayreconstruct": [
        Route(
            "skimage.morphology.reconstruction",
            _check_reconstruction,
            skimage.reconstruction,
            _refuse_reconstruction,
        )
    ],
    "mahotas.features.texture": [
        Route("mahotas.features.haralick", _check_haralick, mahotas.haralick)
    ],
    "cp_measure.core._haralick": [
        Route("cp_measure.core._haralick.haralick", _cp_measure.check, _cp_measure.haralick)
    ],
}
