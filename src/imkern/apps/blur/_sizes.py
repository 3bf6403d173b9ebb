"""Measuring a blur in a log spectrum, and how clearly it shows there.

A blur's spectrum has zeros at even spacing. Those of a defocus are rings. Those of a motion are
stripes, which leave one dip in the cepstrum, at the motion's own length and angle.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage, special

from ..._core.arrays import Array
from ._spectra import ANGLES, directed_cepstrum, polar
from ._tiles import TILE

RING_FEATURES = 8
_FINE = np.arange(1, TILE // 2, 0.5)  # frequencies, in cycles a tile
# A smaller disk has only one ring in the spectrum, and a larger one's rings run together.
_LEAST_RADIUS, _MOST_RADIUS = 2.4, 14
# For a disk of radius 1, in cycles a pixel: the main lobe's flank, then zero, peak, zero, peak.
_LANDMARKS = np.array([0.42, 0.61, 0.817, 1.116, 1.34])
_DIP_WIDTH = 4  # pixels


class Sizes(NamedTuple):
    length: float | None
    angle: float | None
    radius: float | None


class Rings(NamedTuple):
    """The disk that fits best. Depths are natural logarithms of amplitude."""

    radius: float
    # Over all directions and over the strongest: about 0 where there are no rings.
    depths: tuple[float, float]
    features: Array  # saved models depend on these


class Dip(NamedTuple):
    """The straight motion that fits best."""

    length: float
    angle: float
    lead: float  # its depth over that of the deepest dip elsewhere


def find_rings(spectrum: Array) -> Rings:
    """Fit a disk, and see whether the spectrum really falls and rises where its rings would be."""
    around = polar(spectrum, _FINE, ANGLES - np.pi / 2)
    radii, ripples = _disk_ripples()
    measurable = (radii >= _LEAST_RADIUS) & (radii <= _MOST_RADIUS)
    matches = ripples[measurable] @ around.mean(axis=1)
    radius = round(float(radii[measurable][matches.argmax()]), 2)

    # Under a motion, or on a barcode, the rings rise above the noise in a few directions only.
    landmarks = _LANDMARKS * TILE / radius
    strength = around[(landmarks[1] < _FINE) & (landmarks[-1] > _FINE)].mean(axis=0)
    strongest = np.argsort(strength)[-len(ANGLES) // 3 :]
    overall = _swings(around.mean(axis=1), landmarks)
    swings = _swings(around[:, strongest].mean(axis=1), landmarks)
    features = np.r_[np.log(radius), matches.max(), overall, swings]
    return Rings(radius, (_depth(*overall), _depth(*swings)), features)


def any_radius(spectrum: Array) -> float:
    """Return the radius of the disk that fits best, however badly, as the first edition does."""
    radii, ripples = _disk_ripples()
    profile = polar(spectrum, _FINE, ANGLES - np.pi / 2).mean(axis=1)
    return float(radii[np.argmax(ripples @ profile)])


def find_dip(spectrum: Array, *, defocused: bool) -> Dip:
    """Find the deepest dip in the cepstrum."""
    # Near the middle the cepstrum is the scene's own; a defocus leaves only low frequencies.
    band, middle = (0.16, 8) if defocused else (0.3, 6)
    lags, angles = np.arange(3.5, 48, 0.25), np.arange(360) * np.pi / 360
    depths = -polar(directed_cepstrum(spectrum, band), lags, angles, order=3)
    depths *= 1 - np.exp(-((lags[:, None] / middle) ** 4))
    lag, angle = np.unravel_index(depths.argmax(), depths.shape)

    places = lags[:, None] * np.exp(1j * angles)
    deepest = places[lag, angle]
    elsewhere = np.minimum(np.abs(places - deepest), np.abs(places + deepest)) > _DIP_WIDTH
    lead = depths[lag, angle] / max(depths[elsewhere].max(), 1e-9)
    return Dip(float(lags[lag]), float(angles[angle]), float(lead))


def _depth(first_zero: float, peak: float, second_zero: float) -> float:
    """A disk's first zero is about twice as deep as the swings after it. None may be missing."""
    return float(min(first_zero / 2, (peak + second_zero) / 2, 2 * peak))


def _swings(profile: Array, landmarks: Array) -> Array:
    """How far the zero, the peak and the zero each stand out from a line through its neighbours."""
    # A scene's own amplitude falls about as 1 / frequency.
    levels = np.interp(landmarks, _FINE, profile + np.log(_FINE))
    along = (landmarks[1:-1] - landmarks[:-2]) / (landmarks[2:] - landmarks[:-2])
    lines = levels[:-2] + along * (levels[2:] - levels[:-2])
    return (levels[1:-1] - lines) * [-1, 1, -1]


@cache
def _disk_ripples() -> tuple[Array, Array]:
    """Return radii, and for each a filter that finds its ripples in a radial log spectrum."""
    radii = np.arange(1.2, 20, 0.05)
    phases = 2 * np.pi * np.outer(radii, _FINE) / TILE
    # The tiles' window smears each zero, and the noise takes over where the disk lets little by.
    power = ndimage.gaussian_filter1d((2 * special.j1(phases) / phases) ** 2, 1.5, axis=1)
    spectra = np.log(power / _FINE**2 + 2e-7)
    filters = []
    for radius, spectrum in zip(radii, spectra, strict=True):
        period = TILE / radius
        ripple = spectrum - ndimage.gaussian_filter1d(spectrum, period / 3, mode="nearest")
        ripple *= np.minimum(_FINE * 2 / period, 1) ** 4
        ripple -= ndimage.gaussian_filter1d(ripple, period / 3, mode="reflect")
        filters.append(ripple / np.linalg.norm(ripple))
    return radii, np.array(filters)
