"""Craters and bushes, drawn onto ground."""

import numpy as np
from scipy import ndimage

from imkern._core.arrays import Array


def compose(
    ground: Array, count: int, size: float, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return the scene, and each object's row, column and diameter: 0.7 to 1.4 times `size`."""
    scene, sun = ground.copy(), rng.uniform(0, 2 * np.pi)
    objects = np.empty((0, 3))
    while len(objects) < count:
        place = rng.uniform(size, np.subtract(ground.shape[:2], size))
        if (np.linalg.norm(objects[:, :2] - place, axis=1) > 2.2 * size).all():
            objects = np.vstack([objects, [*place, size * 2 ** rng.uniform(-0.5, 0.5)]])
    for row, column, diameter in objects:
        top, left = (max(0, int(middle - diameter)) for middle in (row, column))
        patch = scene[top : int(row + diameter), left : int(column + diameter)]
        y, x = np.indices(patch.shape[:2])
        where = (x + left - column + 1j * (y + top - row)) * 2 / diameter * np.exp(-1j * sun)
        draw = _crater if rng.random() < 0.5 else _bush
        patch[...] = draw(patch.astype(float), where, diameter, rng).clip(0, 255)
    return scene, objects


def _crater(ground: Array, where: Array, diameter: float, rng: np.random.Generator) -> Array:
    """A bowl that is darker on the sun's side, in a rim of paler earth."""
    radius = np.abs(where) * (1 + 0.08 * _grain(where, diameter / 6, rng))
    bowl, rim = _inside(radius / 0.75), np.exp(-(((radius - 0.9) / 0.16) ** 2))
    shade = 1 - bowl * (rng.uniform(0.25, 0.55) + 0.3 * where.real) + rim * rng.uniform(0, 0.3)
    earth = ground.mean(axis=(0, 1)) * (1 + 0.1 * _grain(where, diameter / 30, rng)[..., None])
    return (ground + (earth - ground) * rng.random() * _inside(radius)[..., None]) * shade[
        ..., None
    ]


def _bush(ground: Array, where: Array, diameter: float, rng: np.random.Generator) -> Array:
    """A ragged crown, from green to olive, with its shadow."""
    ragged = 1 + 0.15 * _grain(where, diameter / 12, rng)
    crown = _inside(np.abs(where) * ragged)[..., None]
    shadow = _inside(np.abs(where + rng.uniform(0, 0.6)) * ragged)[..., None]
    leaves = 1 + 0.3 * _grain(where, diameter / 25, rng) + 0.2 * where.real
    colour = np.array([rng.uniform(0.55, 1), 1, 0.55]) * rng.uniform(65, 115)
    return ground * (1 - 0.45 * shadow) * (1 - crown) + colour * leaves[..., None] * crown


def _inside(radius: Array) -> Array:
    return np.clip((1 - radius) * 6 + 0.5, 0, 1)


def _grain(like: Array, scale: float, rng: np.random.Generator) -> Array:
    noise = ndimage.gaussian_filter(rng.normal(size=like.shape), scale)
    return noise / noise.std()


def hits(centers: Array, objects: Array) -> int:
    """Count the objects that have a centre of their own within 0.6 diameters."""
    free = np.ones(len(objects), bool)
    for center in centers:
        gaps = np.linalg.norm(objects[:, :2] - center, axis=1) / objects[:, 2] + 1e9 * ~free
        if len(gaps) and gaps.min() <= 0.6:
            free[gaps.argmin()] = False
    return int(np.count_nonzero(~free))


def disks(shape: tuple[int, int], centers: Array, diameter: float) -> Array:
    """Return how much of each pixel is covered by a disk at one of the centres."""
    cover = np.zeros(shape)
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    for row, column in centers:
        distances = np.hypot(rows + 0.5 - row, columns + 0.5 - column)
        np.maximum(cover, np.clip(diameter / 2 + 0.5 - distances, 0, 1), out=cover)
    return cover


def bowls(shape: tuple[int, int], centers: Array, diameter: float, sun: float) -> Array:
    """Return the shading, from -1 to 1, of bowls that a low sun lights from the angle `sun`."""
    shading = np.zeros(shape)
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    for row, column in centers:
        where = (columns + 0.5 - column + 1j * (rows + 0.5 - row)) * 2 / diameter
        shading -= (where * np.exp(-1j * sun)).real * _inside(np.abs(where))
    return shading
