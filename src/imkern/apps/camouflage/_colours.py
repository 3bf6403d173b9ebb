"""A picture's colours, and the default score of their likeness: tint, contrast and lightness."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._core.arrays import Array
from ._lab import to_lab

# About the least difference of colour that people notice, in CIELAB units. A cast of this size is
# forgiven, and even a plain ground is taken to vary by this much.
UNNOTICED = 3
# The error in exposure that can be forgiven. It turns a middle grey into a light or a dark one.
_STOPS = 2
# CIELAB is the cube root of the light, counted from this point. An exposure scales it from here.
_NO_LIGHT = np.array([-16, 0, 0])
_GREYISH = 10  # the chroma below which hue fades in importance
_TINT_WIDTHS = np.array([0.09, 0.5])  # green against red tells terrains apart; blue is mostly light
_CONTRAST_WIDTHS = np.array([6, 6, 10])
_LIGHTNESS_WIDTH = 2  # the gap in mean lightness that halves the score, in the ground's deviations


@dataclass(frozen=True, eq=False)
class Colours:
    """Colours in CIELAB, and their shares."""

    lab: Array
    shares: Array

    @classmethod
    def of(cls, pixels: Array) -> "Colours":
        distinct, counts = np.unique(pixels, axis=0, return_counts=True)
        return cls(to_lab(distinct).astype(float), counts / len(pixels))

    @cached_property
    def mean(self) -> Array:
        return self.shares @ self.lab

    @cached_property
    def covariance(self) -> Array:
        centred = self.lab - self.mean
        return (centred.T * self.shares) @ centred

    def cast_from(self, mean: Array) -> Array:
        """As much of the difference in tint from another mean colour as is forgiven."""
        cast = (self.mean - mean) * [0, 1, 1]
        return cast * UNNOTICED / max(np.linalg.norm(cast), UNNOTICED)

    def exposed_for(self, lightness: float) -> "Colours":
        """As if photographed at the exposure that brings the mean nearest to this lightness."""
        most = 2 ** (_STOPS / 3)
        gain = np.clip((lightness - _NO_LIGHT[0]) / (self.mean[0] - _NO_LIGHT[0]), 1 / most, most)
        return Colours(_NO_LIGHT + gain * (self.lab - _NO_LIGHT), self.shares)

    @cached_property
    def contrasts(self) -> Array:
        """The root of the density of the colours about their mean."""
        return _root_density((self.lab - self.mean) / _CONTRAST_WIDTHS, self.shares, (14, 10, 8))

    def tints(self, shift: Array) -> Array:
        """The root of the density of hues, in which all but greyish colours lie on one circle."""
        chroma = self.lab[:, 1:] + shift
        pulled = chroma / np.sqrt(np.sum(chroma**2, axis=1, keepdims=True) + _GREYISH**2)
        return _root_density(pulled / _TINT_WIDTHS, self.shares, 1 / _TINT_WIDTHS)


def similarity(pattern: Colours, ground: Colours) -> float:
    """From 0 to 1: two Bhattacharyya coefficients, and a penalty for being lighter or darker."""
    half_cast = pattern.cast_from(ground.mean)[1:] / 2
    tint = pattern.tints(-half_cast) @ ground.tints(half_cast)
    contrast = pattern.contrasts @ ground.contrasts
    deviation = np.sqrt(ground.covariance[0, 0] + UNNOTICED**2)
    gap = (pattern.mean[0] - ground.mean[0]) / (_LIGHTNESS_WIDTH * deviation)
    return min(1.0, float(tint * contrast**0.25 * 0.5 ** (gap**2)))


def lightness_similarity(first: Colours, second: Colours) -> float:
    """A half where the means are 15 units of CIELAB apart."""
    return float(0.5 ** (((first.mean[0] - second.mean[0]) / 15) ** 2))


def _root_density(points: Array, shares: Array, reaches: Array | tuple[int, ...]) -> Array:
    """Spread each point as a unit Gaussian over a grid, and return the roots of the shares."""
    bells = [
        np.exp(
            -((column.clip(-reach, reach)[:, None] - np.arange(-reach - 3, reach + 3.5)) ** 2) / 2
        )
        for column, reach in zip(points.T, reaches, strict=True)
    ]
    rest = (
        bells[1]
        if len(bells) == 2
        else (bells[1][:, :, None] * bells[2][:, None]).reshape(len(points), -1)
    )
    density = (bells[0].T * shares) @ rest
    return np.sqrt(density / density.sum()).ravel()
