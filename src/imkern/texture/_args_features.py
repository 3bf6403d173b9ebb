"""Which texture features to find, of which regions or windows."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import (
    Array,
    Extrema,
    as_array,
    check_fits,
    choice,
    integer,
    real,
    split_masked,
)
from .._imkern_native import FEATURES
from ._args import MOST_LEVELS, Pixels

MatrixFunction = Callable[[Array], float]
Names = str | Iterable[str] | None
MapFeatures = Names | MatrixFunction | Iterable[str | MatrixFunction] | Mapping[str, MatrixFunction]


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# FEATURES is the list in native/include/imkern/feature_table.hpp.
MAP_DEFAULTS, DEFAULTS = FEATURES[:11], FEATURES[:18]
FEATURE_SETS = {
    "haralick": _names(
        """asm contrast correlation variance homogeneity sum_average sum_variance sum_entropy
        entropy difference_variance difference_entropy imc1 imc2 max_correlation"""
    ),
    "skimage": _names(
        "contrast dissimilarity homogeneity asm energy correlation mean variance std entropy"
    ),
    "ibsi": _names(
        """maximum mean variance entropy difference_average difference_variance difference_entropy
        sum_average sum_variance sum_entropy asm contrast dissimilarity inverse_difference
        inverse_difference_normalized homogeneity homogeneity_normalized inverse_variance
        correlation autocorrelation cluster_tendency cluster_shade cluster_prominence imc1 imc2"""
    ),
    "all": FEATURES,
}
_MEANINGS = {name: (name,) for name in FEATURE_SETS["all"]} | FEATURE_SETS


AGGREGATES = _names(
    """averaged merged 2d-averaged 2d-slice-merged 2.5d-direction-merged 2.5d-merged 3d-averaged
    3d-merged"""
)


class Wanted(NamedTuple):
    names: tuple[str, ...]
    first_level: int
    log_of_base: float


def check_wanted(features: Names, first_level: int, base: float | None) -> Wanted:
    names = DEFAULTS if features is None else _check_names(_as_list(features))
    if base is not None and real(base, "base") <= 1:
        raise ValueError(f"base must be above 1, or None for the natural log, not {base}")
    first_level = integer(first_level, "first_level", 0, 1)
    return Wanted(names, first_level, 1.0 if base is None else math.log(base))


def check_aggregate(aggregate: str | None, pixels: Pixels, default_offsets: bool) -> None:
    is_planar = aggregate is not None and choice(aggregate, "aggregate", AGGREGATES).startswith("2")
    if is_planar and not default_offsets and pixels.offsets[:, 0].any():
        raise ValueError(f"offsets must stay within a slice for aggregate={aggregate!r}")


class Regions(NamedTuple):
    labels: Array
    used: Array | None  # where the labels aren't masked
    ids: Array  # those to report


def check_regions(
    labels: ArrayLike | None,
    index: ArrayLike | None,
    pixels: Pixels,
    features: int,
    extrema: Extrema,
) -> Regions | None:
    if labels is None:
        if index is not None:
            raise ValueError("index chooses among labels; give labels too")
        return None

    regions, used = split_masked(labels, "labels", "biu")
    if regions.shape != pixels.image.shape:
        raise ValueError(f"labels must have shape {pixels.image.shape}, not {regions.shape}")
    cure = "name the labels that are present with index="
    if index is None:
        count = max([0, *extrema(regions, used).tolist()])
        check_fits((features + 4, count, len(pixels.offsets)), np.float64, cure)
        ids = np.arange(1, count + 1)
    else:
        ids = np.atleast_1d(as_array(index, "index", "biu") if np.size(index) else np.empty(0, int))
        if ids.ndim != 1:
            raise ValueError(f"index must be a list of labels, not of shape {ids.shape}")
        check_fits((features, len(ids), len(pixels.offsets)), np.float64, "use a shorter index")
    return Regions(regions, used, ids)


def check_matrices(matrices: ArrayLike) -> Array:
    array = as_array(matrices, "matrices")
    if (
        array.ndim < 2
        or array.shape[-1] != array.shape[-2]
        or not 0 < array.shape[-1] <= MOST_LEVELS
    ):
        raise ValueError(
            f"matrices must have shape (..., levels, levels), not {array.shape}; for "
            "scikit-image's order use transpose(2, 3, 0, 1)"
        )
    return array


def check_window(window: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
    """Return how far the window reaches along (plane, row, column), clipped to the image."""
    sides = (
        list(window)
        if isinstance(window, list | tuple) or np.ndim(window)
        else [window] * len(shape)
    )
    sides = [integer(side, "window", least=1) for side in sides]
    if len(sides) != len(shape) or not all(side % 2 for side in sides):
        raise ValueError(f"window must be an odd number, or {len(shape)} of them, not {window!r}")
    if math.prod(map(min, sides, shape)) >= 2**29:
        raise ValueError(
            "window must cover fewer than 2**29 pixels; for the whole image use haralick"
        )
    radii = tuple(min(side // 2, length) for side, length in zip(sides, shape, strict=True))
    return (0,) * (3 - len(shape)) + radii


def check_map_features(features: MapFeatures, pixels: Pixels) -> dict[str, MatrixFunction | None]:
    """Return the features in order, with None for those that are built in."""
    if isinstance(features, Mapping):
        found = dict(features)
        if not found or not all(map(callable, found.values())):
            raise TypeError("features given as a mapping must map names to functions")
    else:
        found = {}
        for item in _as_list(MAP_DEFAULTS if features is None else features):
            name = getattr(item, "__name__", repr(item))
            new = {name: item} if callable(item) else dict.fromkeys(_check_names([item]))
            if any(found.get(key, function) is not function for key, function in new.items()):
                raise ValueError(
                    "features has two of one name; rename one, or pass {name: function}"
                )
            found |= new
    check_fits((len(found), *pixels.image.shape), np.float32, "ask for fewer features at a time")
    if any(found.values()) and pixels.levels > 1024:
        raise ValueError(
            "a function in features needs levels of at most 1024; quantise with range="
        )
    return found


def _as_list(features: Any) -> list[Any]:
    if isinstance(features, str) or not isinstance(features, Iterable):
        return [features]
    if items := list(features):
        return items
    raise ValueError("features must name at least one feature")


def _check_names(items: list[Any]) -> tuple[str, ...]:
    try:
        return _expand(*items)
    except (KeyError, TypeError):
        unknown = next(item for item in items if not isinstance(item, str) or item not in _MEANINGS)
        raise ValueError(
            f"features has {unknown!r}, which is none of {', '.join(FEATURE_SETS['all'])}; "
            f"nor one of the sets {', '.join(FEATURE_SETS)}"
        ) from None


@lru_cache
def _expand(*items: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for item in items for name in _MEANINGS[item]))
