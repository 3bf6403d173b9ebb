"""Which texture features to find, of which regions or windows."""

import math
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import (
    Array,
    Extrema,
    as_array,
    check_fits,
    choice,
    integer,
    real,
    split_whole,
)
from .._core.labels import check_labels, check_labels_fit
from ._args import MOST_LEVELS, Pixels

MatrixFunction = Callable[[Array], float]
Names = str | Iterable[str] | None
MapFeatures = Names | MatrixFunction | Iterable[str | MatrixFunction] | Mapping[str, MatrixFunction]


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# The list is in native/include/imkern/feature_table.hpp.
FEATURES = tuple(name for name in native.FEATURES if not name.startswith("_"))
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
    numbered_by_ibsi: bool  # the first level is 1 only because the features are "ibsi"


def check_wanted(features: Names, first_level: int | None, base: float | None) -> Wanted:
    if features is None:
        return _with_conventions(DEFAULTS, False, first_level, base)
    items = _as_list(features)
    return _with_conventions(_check_names(items), "ibsi" in items, first_level, base)


def _with_conventions(
    names: tuple[str, ...], ibsi: bool, first_level: int | None, base: float | None
) -> Wanted:
    if base is None:
        base = 2 if ibsi else math.e
    elif real(base, "base") <= 1:
        raise ValueError(f"base must be above 1, such as 2 or math.e, not {base}")
    if first_level is None:
        return Wanted(names, int(ibsi), math.log(base), ibsi)
    return Wanted(names, integer(first_level, "first_level", 0, 1), math.log(base), False)


def may_be_raw(pixels: Pixels, levels: int | None, wanted: Wanted) -> bool:
    """Whether nothing says how IBSI's levels, which start at 1, are to fit a dtype that has 0."""
    return wanted.numbered_by_ibsi and levels is None and pixels.range is None


def check_raw(pixels: Pixels, extrema: Extrema) -> Pixels:
    """Number all the dtype's values from 1, provided that they can't be IBSI's levels already."""
    if pixels.image.dtype != bool and extrema(pixels.image, pixels.mask)[:1].any():
        raise ValueError(
            'with features="ibsi", say what the image holds: levels=N for the grey levels 1 to N, '
            "or range=(0, 256) for a picture of 8 bits"
        )
    return pixels._replace(range=(0, pixels.levels))


def check_aggregate(aggregate: str | None, pixels: Pixels, default_offsets: bool) -> None:
    is_planar = aggregate is not None and choice(aggregate, "aggregate", AGGREGATES).startswith("2")
    if is_planar and not default_offsets and pixels.offsets[:, 0].any():
        raise ValueError(f"offsets must stay within a slice for aggregate={aggregate!r}")


class Regions(NamedTuple):
    labels: Array  # with any channels first; labels that they share have one
    used: Array | None  # where the labels aren't masked
    ids: Array  # those to report


def check_index(index: ArrayLike | None, labels: ArrayLike | None) -> Array | None:
    if index is None:
        return None
    if labels is None:
        raise ValueError("index chooses among labels; give labels too")
    ids, used = split_whole(index, "index")
    if ids.ndim > 1 or used is not None:
        problem = f"of shape {ids.shape}" if used is None else "masked"
        raise ValueError(f"index must be a list of labels, not {problem}")
    return np.atleast_1d(ids)


def check_labels_shape(given: tuple[int, ...], pixels: Pixels) -> None:
    check_labels_fit(given, pixels.given_shape, pixels.channel_axis)


def check_ids(ids: Array | None, greatest: int, pixels: Pixels, wanted: Wanted) -> Array:
    """Return the labels to report: the index, or else all up to the greatest."""
    shape = (*pixels.channels, len(pixels.offsets))
    if ids is not None:
        check_fits((len(wanted.names), len(ids), *shape), np.float64, "use a shorter index")
        return ids
    cure = "name the labels that are present with index="
    check_fits((len(wanted.names) + 4, greatest, *shape), np.float64, cure)
    return np.arange(1, greatest + 1)


def check_regions(
    labels: ArrayLike, ids: Array | None, pixels: Pixels, wanted: Wanted, extrema: Extrema
) -> Regions:
    """`ids` is the result of `check_index`."""
    regions, used = check_labels(labels, pixels.given_shape, pixels.channel_axis)
    greatest = max([0, *extrema(regions, used).tolist()]) if ids is None else 0
    if (axis := pixels.channel_axis) is not None:
        regions = np.moveaxis(regions, axis, 0)
        used = None if used is None else np.moveaxis(used, axis, 0)
    return Regions(regions, used, check_ids(ids, greatest, pixels, wanted))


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


class MapRequest(NamedTuple):
    functions: dict[str, MatrixFunction | None]  # in order, with None for those that are built in
    wanted: Wanted  # the ones that are built in


def check_map_features(
    features: MapFeatures, first_level: int | None, base: float | None, pixels: Pixels
) -> MapRequest:
    items = []
    if isinstance(features, Mapping):
        found = dict(features)
        if not found or not all(map(callable, found.values())):
            raise TypeError("features given as a mapping must map names to functions")
    else:
        found = {}
        items = _as_list(MAP_DEFAULTS if features is None else features)
        for item in items:
            name = getattr(item, "__name__", repr(item))
            new = {name: item} if callable(item) else dict.fromkeys(_check_names([item]))
            if any(found.get(key, function) is not function for key, function in new.items()):
                raise ValueError(
                    "features has two of one name; rename one, or pass {name: function}"
                )
            found |= new
    check_maps_fit(len(found), pixels.image.shape)
    if any(found.values()) and pixels.levels > 1024:
        raise ValueError(
            "a function in features needs levels of at most 1024; quantise with range="
        )
    builtin = tuple(name for name, function in found.items() if function is None)
    return MapRequest(found, _with_conventions(builtin, "ibsi" in items, first_level, base))


def check_maps_fit(count: int, shape: tuple[int, ...]) -> None:
    check_fits((count, *shape), np.float32, "ask for fewer features at a time")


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
