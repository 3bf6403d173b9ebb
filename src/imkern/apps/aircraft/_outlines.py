"""Comparing silhouettes: lay each known outline over the new one, and see how well it fits.

Points are complex numbers, column + i row, about the middle of the square.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from ..._core.arrays import Array
from ._descriptors import upright
from ._silhouettes import MIDDLE, SIDE, Craft, polar

_POINTS = 256
_CANDIDATES = 48
_TOLERANCES = (6, 6, 4, 4, 3, 2, 2, 1.5, 1, 1, 1, 1)  # in pixels, for each round of fitting
LIMIT = 2.0  # the mismatch beyond which an object is unknown


class Shapes(NamedTuple):
    """Each field has the aircraft on its first axis."""

    outline: Array  # points on it
    inside: Array  # points within it
    distance: Array  # an image of the signed distance to the outline
    grey: Array
    rings: Array  # the spectra of the silhouette's rings
    upright: Array  # the silhouette along its mirror axis, either end first

    @classmethod
    def of(cls, crafts: Iterable[Craft]) -> "Shapes":
        return cls(*(np.stack(field) for field in zip(*map(_measure, crafts), strict=True)))


def mismatches(craft: Craft, known: Shapes) -> Array:
    """Return how badly each known aircraft fits: 0 if perfectly, and infinity if not tried."""
    # The second is its mirror image, since shadows and slant can fall either way.
    views = Shapes.of([craft, Craft(craft.cover[::-1], craft.grey[::-1])])
    view, match, angle = _candidates(views, known)
    turn, skew, shift = _fit(views.outline[view], known.distance, match, np.exp(1j * angle))

    def forward(z: Array) -> Array:
        return turn * z + skew * z.conj() + shift

    moved = known.outline[match] - shift
    back = (turn.conj() * moved - skew * moved.conj()) / (abs(turn) ** 2 - abs(skew) ** 2)
    gaps = np.c_[
        _at(known.distance, match, forward(views.outline[view])), _at(views.distance, view, back)
    ]
    inside = forward(views.inside[view])
    shared = _at(known.distance, match, inside) < -0.5
    alike = _correlation(
        _at(views.grey, view, views.inside[view]), _at(known.grey, match, inside), shared
    )
    # The logarithm keeps a missing part from outweighing a close fit elsewhere.
    costs = np.log1p((2 * gaps) ** 2).mean(axis=1) * (1.02 - alike) ** 0.25 * (1 + 0.03 * view)
    least = np.full(len(known.outline), np.inf)
    np.fmin.at(least, match, costs)
    # The fit forgives a stretch, but proportions tell types apart.
    unlike = np.square(views.upright[0, :, None] - known.upright[:, 0]).sum(axis=2).min(axis=0)
    return least * (unlike / 6 + 0.1) ** 0.25


def _measure(craft: Craft) -> tuple[Array, ...]:
    cover = np.pad(craft.cover[1:-1, 1:-1] / np.float32(255), 1)
    body = cover > 0.5
    far = ndimage.distance_transform_edt(~body) - ndimage.distance_transform_edt(body)
    distance = np.where(np.abs(far) > 1, far - 0.5 * np.sign(far), 0.5 - cover)
    distance = ndimage.gaussian_filter(distance, 0.5).astype(np.float32)

    crossings = []
    for axis, step in enumerate([1j, 1]):
        after = np.roll(distance, -1, axis)
        y, x = where = np.nonzero((distance < 0) != (after < 0))
        crossings.append(x + 1j * y + step * distance[where] / (distance[where] - after[where]))
    y, x = np.nonzero(distance <= max(-1, distance.min() / 2))
    outline, inside = (
        points[np.linspace(0, len(points) - 1, count).astype(int)] - MIDDLE * (1 + 1j)
        for points, count in [(np.concatenate(crossings), _POINTS), (x + 1j * y, 2 * _POINTS)]
    )
    grey, weight = (ndimage.gaussian_filter(layer, 0.8) for layer in (craft.grey * cover, cover))
    rings = polar(cover)
    spectra = fft.rfft(rings / np.linalg.norm(rings))
    return outline, inside, distance, grey / (weight + 1e-6), spectra, upright(craft)


def _candidates(views: Shapes, known: Shapes) -> tuple[Array, Array, Array]:
    """Return the views, known aircraft and angles at which the silhouettes overlap most."""
    overlap = fft.irfft(np.einsum("vrf,krf->vkf", views.rings.conj(), known.rings))
    peaks = overlap == ndimage.maximum_filter1d(overlap, 11, mode="wrap")
    best = np.argsort(np.where(peaks, -overlap, 0), axis=None, kind="stable")[:_CANDIDATES]
    view, match, step = np.unravel_index(best, overlap.shape)
    return view, match, 2 * np.pi * step / overlap.shape[2]


def _fit(points: Array, distances: Array, match: Array, turn: Array) -> list[Array]:
    """Find z → turn z + skew z̄ + shift that brings the points onto each outline.

    By Gauss-Newton steps. Far points count for little, so a missing part doesn't pull.
    """
    basis = np.stack([points, points.conj(), np.ones_like(points)], axis=2)
    found = np.stack([turn, 0 * turn, 0 * turn], axis=1)
    stiffness = np.repeat([0, 1e3, 0], 2)
    for tolerance in _TOLERANCES:
        moved = (basis @ found[..., None])[..., 0]
        gap, slope = _at(distances, match, moved), _slope(distances, match, moved)
        jacobian = (slope[..., None] * basis.conj()).view(float)
        weighted = jacobian.swapaxes(1, 2) / (1 + (gap[:, None] / tolerance) ** 2)
        pull = weighted @ gap[..., None] + (stiffness * found.view(float))[..., None]
        # The damping keeps a poor match from shrinking to a point on the outline.
        damping = np.diag(stiffness + np.repeat([2e4, 2e4, 5], 2))
        found = found - np.linalg.solve(weighted @ jacobian + damping, pull)[..., 0].view(complex)
    return list(found.T[..., None])


def _corners(images: Array, which: Array, points: Array) -> tuple[Array, ...]:
    y, x = (np.clip(part + MIDDLE, 0, SIDE - 1.001) for part in (points.imag, points.real))
    first = (which[:, None] * SIDE + y.astype(int)) * SIDE + x.astype(int)
    return *(images.take(first + step) for step in (0, 1, SIDE, SIDE + 1)), y % 1, x % 1


def _at(images: Array, which: Array, points: Array) -> Array:
    """Interpolate row i of the points in ``images[which[i]]``."""
    a, b, c, d, y, x = _corners(images, which, points)
    return (a + (b - a) * x) * (1 - y) + (c + (d - c) * x) * y


def _slope(images: Array, which: Array, points: Array) -> Array:
    a, b, c, d, y, x = _corners(images, which, points)
    return (b - a) * (1 - y) + (d - c) * y + 1j * ((c - a) * (1 - x) + (d - b) * x)


def _correlation(first: Array, second: Array, used: Array) -> Array:
    """Of each row. It falls to 0 where either is so flat that it shows only noise."""
    weights = used / np.maximum(used.sum(axis=1, keepdims=True), 1)
    first, second = (x - np.sum(x * weights, axis=1, keepdims=True) for x in (first, second))
    spreads = [np.sum(x * x * weights, axis=1) + 1 for x in (first, second)]
    return np.sum(first * second * weights, axis=1) / np.sqrt(spreads[0] * spreads[1])
