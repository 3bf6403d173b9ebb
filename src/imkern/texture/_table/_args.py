"""The arguments of a texture table."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, as_array, check_fits, choice, integer
from ..._core.channels import by_channel
from ..._core.labels import check_labels
from .._args import MOST_LEVELS, check_image_and_mask, check_sides
from .._args_features import AGGREGATES
from ._args_columns import WITH_A_DISTANCE, check_families
from ._args_levels import Bins, check_bins, check_keep

# From offsets, (n, the image's dimensions), to a weight for each.
Weigh = Callable[[Array], ArrayLike]

# A direction whose weight is a smaller share of the greatest would only underflow.
_LEAST_WEIGHT = 1e-100


class Request(NamedTuple):
    """The arrays are (channels, planes, rows, columns), and slices are planes."""

    image: Array
    mask: Array | None
    labels: Array  # one channel if all share them; bool for a single region, even an empty one
    has_channels: bool
    axes: tuple[int, ...]  # where each of the caller's axes is among (planes, rows, columns)
    features: dict[str, tuple[str, ...]]  # by family
    bins: Bins
    keep: tuple[float, float]
    distances: tuple[int, ...]
    aggregate: str
    tolerance: int
    weigh: Weigh | None
    symmetric: bool
    shells: bool
    count_lone: bool

    def parts(self) -> list[tuple[str, tuple[int, ...], str]]:
        """List the table's groups of columns: a family, its distances, and the names' ending."""
        parts: list[tuple[str, tuple[int, ...], str]] = []
        for family in self.features:
            if family not in WITH_A_DISTANCE:
                parts.append((family, (1,), ""))
            elif self.shells or len(self.distances) == 1:
                parts.append((family, self.distances, ""))
            else:
                parts += [(family, (d,), f"_d{d}") for d in self.distances]
        return parts

    def check_rows_fit(self, rows: int) -> None:
        columns = sum(len(self.features[family]) for family, _, _ in self.parts())
        check_fits((rows, columns), np.float64, "ask for fewer families or labels at a time")

    def check_weights(self, offsets: Array) -> Array:
        """Return the weight of each offset, which is 0 for one that is to be left out."""
        if self.weigh is None or not len(offsets):
            return np.ones(len(offsets))
        weights = as_array(self.weigh(offsets[:, self.axes]), "weights").astype(float)
        if weights.shape != (len(offsets),) or not (np.isfinite(weights) & (weights >= 0)).all():
            raise ValueError("weigh must give each offset a finite weight of 0 or more")
        return np.where(weights >= _LEAST_WEIGHT * weights.max(), weights, 0)


def check_request(
    image: ArrayLike,
    labels: ArrayLike | None,
    mask: ArrayLike | None,
    axis: int | None,
    *,
    families: str | Iterable[str] = "all",
    levels: int | None = None,
    bin_width: float | None = None,
    range: tuple[float, float] | None = None,
    keep: tuple[float, float] | None = None,
    distances: int | Iterable[int] = 1,
    aggregate: str | None = None,
    slice_axis: int = 0,
    tolerance: int = 0,
    graded: bool = False,
    weigh: Weigh | None = None,
    symmetric: bool = True,
    shells: bool = False,
    count_lone: bool = False,
) -> Request:
    """`axis` is the result of `check_channels`. `measure_regions` explains the last five."""
    features = check_families(families)
    values, used = check_image_and_mask(image, mask, axis)
    is_volume = len(check_sides(values.shape, axis)) == 3
    if labels is None:
        regions, used = np.broadcast_to(True, values.shape) if used is None else used, None
    else:
        regions, labelled = check_labels(labels, values.shape, axis)
        regions = regions if labelled is None else regions * labelled

    if graded:
        bin_width, range = 1, (1, MOST_LEVELS)
    kept = check_keep(keep)
    bins = check_bins(levels, bin_width, range, kept, values.dtype, set(features) != {"statistics"})
    aggregate = choice("averaged" if aggregate is None else aggregate, "aggregate", AGGREGATES)
    across = integer(slice_axis, "slice_axis", -3, 2) % 3
    # The caller's axes, in the order that the kernels get them.
    order = [0, 1, 2]
    if is_volume and aggregate.startswith("2"):
        order.insert(0, order.pop(across))

    def arranged(array: Array) -> Array:
        stack = by_channel(array, axis)
        return stack.transpose(0, *(n + 1 for n in order)) if is_volume else stack[:, None]

    return Request(
        image=arranged(values),
        mask=None if used is None else arranged(used),
        labels=arranged(regions),
        has_channels=axis is not None,
        axes=tuple(map(order.index, (0, 1, 2))) if is_volume else (1, 2),
        features=features,
        bins=bins,
        keep=kept,
        distances=_check_distances(distances),
        aggregate=aggregate,
        tolerance=min(integer(tolerance, "tolerance", least=0), MOST_LEVELS),
        weigh=weigh,
        symmetric=bool(symmetric),
        shells=bool(shells),
        count_lone=bool(count_lone),
    )


def _check_distances(distances: Any) -> tuple[int, ...]:
    is_list = np.iterable(distances) and not isinstance(distances, str)
    given = list(distances) if is_list else [distances]
    if not given:
        raise ValueError("distances must have at least one distance")
    return tuple(dict.fromkeys(integer(d, "distances", 1, 2**31 - 1) for d in given))
