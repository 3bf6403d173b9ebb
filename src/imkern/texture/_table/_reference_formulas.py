"""The features of each family, in the order of its columns. See docs/table-formulas.md."""

import math

import numpy as np

from ..._core.arrays import Array
from .._args_features import Wanted
from .._reference_features import FORMULAS, Matrix
from ._reference_matrices import Entries

# IBSI's value for a region in which no pixel differs from its neighbours.
_COARSEST = 1e6


def statistics(values: Array) -> list[float]:
    with np.errstate(over="ignore", invalid="ignore"):
        energy = (values**2).sum()
        return [*_of_distribution(values), energy, np.sqrt(energy / len(values))]


def histogram(grey: Array, levels: int) -> list[float]:
    counts = np.bincount(grey - 1, minlength=levels)
    commonest = np.flatnonzero(counts == counts.max()) + 1
    mode = commonest[np.abs(commonest * len(grey) - grey.sum()).argmin()]
    p = counts[counts > 0] / len(grey)
    gradient = np.asarray(np.gradient(counts)) if levels > 1 else np.zeros(1)
    return [
        *_of_distribution(grey.astype(float)),
        *(mode, _entropy(p), (p**2).sum()),
        *(gradient.max(), int(gradient.argmax()) + 1, gradient.min(), int(gradient.argmin()) + 1),
    ]


def _of_distribution(values: Array) -> list[float]:
    x = np.sort(values)
    p10, p25, median, p75, p90 = (_percentile(x, percent) for percent in (10, 25, 50, 75, 90))
    span = x[-1] - x[0]
    mean = x.mean() if span else x[0]
    # As shares of the span, the fourth powers neither overflow nor vanish.
    m2, m3, m4 = ((((x - mean) / (span or 1)) ** order).mean() for order in (2, 3, 4))
    # The values from p10 to p90, found by rank so that no rounding decides.
    tenth = math.ceil((len(x) - 1) / 10)
    middle = x[(x >= x[tenth]) & (x <= x[-1 - tenth])]
    robust = np.abs(middle - middle.mean()).mean() if len(middle) else np.nan
    return [
        *(mean, m2 * span * span, m3 / m2**1.5 if span else 0, m4 / m2**2 - 3 if span else 0),
        *(median, x[0], p10, p90, x[-1], p75 - p25, span),
        *(np.abs(x - mean).mean(), robust, np.abs(x - median).mean()),
        _ratio(np.sqrt(m2) * span, mean),
        _ratio(p75 - p25, p75 + p25),
    ]


def _percentile(ascending: Array, percent: int) -> float:
    rank, rest = divmod((len(ascending) - 1) * percent, 100)
    below, above = ascending[rank], ascending[rank + bool(rest)]
    return below + (above - below) * (rest / 100)


def of_pairs(matrix: Entries, levels: int, names: tuple[str, ...]) -> list[float]:
    conventions = Wanted(names, first_level=1, log_of_base=math.log(2), numbered_by_ibsi=True)
    pairs = Matrix(matrix.i - 1, matrix.j - 1, matrix.amounts, levels, conventions)
    return [FORMULAS[name](pairs) for name in names]


def of_sizes(matrix: Entries) -> list[float]:
    """For run lengths, zone sizes, zone distances and dependence counts."""
    i, j, total = matrix.i.astype(float), matrix.j.astype(float), matrix.amounts.sum()
    p = matrix.amounts / total
    by_level, by_size = (np.bincount(np.unique(k, return_inverse=True)[1], p) for k in (i, j))
    emphases = [1 / j**2, j**2, 1 / i**2, i**2]
    emphases += [1 / (i * j) ** 2, (i / j) ** 2, (j / i) ** 2, (i * j) ** 2]
    return [
        *((p * emphasis).sum() for emphasis in emphases),
        *(total * (by_level**2).sum(), (by_level**2).sum()),
        *(total * (by_size**2).sum(), (by_size**2).sum()),
        total / matrix.pixels,
        *((p * (k - (p * k).sum()) ** 2).sum() for k in (i, j)),
        _entropy(p),
        (p**2).sum(),
    ]


def of_differences(matrix: Entries) -> list[float]:
    i, s, n, _ = matrix
    pixels, present = n.sum(), len(i)
    p = n / pixels
    contrast = spread = complexity = strength = 0.0
    for k in range(present):
        contrast += (p[k] * p * (i[k] - i) ** 2).sum()
        spread += np.abs(i[k] * n[k] - i * n).sum() / pixels
        complexity += (np.abs(i[k] - i) * (p[k] * s[k] + p * s) / (p[k] + p)).sum()
        strength += ((p[k] + p) * (i[k] - i) ** 2).sum()
    return [
        1 / (p * s).sum() if s.any() else _COARSEST,
        contrast / (present * (present - 1)) * s.sum() / pixels if present > 1 else 0,
        (p * s).sum() / spread if spread else 0,
        complexity / pixels,
        strength / s.sum() if s.any() else 0,
    ]


def _entropy(p: Array) -> float:
    return (p * np.log2(1 / p)).sum()


def _ratio(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else np.nan
