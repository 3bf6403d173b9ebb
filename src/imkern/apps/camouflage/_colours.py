"""The default colour score: tint, contrast and lightness, with room for the camera's errors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..._core.arrays import Array
from ._lab import to_lab

_CAST = 4  # the error in white balance that is forgiven, in CIELAB units
_GREYISH = 10  # the chroma below which hue fades in importance
_TINT_WIDTHS = np.array([0.09, 0.5])  # green against red tells terrains apart; blue is mostly light
_CONTRAST_WIDTHS = np.array([6, 6, 10])
_EXPOSURE = 48  # a difference in mean lightness costs little below 30, and nearly all beyond 60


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
    def contrasts(self) -> Array:
        """The root of the density of the colours about their mean."""
        return _root_density((self.lab - self.mean) / _CONTRAST_WIDTHS, self.shares, (14, 10, 8))

    def tints(self, shift: Array) -> Array:
        """The root of the density of hues, in which all but greyish colours lie on one circle."""
        chroma = self.lab[:, 1:] + shift
        pulled = chroma / np.sqrt(np.sum(chroma**2, axis=1, keepdims=True) + _GREYISH**2)
        return _root_density(pulled / _TINT_WIDTHS, self.shares, 1 / _TINT_WIDTHS)


def similarity(first: Colours, second: Colours) -> float:
    """From 0 to 1: two Bhattacharyya coefficients, and a penalty."""
    lightness, *cast = second.mean - first.mean
    shift = np.multiply(cast, _CAST / max(np.hypot(*cast), _CAST) / 2)
    tint = first.tints(shift) @ second.tints(-shift)
    contrast = first.contrasts @ second.contrasts
    return min(1.0, float(tint * contrast**0.25 * np.exp(-((lightness / _EXPOSURE) ** 6))))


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
