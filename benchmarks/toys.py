"""Synthetic inputs for the applications' tests and the manual's pictures."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from imkern._core.arrays import Array

# Each type's half span, the sweep of its wings, their chord, where they start, and its half tail.
AIRCRAFT = {
    "airliner": (0.47, 0.22, 0.16, 0.36, 0.17),
    "delta": (0.3, 0.46, 0.5, 0.4, 0.04),
    "trainer": (0.5, 0.02, 0.17, 0.27, 0.2),
    "fighter": (0.29, 0.25, 0.32, 0.42, 0.2),
}


def clouds(rng: np.random.Generator, shape: tuple[int, ...], *scales: float) -> Array:
    """Smooth noise with a deviation of 1, at several scales."""
    layers = [ndimage.gaussian_filter(rng.normal(size=shape), s, mode="wrap") for s in scales]
    return np.sum([layer / layer.std() for layer in layers], axis=0) / np.sqrt(len(scales))


def farmland(rng: np.random.Generator, side: int = 60, bands: int = 30) -> tuple[Array, Array]:
    """A cube whose five classes, with gaps in their ids, differ by less than its noise."""
    sites, places = rng.uniform(0, side, (15, 2)), np.indices((side, side)).T
    classes = np.linalg.norm(places[:, :, None] - sites, axis=3).argmin(axis=2) % 5
    spectra = 900 + np.array([25 * clouds(rng, (bands,), 3) for _ in range(5)])
    cube = spectra[classes] + rng.normal(0, 50, (side, side, bands))
    return cube.astype(np.int16), np.array([1, 4, 5, 20, 300])[classes]


def code(rng: np.random.Generator, side: int = 320) -> Array:
    """A sharp picture of something like a QR code, askew."""
    modules = Image.fromarray(rng.random((count := int(rng.integers(25, 50)), count)) < 0.5)
    large = modules.convert("L").resize((3 * side,) * 2, Image.Resampling.NEAREST)
    small = large.rotate(rng.uniform(0, 90), fillcolor=255).reduce(3)
    return (30 + 0.75 * np.asarray(small) + rng.normal(0, 1, (side, side))).astype(np.uint8)


def aircraft(rng: np.random.Generator, kind: str, side: int = 300) -> Array:
    """An RGBA cut-out. Each airframe has its own paint, and slightly its own proportions."""
    span, sweep, chord, root, tail = AIRCRAFT[kind] * rng.uniform(0.97, 1.03, 5)
    wing = [(0.045, root), (span, root + sweep), (span, root + sweep + 0.06), (0.045, root + chord)]
    half = [(0, 0.02), (0.045, 0.14), *wing, (0.03, 0.87), (tail, 0.94), (tail, 0.98), (0, 0.96)]
    outline = [(0.5 + x * 0.9, y) for x, y in half] + [(0.5 - x * 0.9, y) for x, y in half[::-1]]
    ImageDraw.Draw(shape := Image.new("L", (2 * side,) * 2)).polygon(
        [(2 * side * x, 2 * side * y) for x, y in outline], 255
    )
    paint = (rng.uniform(170, 210) + 16 * clouds(rng, (side, side), 9)).clip(0, 255)
    return np.dstack([paint, paint, paint, shape.reduce(2)]).astype(np.uint8)


def field(rng: np.random.Generator, shape: tuple[int, int], roughness: float = 10) -> Array:
    """Crop rows at some angle."""
    angle, (y, x) = rng.uniform(0, np.pi), np.indices(shape)
    across = (y * np.cos(angle) + x * np.sin(angle)).astype(int)
    rows = clouds(rng, (2 * sum(shape),), 4, 12)[across]
    light = (
        1 + 0.1 * rows + 0.02 * clouds(rng, shape, 40) + roughness / 150 * clouds(rng, shape, 0.8)
    )
    return (light[..., None] * [160, 138, 104]).clip(0, 255).astype(np.uint8)


def terrain(
    rng: np.random.Generator, kind: str, shape: tuple[int, int] = (240, 320), grain: float = 1
) -> Array:
    """Mottled ground: "woodland", "desert" or "snow"."""
    dark, middle, light, other = {
        "woodland": [(20, 30, 18), (62, 92, 44), (140, 165, 90), (92, 70, 44)],
        "desert": [(110, 82, 55), (196, 164, 118), (232, 208, 168), (150, 130, 92)],
        "snow": [(120, 126, 136), (222, 226, 234), (250, 250, 252), (196, 200, 208)],
    }[kind]
    tone, mix = (clouds(rng, shape, *np.multiply([1.5, 4, 10], grain)) for _ in range(2))
    base = np.dstack(
        [np.interp(tone, [-2, 0, 2], c) for c in zip(dark, middle, light, strict=True)]
    )
    return (base + (other - base) * np.clip(2 * mix - 1, 0, 1)[..., None]).astype(np.uint8)
