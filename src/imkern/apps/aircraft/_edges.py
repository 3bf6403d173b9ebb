"""The edges in stacks of square views, and how they are described for comparing.

An edge is a complex number. Its angle is twice the gradient's, so a dark aircraft on pale concrete
has the same edges as a pale one on grass. Its length is its strength, from 0 to 1.
"""

from functools import cache

import numpy as np
from scipy import fft, ndimage

from ..._core.arrays import Array

# Lightness, red against green and yellow against blue. Colour counts for three times as much as
# lightness: paint differs from the ground in colour, and a shadow mostly in lightness.
_OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [1.5, -1.5, 0], [0.86, 0.86, -1.72]], np.float32)
_SIGMA = 0.7  # of the Gaussian that the gradient is taken with, in pixels
# An edge has half strength when its gradient is the sum of these three.
_OF_NEARBY = 0.6  # times the mean gradient nearby, so that faint outlines count like hard shadows
_OF_ALL = 0.2  # times the view's mean gradient, so that smooth ground stays quiet
_ROUNDING = 0.5  # grey levels a pixel, which rounding alone can make
_NEARBY = 1 / 16  # the Gaussian's σ, as a share of the view's side
_RIDGES = 0.5  # the length of a description's third part, beside 1 for each of the others


def edges(views: Array) -> Array:
    """Return complex64 (views, side, side), with 0 where the picture has no pixel."""
    count, side = views.shape[:2]
    layers = np.moveaxis(views, 3, 0).astype(np.float32, order="C")
    present = (layers[3] > 200).astype(np.float32)
    colours = (_OPPONENTS @ layers[:3].reshape(3, -1)).reshape(3, count, side, side)
    smooth, slope = _gaussian(side, _SIGMA), _gaussian(side, _SIGMA, order=1)
    dx, dy = smooth @ colours @ slope.T, slope @ colours @ smooth.T
    real = (dx * dx - dy * dy).sum(axis=0) * present
    imaginary = 2 * (dx * dy).sum(axis=0) * present

    energy = np.sqrt(real * real + imaginary * imaginary)
    gradient, sigma = np.sqrt(energy), side * _NEARBY
    nearby = blurred(gradient, sigma) / (blurred(present, sigma) + 1e-3)
    overall = _total(gradient) / (_total(present) + 1)
    half = _OF_NEARBY * nearby + _OF_ALL * overall + _ROUNDING
    gain = 1 / (energy + half * half)
    return _complex(real * gain, imaginary * gain)


def mirrored(fields: Array) -> Array:
    """Return the edges that the views would have with left and right swapped."""
    return fields[..., ::-1].conj()


def symmetric(fields: Array) -> Array:
    return (fields + mirrored(fields)) / 2


def blurred(fields: Array, sigma: float) -> Array:
    """Apply a Gaussian. For such small images, two matrix products are the fastest way."""
    if np.iscomplexobj(fields):
        return _complex(blurred(fields.real, sigma), blurred(fields.imag, sigma))
    matrix = _gaussian(fields.shape[-1], sigma)
    return matrix @ np.ascontiguousarray(fields) @ matrix.T


def without_lines(fields: Array, cycles: float = 4, corners: float = 2.5) -> Array:
    """Play down long straight edges, which any runway has and any aircraft's side would fit.

    Waves of fewer than `cycles` across the view are weakened. A straight edge is made only of
    waves that travel along its gradient; all others come from ends, corners and curves, and are
    multiplied by `corners`.
    """
    own, opposite = _line_filters(fields.shape[-1], cycles, corners)
    return fft.ifft2(fft.fft2(fields) * own + fft.fft2(fields.conj()) * opposite)


def described(fields: Array, weights: Array) -> Array:
    """Return a unit row for each view. The product of two rows is how alike they are, up to 1.

    It has three parts: the edges' directions; the same with the angle doubled again, which tells
    a few degrees of sweep apart; and where there are edges at all.
    """
    strength = np.abs(fields)
    directions = without_lines(blurred(fields, _SIGMA) * weights)
    finer = blurred(fields * fields * (1 / (strength + 1e-6)), _SIGMA) * weights
    ridges = (strength - blurred(strength, 3)) * (strength > 0) * weights
    parts = [unit_rows(directions), unit_rows(finer), _RIDGES * unit_rows(ridges)]
    return unit_rows(np.hstack(parts))


def detail(fields: Array, weights: Array) -> Array:
    """Return how much each view holds besides long straight edges."""
    return np.linalg.norm(rows(without_lines(blurred(fields, _SIGMA) * weights)), axis=1)


def rows(fields: Array) -> Array:
    """Flatten each image, with a complex number as two real ones."""
    return np.ascontiguousarray(fields).reshape(len(fields), -1).view(np.float32)


def unit_rows(fields: Array) -> Array:
    flat = rows(fields)
    return flat / np.sqrt(np.vecdot(flat, flat) + 1e-9)[:, None]


def _total(images: Array) -> Array:
    return images.sum(axis=(1, 2), keepdims=True)


def _complex(real: Array, imaginary: Array) -> Array:
    both = np.empty(real.shape, np.complex64)
    both.real, both.imag = real, imaginary
    return both


@cache
def _gaussian(side: int, sigma: float, order: int = 0) -> Array:
    identity = np.eye(side, dtype=np.float32)
    return ndimage.gaussian_filter1d(identity, sigma, axis=0, order=order, mode="nearest")


@cache
def _line_filters(side: int, cycles: float, corners: float) -> tuple[Array, Array]:
    """Return the factors for the spectra of a field and of its conjugate."""
    frequencies = fft.fftfreq(side, 1 / side)
    waves = frequencies + 1j * frequencies[:, None]
    high_pass = np.abs(waves) / np.hypot(np.abs(waves), cycles)
    own = high_pass * (1 + corners) / 2
    opposite = high_pass * (1 - corners) / 2 * np.exp(4j * np.angle(waves))
    return own.astype(np.float32), opposite.astype(np.complex64)
