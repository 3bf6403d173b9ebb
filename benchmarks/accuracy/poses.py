"""New pictures of an aircraft, from its RGBA cut-out or from a photograph."""

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from benchmarks.toys import clouds
from imkern._core.arrays import Array


def pose(
    cutout: Array,
    rng: np.random.Generator,
    noise: float = 0,
    gain: bool = False,
    cut: float = 0,
    ground: bool = False,
) -> Array:
    """Turn, shift and scale to 100 to 300 pixels; then any of the other changes.

    `cut` is the share of the area that a straight line at any angle takes off. With `ground`, the
    result is RGB on a plain colour, and the noise covers that too.
    """
    picture = Image.fromarray(cutout)
    scale = rng.uniform(100, 300) / max(picture.size)
    picture = picture.resize(
        [round(side * scale) for side in picture.size], Image.Resampling.LANCZOS
    )
    picture = picture.rotate(rng.uniform(0, 360), Image.Resampling.BICUBIC, expand=True)
    layers = np.pad(np.asarray(picture, float), [*rng.integers(4, 40, (2, 2)), (0, 0)])
    rgb, alpha = layers[..., :3] * (rng.uniform(0.7, 1) if gain else 1), layers[..., 3:]
    if cut:
        angle, (y, x) = rng.uniform(0, 2 * np.pi), np.indices(alpha.shape[:2])
        along = y * np.sin(angle) + x * np.cos(angle)
        alpha[along < np.quantile(along[alpha[..., 0] > 127], cut)] = 0
    if ground:
        rgb += (rng.uniform(0, 140, 3) - rgb) * (1 - alpha / 255)
    rgb += rng.normal(0, noise, alpha.shape)
    return (rgb if ground else np.dstack([rgb, alpha])).round().clip(0, 255).astype(np.uint8)


def markings(rng: np.random.Generator, side: int) -> Array:
    """Four painted lines and eight vehicles, as changes of grey."""
    drawing = ImageDraw.Draw(image := Image.new("F", (side, side)))

    def box(length: float, width: float, grey: float) -> None:
        middle, heading = complex(*rng.uniform(0, side, 2)), np.exp(2j * np.pi * rng.random())
        corners = [complex(length * x, width * y) for x, y in [(1, 1), (1, -1), (-1, -1), (-1, 1)]]
        points = middle + heading * side * np.array(corners) / 2
        drawing.polygon([(point.real, point.imag) for point in points], grey)

    for _ in range(4):
        box(3, 0.008, rng.uniform(-50, 60))
    for _ in range(8):
        box(length := rng.uniform(0.03, 0.1), length / 2, rng.uniform(-90, 90))
    return ndimage.gaussian_filter(np.asarray(image), side / 400)


def apron(rng: np.random.Generator, side: int = 240) -> Array:
    """Empty concrete, in RGB, with stains, lines and vehicles."""
    grey = 7 * clouds(rng, (side, side), 1, 4, 12) + markings(rng, side)
    colour = rng.uniform(90, 160) + rng.uniform(-10, 10, 3)
    return (colour + grey[..., None]).clip(0, 255).astype(np.uint8)


def parked(cutout: Array, ground: Array, rng: np.random.Generator) -> Array:
    """Put it anywhere on a square ground, at any heading, half to 4/5 as wide, with a shadow."""
    side = len(ground)
    size = int(side * rng.uniform(0.5, 0.8))
    picture = Image.fromarray(cutout).resize((size, size), Image.Resampling.LANCZOS)
    picture = picture.rotate(rng.uniform(0, 360), Image.Resampling.BICUBIC)
    top, left = rng.integers(side - size, size=2)
    padding = [(top, side - size - top), (left, side - size - left), (0, 0)]
    layers = np.pad(np.asarray(picture, float), padding)
    rgb, alpha = layers[..., :3], layers[..., 3:] / 255
    sun = 0.05 * size * np.exp(2j * np.pi * rng.random())
    shaded = ground * (1 - 0.65 * ndimage.shift(alpha, (sun.imag, sun.real, 0), order=1))
    return (shaded + (rgb - shaded) * alpha).round().astype(np.uint8)


def widened(photo: Array, texture: Array, rng: np.random.Generator) -> Array:
    """Imitate a careless crop: 1.3 to 2 times as wide, and off centre.

    The new ground has the colour of the photo's border, the square `texture`, and `markings`.
    """
    shape = np.array(photo.shape[:2])
    side = int(shape.max() * rng.uniform(1.3, 2))
    before = (rng.uniform(0.1, 0.9, 2) * (side - shape)).astype(int)
    padding = list(zip(before, side - shape - before, strict=True))
    grain = np.asarray(Image.fromarray(texture).convert("L").resize((side, side)), float)
    grey = 12 * (grain - grain.mean()) / grain.std() + markings(rng, side)
    border = np.concatenate([photo[0], photo[-1], photo[:, 0], photo[:, -1]])
    ground = np.median(border, axis=0) + grey[..., None]

    beyond = ndimage.distance_transform_edt(np.pad(np.zeros(shape), padding, constant_values=1))
    blend = np.minimum(beyond / (0.06 * shape.max()), 1)[..., None]
    extended = np.pad(photo, [*padding, (0, 0)], "edge")
    return (extended + (ground - extended) * blend).clip(0, 255).astype(np.uint8)
