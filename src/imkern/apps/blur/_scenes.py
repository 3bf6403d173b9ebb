"""Made-up sharp scenes, which teach the networks that not every picture is a code.

They are heaps of overlapping shapes of every size, which have the spectrum and the edges of
everyday photographs. Some are nearly bare, and some have soft shadows.
"""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy import fft, ndimage

from ..._core.arrays import Array

_FINENESS = 2  # shapes are drawn this much larger and then shrunk, to smooth their edges
_CORNERS = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
_OVAL = np.exp(2j * np.pi * np.arange(16) / 16)


def scene(side: int, rng: np.random.Generator) -> Array:
    """Return a square of greys from 0 to 255."""
    canvas = Image.new("L", (_FINENESS * side,) * 2, 128)
    if rng.random() < 0.4:  # shadows, or a background out of focus
        small = canvas.reduce(4)
        _scatter(small, int(log_uniform(5, 60, rng)), rng)
        small = small.filter(ImageFilter.GaussianBlur(log_uniform(1.5, 8, rng)))
        canvas = small.resize(canvas.size, Image.Resampling.BILINEAR)
    _scatter(canvas, int(log_uniform(12, 1500, rng)), rng)
    if rng.random() < 0.4:
        canvas = canvas.point(128 + (np.arange(256) - 128) * rng.uniform(0.2, 1))
        _add_poles(canvas, rng)
    greys = np.asarray(canvas.resize((side, side), Image.Resampling.LANCZOS), np.float32) - 128
    contrast = np.exp(rng.uniform(0, 0.7) * _clouds(side, 2.5, rng)) * log_uniform(0.3, 1.4, rng)
    shading = rng.uniform(0, 30) * _clouds(side, rng.uniform(2.2, 3.2), rng)
    texture = log_uniform(0.5, 15, rng) * _clouds(side, rng.uniform(0.7, 1.3), rng)
    lit = rng.uniform(70, 170) + contrast * (greys + texture) + shading
    lens = rng.uniform(0, 0.7)
    return ndimage.gaussian_filter(lit, lens).clip(0, 255)


def log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    """Draw a number that is as likely to lie in one octave as in another."""
    return float(low * (high / low) ** rng.random())


def _scatter(canvas: Image.Image, count: int, rng: np.random.Generator) -> None:
    """Draw ovals, boxes and lines. As in a room, many of them are level or upright."""
    smallest = _FINENESS * log_uniform(1.5, 12, rng) * (1 + 60 / count)
    sizes = np.minimum(smallest / (1 - rng.random(count)) ** 0.8, canvas.width / 3)
    centres = canvas.width * (rng.random(count) + 1j * rng.random(count))
    level = rng.choice([0, rng.uniform(0, np.pi)]) + rng.normal(0, 0.05, count)
    level += np.pi / 2 * (rng.random(count) < rng.uniform(0.15, 0.85))
    aligned = rng.random(count) < rng.random()
    angles = np.where(aligned, level, rng.uniform(0, np.pi, count))
    stretches = np.exp(np.abs(rng.normal(0, rng.uniform(0.3, 1.3), count)))
    greys = rng.normal(128, 50, count).clip(0, 255)

    draw = ImageDraw.Draw(canvas)
    for number in range(count):
        outline = _CORNERS if aligned[number] else _OVAL
        outline = outline.real * stretches[number] + 1j * outline.imag / stretches[number]
        outline = centres[number] + sizes[number] * outline * np.exp(1j * angles[number])
        draw.polygon(outline.view(float).tolist(), int(greys[number]))


def _add_poles(canvas: Image.Image, rng: np.random.Generator) -> None:
    """Draw a few long, bold bars that run much the same way, which could be taken for a motion."""
    draw, way = ImageDraw.Draw(canvas), rng.uniform(0, np.pi)
    for _ in range(rng.integers(1, 9)):
        centre = canvas.width * complex(*rng.random(2))
        reach = canvas.width * rng.uniform(0.2, 1) * np.exp(1j * rng.normal(way, 0.15))
        ends = np.array([centre - reach, centre + reach]).view(float).tolist()
        draw.line(ends, int(rng.integers(256)), int(_FINENESS * log_uniform(1.5, 60, rng)))


def _clouds(side: int, slope: float, rng: np.random.Generator) -> Array:
    """Noise of unit deviation, whose amplitude falls as this power of the frequency."""
    cycles = side * np.hypot(fft.fftfreq(side)[:, None], fft.rfftfreq(side)).astype(np.float32)
    white = rng.standard_normal((*cycles.shape, 2), np.float32).view(np.complex64)[..., 0]
    clouds = fft.irfft2(white * (cycles + 1) ** -float(slope), (side, side))
    return (clouds - clouds.mean()) / clouds.std()
