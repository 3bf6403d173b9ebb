"""Running the kernels for a checked request."""

import math
from functools import cache, partial

import numpy as np

from ... import _imkern_native as native
from ..._core.arrays import Array, TooLargeError, check_fits
from .._aggregation import AGGREGATIONS
from .._args import DIRECTIONS
from .._args_features import Wanted
from ._args import Request
from ._args_columns import FAMILIES

_FAMILY_NUMBERS = {family: number for number, family in enumerate(FAMILIES)}
# The kernels number a region's pixels in 31 bits, and need about so many bytes for each.
_MOST_PIXELS, _BYTES_PER_PIXEL = 2**31 - 1, 32


def measure(request: Request, workers: int) -> dict[str, Array]:
    regions = native.Regions(request.labels)
    table = _name_rows(request, regions)
    rows = len(table["label"])
    pixels = table["pixels"] = np.empty(rows, np.int64)

    # Families that are given the very same array of offsets share their work.
    offsets_of = cache(partial(_offsets, request))
    families = []
    for family, distances, ending in request.parts():
        wanted = request.features[family]
        # The other families' kernels find all their features, whichever are wanted.
        found = wanted if family == "glcm" else FAMILIES[family]
        out = np.empty((len(found), rows))
        offsets, weights = offsets_of(distances, family == "glcm" and not request.shells), None
        if family in ("glcm", "glrlm"):
            weights = request.check_weights(offsets)
            offsets, weights = offsets[weights > 0], weights[weights > 0]
        families.append((_FAMILY_NUMBERS[family], offsets, weights, out))
        columns = dict(zip(found, out, strict=True))
        table |= {f"{family}_{name}{ending}": columns[name] for name in wanted}

    how = AGGREGATIONS[request.aggregate]
    of_pairs = Wanted(request.features.get("glcm", ()), 1, math.log(2), numbered_by_ibsi=True)
    native.texture_table(
        request, regions, how.by_slice, how.merge, of_pairs, families, pixels, workers
    )
    return table


def _name_rows(request: Request, regions: native.Regions) -> dict[str, Array]:
    """Return the columns "label" and "channel", if the rows and their regions fit in memory."""
    described = np.empty((3, len(regions)), np.int64)
    regions.describe(described)
    labels, channels, sizes = described
    largest, cure = int(sizes.max(initial=0)), "cut the largest region into several labels"
    if largest > _MOST_PIXELS:
        raise TooLargeError(f"a region may have {_MOST_PIXELS:,} pixels, not {largest:,}; {cure}")
    check_fits((largest, _BYTES_PER_PIXEL), np.uint8, cure)

    repeats = len(request.image) if len(request.labels) == 1 else 1
    request.check_rows_fit(repeats * len(regions))
    if repeats != 1:
        labels, channels = np.tile(labels, repeats), np.arange(repeats).repeat(len(regions))
    table = {"label": labels.view(np.uint64) if request.labels.dtype == np.uint64 else labels}
    return table | {"channel": channels} if request.has_channels else table


def _offsets(request: Request, distances: tuple[int, ...], as_steps: bool) -> Array:
    """Return a step of the distance in each direction, or else half of a neighbourhood."""
    in_plane = len(request.axes) == 2 or AGGREGATIONS[request.aggregate].in_plane
    if as_steps or distances == (1,):
        return DIRECTIONS[2 if in_plane else 3] * distances[0]
    planes, rows, columns = request.image.shape[1:]
    offsets = _within(max(distances), (1 if in_plane else planes, rows, columns))
    return offsets[np.isin(np.abs(offsets).max(axis=1), distances)] if request.shells else offsets


def _within(radius: int, sides: tuple[int, ...]) -> Array:
    """The offsets that lead onwards, go no further than this along any axis, and fit the sides."""
    reach = np.clip(np.subtract(sides, 1), 0, radius)
    box = tuple((2 * reach + 1).tolist())
    check_fits((*box, 2 * len(box)), np.int64, "use shorter distances")
    after_the_centre = np.arange(math.prod(box) // 2 + 1, math.prod(box))
    return np.column_stack(np.unravel_index(after_the_centre, box)) - reach
