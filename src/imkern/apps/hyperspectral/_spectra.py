"""What a pixel's own spectrum says about its class, and when that overrules its surroundings."""

import math
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..._core.arrays import Array

# A saved model holds none of the next three: to change one is to add a method or a format.
_TAILS = 20  # degrees of freedom of Student's t: real classes have more outliers than a Gaussian
_DECISIVE = math.log(100)  # odds at which a spectrum starts to overrule; at their square it does
_NEIGHBOURHOOD = 7  # pixels across; an object that fills much of this is not a small one
_LEAST_VARIANCE = 1e-12  # of features that are at most about 1; below it is rounding


def with_directions(spectra: Array, black: Array) -> Array:
    """Follow (bands, pixels) with the same spectra at unit length, which shade doesn't change."""
    light = spectra - black[:, None]
    lengths = np.sqrt(np.einsum("ij,ij->j", light, light))
    return np.concatenate([spectra, light / np.where(lengths > 0, lengths, 1)])


class Scatter(NamedTuple):
    """How the training pixels lie about the means of their classes."""

    means: Array  # (classes, features)
    residuals: Array  # (pixels, features)
    deviations: Array  # of each feature within a class
    guessed: Array  # the part of its variance that is taken from the scene's

    @classmethod
    def of(cls, features: Array, classes: Array, scene_variances: Array) -> "Scatter":
        """With one pixel a class, the scene's variance is all there is. Its part soon fades."""
        means = np.array([features[classes == n].mean(axis=0) for n in range(classes.max() + 1)])
        residuals = features - means[classes]
        witnesses = len(features) - len(means) + 1
        guessed = scene_variances / witnesses**2 + _LEAST_VARIANCE
        variances = np.square(residuals).sum(axis=0) / witnesses + guessed
        return cls(means, residuals, np.sqrt(variances), guessed)

    def gains(self) -> list[Array]:
        """Return ways to weigh the features of `with_directions`, in units of their deviations.

        Brightness tells some classes apart, and among others is only shade. So they are every
        feature, the directions alone, and the spectra alone.
        """
        is_direction = np.repeat([False, True], len(self.deviations) // 2)
        return [used / self.deviations for used in (True, is_direction, ~is_direction)]

    def focused_gain(self) -> Array:
        """Favour the bands in which the classes differ most, lest one be lost among many."""
        *_, spectra_alone = self.gains()
        return spectra_alone * self.means.std(axis=0) / self.deviations


class Discriminant(NamedTuple):
    """Linear discriminant analysis, with heavy tails."""

    offset: Array
    axes: Array  # (axes, features), along which a class has a deviation of 1
    means: Array  # (classes, axes)
    trust: float  # 0 if no class had a second pixel to show its spread, and towards 1 with many

    @classmethod
    def fit(cls, scatter: Scatter) -> "Discriminant":
        from sklearn.covariance import ledoit_wolf

        pixels, classes = len(scatter.residuals), len(scatter.means)
        shrunk, _ = ledoit_wolf(scatter.residuals / scatter.deviations, assume_centered=True)
        guessed = np.diag(scatter.guessed / scatter.deviations**2)
        variances, axes = np.linalg.eigh(shrunk * pixels / (pixels - classes + 1) + guessed)
        whitening = axes / np.sqrt(variances.clip(1e-6)) / scatter.deviations[:, None]

        offset = scatter.means.mean(axis=0)
        means = (scatter.means - offset) @ whitening
        # The noise in a few pixels pushes their means apart. Draw them back, as James and Stein do.
        noise = np.square(scatter.residuals @ whitening).sum() / max(1, pixels - classes)
        from_noise = noise * (classes - 1) * classes / pixels
        drawn_in = max(0, 1 - from_noise / (np.square(means).sum() or 1))
        spanned = np.linalg.svd(means, full_matrices=False).Vh[: classes - 1]
        offset, axes, means = (
            np.ascontiguousarray(array, np.float32)
            for array in (offset, spanned @ whitening.T, drawn_in * means @ spanned.T)
        )
        return cls(offset, axes, means, 1 - classes / pixels)

    def evidence(self, features: Array) -> Array:
        """From (features, pixels) to (classes, pixels) of log-likelihoods, less a constant."""
        points = (self.axes @ (features - self.offset[:, None])).astype(float)
        squares = np.square(points).sum(axis=0) - 2 * (self.means @ points)
        squares += np.square(self.means, dtype=float).sum(axis=1, keepdims=True)
        return -(_TAILS + len(self.axes)) / 2 * np.log1p(squares.clip(0) / _TAILS)

    def objections(self, evidence: Array, valid: Array) -> Array:
        """Return what to take from each class's score, for (classes, rows, columns) of evidence.

        A pixel objects to a class if its spectrum is decisively more like another's, and its
        neighbours' are not. Where they all are, it is an odd patch of a field and no small object,
        and the machines are left to judge it.
        """
        around = np.stack([_neighbourhood_sums(image * valid) for image in evidence])
        around /= np.maximum(_neighbourhood_sums(valid.astype(np.float32)), 1)
        likeliest = evidence.argmax(axis=0)[None]
        own_odds = np.take_along_axis(evidence, likeliest, 0) - evidence
        shared_odds = (np.take_along_axis(around, likeliest, 0) - around).clip(0)
        # Neighbours that are half as sure as the pixel cancel its objection.
        return (self.trust * (own_odds - 2 * shared_odds) / _DECISIVE - 1).clip(0)


def _neighbourhood_sums(image: Array) -> Array:
    ones = np.ones(_NEIGHBOURHOOD)
    down = ndimage.correlate1d(image, ones, axis=0, mode="constant")
    return ndimage.correlate1d(down, ones, axis=1, mode="constant")
