"""The coarse search: where, how large and at what heading each template fits a scene best.

Round windows of every size are laid all over the scene, and their edges are sampled on rings. A
turn only shifts a ring, so the rings' Fourier series give the correlation at all headings at once.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..._core.arrays import Array
from .._progress import tracked
from ._edges import blurred, edges, without_lines
from ._scenes import Scene, frame

MARGIN = 1.12  # a view reaches this many times as far as the aircraft in it
_RADIUS = 14  # of a window, in pixels of the shrunken scene
_SUBPIXELS = 3  # rings are sampled to a third of a pixel
_STEP = 5  # between windows, in subpixels
_SMALLEST, _LARGEST = 0.17, 0.8  # radii, as shares of the scene's side
_SIZES = 13  # which makes each about 14% larger than the last
SIZE_PRIOR = 0.25  # a power of the radius: there are more small windows to fit by chance
_RINGS, _HEADINGS, _HARMONICS = 11, 64, 19
_QUIET = 2.0  # added to a window's norm, so that a nearly empty one can't fit by one stray line
_WINDOWS_AT_ONCE = 64  # so that their correlations stay in the cache

_RADII = np.arange(1, _RINGS + 1, dtype=np.float32) / _RINGS  # also each ring's share of the area
_ANGLES = 2 * np.pi * np.arange(_HEADINGS) / _HEADINGS
_POINTS = _RADII[:, None] * np.exp(1j * _ANGLES)
_PHASES = np.outer(np.arange(_HARMONICS), _ANGLES)
# Each harmonic's real and imaginary part, over the headings: (harmonics, 2, headings).
_WAVES = np.stack([np.cos(_PHASES), -np.sin(_PHASES)], axis=1).astype(np.float32)


class Places(NamedTuple):
    scores: Array
    frames: Array


def template_spectra(fields: Array) -> Array:
    """Prepare the weighted edges of upright aircraft: (harmonics, 2, templates, 4 × rings)."""
    side = fields.shape[-1]
    radius = side / 2 / MARGIN
    fields = without_lines(fields, cycles=3, corners=1.7)
    points = _POINTS * radius + (side - 1) / 2 * (1 + 1j)
    samples = [
        ndimage.map_coordinates(field, [points.imag, points.real], order=1)
        for field in blurred(fields, 0.6 * radius / _RADIUS)
    ]
    spectra, norms = _ring_spectra(np.stack(samples, axis=1))
    spectra = spectra.reshape(_HARMONICS, 2, 2, _RINGS, -1) * _RADII[:, None] / (norms + 1e-6)
    spectra[0] /= 2  # every other harmonic also stands for its negative
    # Multiplying a + ib by this template's conjugate, c - id, gives (ac + bd) + i(bc - ad).
    c, d = spectra.reshape(_HARMONICS, 2, 2 * _RINGS, -1).transpose(1, 0, 3, 2)
    return np.stack([np.dstack([c, d]), np.dstack([-d, c])], axis=1)


def search(scene: Scene, templates: Array, workers: int) -> Places:
    """Return the best place for each template, at each size: both fields are (sizes, templates)."""
    side = max(np.sqrt(scene.rows * scene.columns), scene.longer / 2)
    radii = np.geomspace(_SMALLEST * side, _LARGEST * scene.longer, _SIZES)
    found = tracked(lambda r: _search_size(scene, templates, r), list(radii), "", None, workers)
    return Places(*(np.stack(field) for field in zip(*found, strict=True)))


def _search_size(scene: Scene, templates: Array, radius: float) -> Places:
    field, indices, centres = _windows(scene, radius)
    ring_indices = _flat_indices(_POINTS * _RADIUS * _SUBPIXELS, field)[:, None]
    count = templates.shape[2]
    everyone = np.arange(count)
    scores = np.full(count, -np.inf)
    windows, headings = np.zeros((2, count), int)
    for first in range(0, len(indices), _WINDOWS_AT_ONCE):
        samples = field.take(ring_indices + indices[first : first + _WINDOWS_AT_ONCE, None])
        spectra, norms = _ring_spectra(samples)
        products = templates.reshape(_HARMONICS, 2 * count, -1) @ (spectra / (norms + _QUIET))
        correlations = _WAVES.reshape(-1, _HEADINGS).T @ products.reshape(2 * _HARMONICS, -1)
        correlations = correlations.reshape(_HEADINGS, count, -1)

        window = correlations.max(axis=0).argmax(axis=1)
        heading = correlations[:, everyone, window].argmax(axis=0)
        score = correlations[heading, everyone, window]
        better = score > scores
        scores[better], headings[better] = score[better], heading[better]
        windows[better] = first + window[better]
    places = zip(centres[windows], _ANGLES[headings], strict=True)
    frames = [frame(centre, radius * MARGIN, angle) for centre, angle in places]
    return Places(scores * radius**SIZE_PRIOR, np.stack(frames))


def _windows(scene: Scene, radius: float) -> tuple[Array, Array, Array]:
    """Return the edges at every subpixel, and the windows' centres in that and in the scene."""
    pixel = radius / _RADIUS
    side = 2 * int(scene.longer / pixel / 2 + 3)
    view = scene.views(frame(scene.middle, side * pixel / 2)[None], side)
    (field,), enlarge = blurred(edges(view), 0.4), _enlarging(side)
    fine = enlarge @ field.real @ enlarge.T + 1j * (enlarge @ field.imag @ enlarge.T)
    fine = np.pad(fine, _SUBPIXELS * _RADIUS)

    def offsets(length: int) -> Array:
        """An aircraft may be cut by the border, but its centre is half a radius inside."""
        room = (length - radius) / 2 / pixel * _SUBPIXELS
        steps = max(int(room / _STEP), 3)
        return _STEP * np.arange(-steps, steps + 1)

    shifts = (offsets(scene.columns) + 1j * offsets(scene.rows)[:, None]).ravel()
    indices = _flat_indices(shifts + len(fine) // 2 * (1 + 1j), fine)
    return fine, indices, scene.middle + shifts * pixel / _SUBPIXELS


def _flat_indices(points: Array, field: Array) -> Array:
    return points.imag.round().astype(int) * field.shape[1] + points.real.round().astype(int)


def _ring_spectra(samples: Array) -> tuple[Array, Array]:
    """From edges (rings, windows, headings) to real (harmonics, 4 × rings, windows), and norms."""
    parts = samples.view(np.float32)
    spectra = _ring_transform() @ parts.reshape(-1, 2 * _HEADINGS).T
    return spectra.reshape(_HARMONICS, 4 * _RINGS, -1), np.sqrt(_RADII @ np.vecdot(parts, parts))


@cache
def _ring_transform() -> Array:
    """Return the matrix from a ring's edges, as pairs of reals, to its two Fourier series.

    Edges are measured from the radius, so that they stay the same as the window turns. One series
    is of those along or across the radius, and the other of those at 45° to it.
    """
    radial = np.exp(2j * _ANGLES) * np.array([[1], [1j]])
    return (_WAVES[:, :, None] * radial).astype(np.complex64).reshape(-1, _HEADINGS).view("f4")


@cache
def _enlarging(side: int) -> Array:
    """Return the matrix that interpolates a column of pixels at every subpixel."""
    places = np.arange(_SUBPIXELS * side + 1) / _SUBPIXELS - 0.5
    return np.maximum(1 - np.abs(places[:, None] - np.arange(side)), 0).astype(np.float32)
