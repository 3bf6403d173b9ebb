"""Random point spread functions, shaped as hands and lenses make them."""

import math

import numpy as np
from scipy import ndimage

from ..._core.arrays import Array

_SAMPLES = 400  # along a path
_ROOM = 8  # pixels round a kernel, for softening and sharpening it


def shake(length: float, rng: np.random.Generator) -> Array:
    """A hand's path, which bends and lingers. It spreads light as far as a line of this length."""
    heading = rng.uniform(0, 2 * np.pi) + rng.uniform(0, 0.6) * _wander(rng)
    speed = np.exp(rng.uniform(0, 1.1) * _wander(rng))
    path = np.cumsum(speed * np.exp(1j * heading))
    path *= length / math.sqrt(12) / path.std()  # an even line's deviation is its length over √12
    path -= np.median(path.real) + 1j * np.median(path.imag)
    path = path[np.abs(path) <= 0.7 * length]  # leave out a long, faint tail
    places = np.stack([path.imag, path.real])
    reach = math.ceil(np.abs(places).max()) + _ROOM
    gaps = np.abs(places[..., None] - np.arange(-reach, reach + 1))
    rows, columns = np.maximum(1 - gaps, 0)
    return _processed(rows.T @ columns, rng.uniform(0, 0.8), rng)


def bokeh(radius: float, softness: float, rng: np.random.Generator) -> Array:
    """A lens's disk: slightly oval, brighter or darker at its rim, and softened by a Gaussian."""
    reach = math.ceil(1.1 * radius + 2 * softness) + _ROOM
    steps = np.arange(-reach, reach + 1)
    places = (steps + 1j * steps[:, None]) * np.exp(1j * rng.uniform(0, np.pi))
    stretch = rng.uniform(1, 1.08)
    distances = np.hypot(places.real * stretch, places.imag / stretch)
    cover = np.clip(radius + 0.5 - distances, 0, 1)
    rim = np.exp(rng.uniform(-1.2, 0.8) * np.minimum(distances / radius, 1) ** 2)
    return _processed(cover * rim, softness, rng)


def _wander(rng: np.random.Generator) -> Array:
    """A smooth random curve, of a few slow waves, whose deviation is about 1."""
    waves = np.arange(1, 6)
    time = np.linspace(0, np.pi, _SAMPLES)[:, None]
    phases = rng.uniform(0, 2 * np.pi, len(waves))
    return np.cos(waves * time + phases) @ (rng.standard_normal(len(waves)) / waves)


def _processed(kernel: Array, softness: float, rng: np.random.Generator) -> Array:
    """Soften as a lens does, and then perhaps sharpen as a camera does."""
    kernel = ndimage.gaussian_filter(kernel, softness)
    amount = max(0, rng.uniform(-0.7, 1))
    kernel += amount * (kernel - ndimage.gaussian_filter(kernel, rng.uniform(1, 2)))
    return kernel / kernel.sum()
