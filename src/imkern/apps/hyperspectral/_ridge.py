"""Ridge regression with a Gaussian kernel, which scores each class from about 0 to 1.

It is as accurate here as a support vector machine. Its cost for a pixel is bounded, however many
it is trained on, and its errors on pixels that it has not seen follow from a single fit.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array
from ._components import squared_distances

_MOST_AXES = 32  # the time to score a pixel grows with this
_LEAST_EXPONENT = -90.0  # of 2; it keeps float32 clear of its subnormal numbers, which are slow


class Settings(NamedTuple):
    narrowness: float  # the kernel falls to exp(-this) at the mean squared distance between pixels
    ridge: float  # the variance of the noise that is allowed for in the labels


class Lesson(NamedTuple):
    """What every machine is told about the training pixels."""

    classes: Array  # from 0
    centres: Array  # the indices of those at which to put a kernel
    groups: list[Array]  # the indices of those that are left out together

    @property
    def targets(self) -> Array:
        """(pixels, classes): 1 higher for a pixel's own class than for the rest, and 0 in sum."""
        count = self.classes.max() + 1
        return np.eye(count)[self.classes] - 1 / count


class Machine(NamedTuple):
    offset: Array  # features are (x - offset) * gain on the way in
    gain: Array
    axes: Array  # (axes, features), at right angles; the centres lie in the space that they span
    centres: Array  # (centres, axes)
    weights: Array  # (classes, centres)

    def scorer(self) -> Callable[[Array], Array]:
        """Return a function from (features, pixels) to (classes, pixels)."""
        # The exponent is -|c - p|²/2 = c·p - |c|²/2 - |p|²/2. With two more columns for each centre
        # and two more rows for each point, one matrix product gives all three terms.
        halves = np.full(len(self.centres), -0.5, np.float32)
        centres = np.column_stack([self.centres, halves * np.square(self.centres).sum(1), halves])
        centres *= math.log2(math.e)  # powers of 2 are the quicker

        def scores(features: Array) -> Array:
            scaled = features - self.offset[:, None]
            scaled *= self.gain[:, None]
            points = np.ones((len(self.axes) + 2, scaled.shape[1]), np.float32)
            np.matmul(self.axes, scaled, out=points[:-2])
            np.einsum("ij,ij->j", scaled, scaled, out=points[-1])
            exponents = centres @ points
            exponents.clip(_LEAST_EXPONENT, 0, out=exponents)
            return self.weights @ np.exp2(exponents, out=exponents)

        return scores


def fit(features: Array, gain: Array, lesson: Lesson, settings: Settings) -> tuple[Machine, Array]:
    """Fit (pixels, features), each multiplied by its `gain`.

    Returns the machine, and each pixel's scores from a fit that lacked its group.
    """
    offset = features.mean(axis=0, dtype=float)
    points = (features - offset) * gain
    mean_squared_distance = 2 * points.var(axis=0).sum() or 1
    scale = np.sqrt(2 * settings.narrowness / mean_squared_distance)
    points *= scale
    axes = np.linalg.svd(points[lesson.centres], full_matrices=False).Vh[:_MOST_AXES]
    centres = points[lesson.centres] @ axes.T
    kernel = np.exp(-squared_distances(points, centres @ axes) / 2)

    # In this basis (Nyström's), the fit is a plain ridge regression.
    variances, modes = np.linalg.eigh(np.exp(-squared_distances(centres, centres) / 2))
    usable = variances > 1e-7 * variances.max()  # float32 would lose the rest
    basis = modes[:, usable] / np.sqrt(variances[usable])
    design, targets = kernel @ basis, lesson.targets
    inverse = np.linalg.inv(design.T @ design + settings.ridge * np.eye(basis.shape[1]))
    coefficients = inverse @ (design.T @ targets)

    # Leaving a group out enlarges its errors by the inverse of I - H, where H is its own share in
    # its fitted values.
    errors, weighted = targets - design @ coefficients, design @ inverse
    for group in lesson.groups:
        own_share = weighted[group] @ design[group].T
        errors[group] = np.linalg.solve(np.eye(len(group)) - own_share, errors[group])

    arrays = offset, gain * scale, axes, centres, (basis @ coefficients).T
    machine = Machine._make(np.ascontiguousarray(array, np.float32) for array in arrays)
    return machine, targets - errors
