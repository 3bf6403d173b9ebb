"""Which of a region's values are kept, and how they become grey levels."""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import real
from .._args import MOST_LEVELS
from .._args_quantize import as_written, check_grading

# Bins are scaled to whole numbers by no more than this, which keeps 32-bit values exact.
_LARGEST_UNIT = 10**6


class Bins(NamedTuple):
    """Grey levels from 0, in float64. An end that is NaN stands for each region's own.

    With `levels`, the level of x is floor((x - low) * levels / (high - low)). Otherwise it is
    floor((x * unit - low) / width). Either is then clipped to 0..top.
    """

    levels: int  # 0 for bins of a fixed width
    low: float
    high: float = math.nan
    width: float = math.nan
    unit: float = 1
    top: int = MOST_LEVELS  # this default is one too many, and a pixel that reaches it is refused


def check_keep(keep: Any) -> tuple[float, float]:
    if keep is None:
        return -math.inf, math.inf
    try:
        low, high = keep
    except (TypeError, ValueError):
        raise ValueError(f"keep must be a pair (low, high), not {keep!r}") from None
    low, high = _end_of_keep(low, -math.inf), _end_of_keep(high, math.inf)
    if low > high:
        raise ValueError(f"keep must be (low, high) in that order, not {keep!r}")
    return low, high


def _end_of_keep(end: Any, unbounded: float) -> float:
    is_open = end is None or (isinstance(end, float | np.floating) and end == unbounded)
    return unbounded if is_open else real(end, "keep")


def check_bins(
    levels: int | None,
    bin_width: float | None,
    range: Any,
    keep: tuple[float, float],
    dtype: np.dtype[Any],
    are_needed: bool,
) -> Bins:
    if levels is None and bin_width is None:
        if are_needed and dtype.char not in "B?":
            raise ValueError(
                f"say how an image of {dtype} is to become grey levels: give levels, their "
                "number, such as 32, or bin_width, the width of each"
            )
        bin_width = 1
    grading = check_grading(levels, bin_width, range, "uniform", 0)
    if grading.levels is not None:
        low, high = grading.range or (math.nan, math.nan)
        return Bins(grading.levels, float(low), float(high), top=grading.levels - 1)
    assert grading.bin_width is not None
    # IBSI starts bins of a fixed width at the lower end of the values that are kept.
    low, high = grading.range or (keep[0], math.inf)
    return _of_width(grading.bin_width, low, high, are_whole=dtype.kind != "f")


def _of_width(width: float, low: float, high: float, are_whole: bool) -> Bins:
    """For whole values, 0.1 is a tenth, as in `quantize`: everything is counted in tenths."""
    start = as_written(low) if math.isfinite(low) else Fraction(0)
    unit = math.lcm(start.denominator, as_written(width).denominator)
    is_exact = are_whole and unit <= _LARGEST_UNIT and max(abs(float(start)), width) < 2**32
    number = as_written if is_exact else float
    unit = unit if is_exact else 1
    bins = (number(high) - number(low)) / number(width) if math.isfinite(high) else math.inf
    return Bins(
        levels=0,
        low=float(number(low) * unit) if math.isfinite(low) else math.nan,
        width=float(number(width) * unit),
        unit=unit,
        top=math.floor(min(bins, MOST_LEVELS)),
    )
