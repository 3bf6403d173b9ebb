"""Ridge regression with a Gaussian kernel, which scores each class from about 0 to 1.

It is as accurate here as a support vector machine. Its cost for a pixel is bounded, however many
it is trained on, and its errors on pixels that it has not seen follow from a single fit.
"""

from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array
from ._components import squared_distances

_LEAST_EXPONENT = -60.0  # keeps float32 clear of its subnormal numbers, which are slow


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
    centres: Array  # (centres, features)
    weights: Array  # (classes, centres)

    def scores(self, features: Array) -> Array:
        """From (features, pixels) to (classes, pixels)."""
        points = (features - self.offset[:, None]) * self.gain[:, None]
        # Minus half the squared distance from each centre to each point.
        exponents = self.centres @ points
        exponents -= np.einsum("ij,ij->i", self.centres, self.centres)[:, None] / 2
        exponents -= np.einsum("ij,ij->j", points, points) / 2
        exponents.clip(_LEAST_EXPONENT, 0, out=exponents)
        return self.weights @ np.exp(exponents, out=exponents)


def fit(features: Array, gain: Array, lesson: Lesson, settings: Settings) -> tuple[Machine, Array]:
    """Fit (pixels, features), each multiplied by its `gain`.

    Returns the machine, and each pixel's scores from a fit that lacked its group.
    """
    offset = features.mean(axis=0, dtype=float)
    points = (features - offset) * gain
    mean_squared_distance = 2 * points.var(axis=0).sum() or 1
    scale = np.sqrt(2 * settings.narrowness / mean_squared_distance)
    points *= scale
    kernel = np.exp(-squared_distances(points, points[lesson.centres]) / 2)

    # In this basis (Nyström's), the fit is a plain ridge regression.
    variances, axes = np.linalg.eigh(kernel[lesson.centres])
    usable = variances > 1e-7 * variances.max()  # float32 would lose the rest
    basis = axes[:, usable] / np.sqrt(variances[usable])
    design, targets = kernel @ basis, lesson.targets
    inverse = np.linalg.inv(design.T @ design + settings.ridge * np.eye(basis.shape[1]))
    coefficients = inverse @ (design.T @ targets)

    # Leaving a group out enlarges its errors by the inverse of I - H, where H is its own share in
    # its fitted values.
    errors, weighted = targets - design @ coefficients, design @ inverse
    for group in lesson.groups:
        own_share = weighted[group] @ design[group].T
        errors[group] = np.linalg.solve(np.eye(len(group)) - own_share, errors[group])

    arrays = offset, gain * scale, points[lesson.centres], (basis @ coefficients).T
    machine = Machine._make(np.ascontiguousarray(array, np.float32) for array in arrays)
    return machine, targets - errors
