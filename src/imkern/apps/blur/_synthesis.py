"""Blurring pictures."""

import io
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image
from scipy import signal

from ..._core.arrays import Array, integer, real
from ..._core.runtime import worker_count
from ...clustering._args import Seed, generator
from .._pictures import check_picture
from .._progress import Progress, tracked

KINDS = ("sharp", "motion", "defocus", "combined")


class Blur(NamedTuple):
    """A straight motion and a defocus disk, in pixels. Either may be 0.

    The angle is in radians clockwise from the horizontal, as displayed.
    """

    length: float = 0
    angle: float = 0
    radius: float = 0

    @classmethod
    def draw(cls, kind: str, rng: np.random.Generator) -> "Blur":
        """Draw a motion of 7 to 25 pixels at any angle, a radius of 3 to 10, both or neither."""
        length, angle, radius = rng.uniform([7, 0, 3], [25, np.pi, 10]).tolist()
        moved, defocused = kind in ("motion", "combined"), kind in ("defocus", "combined")
        return cls(length * moved, angle * moved, radius * defocused)

    def kernel(self) -> Array:
        """Return the point spread function, which has odd sides and sums to 1."""
        length, radius = real(self.length, "length", least=0), real(self.radius, "radius", least=0)
        if max(length, 2 * radius) > 500:
            raise ValueError("a blur's length and diameter must be at most 500 pixels")
        return signal.convolve(trail(length, real(self.angle, "angle")), disk(radius))


def synthesize(
    image: ArrayLike,
    blur: Blur,
    *,
    noise: float = 1,
    quality: int | None = None,
    rng: Seed = None,
    progress: Progress = None,
    workers: int | None = None,
) -> Array:
    """Return a picture's greys, blurred, as uint8.

    Parameters
    ----------
    image : array_like
        Grey or RGB. Its borders are mirrored.
    blur : Blur
    noise : float
        The deviation of the white noise that is added after the blur, in 255ths.
    quality : int, optional
        Ends with JPEG compression of this quality.
    rng : int or numpy.random.Generator, optional
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    workers : int, optional
        The most threads to use. One picture takes only one.

    Examples
    --------
    >>> synthesize(np.uint8([[0, 0, 0, 240, 0, 0, 0]]), Blur(radius=1), noise=0).max()
    np.uint8(144)
    """
    grey, kernel = check_picture(image, "image").grey(), blur.kernel().astype(np.float32)

    def convolve(padded: Array) -> Array:
        return signal.fftconvolve(padded, kernel, "valid")

    padded = np.pad(grey, len(kernel) // 2, "symmetric")
    (blurred,) = tracked(convolve, [padded], "Blurring", progress, worker_count(workers))
    blurred += real(noise, "noise", least=0) * generator(rng).standard_normal(
        grey.shape, np.float32
    )
    return record(blurred, None if quality is None else integer(quality, "quality", 1, 100))


def trail(
    length: float, angle: float, bend: float = 0, speed: float = 1, coarse: bool = False
) -> Array:
    """A point's path. `bend` is its whole turn, and `speed` below 1 makes it linger at one end."""
    samples = 16 * math.ceil(length) + 1
    along = ((np.arange(samples) + 0.5) / samples) ** (1 / speed) - 0.5
    path = length * (along + 0.5j * bend * along**2) * np.exp(1j * angle)
    places = np.stack([path.imag, path.real])
    reach = math.ceil(np.abs(places).max())
    gaps = np.abs((places.round() if coarse else places)[..., None] - np.arange(-reach, reach + 1))
    rows, columns = np.maximum(1 - gaps, 0)
    return rows.T @ columns / samples


def disk(radius: float, coarse: bool = False) -> Array:
    steps = np.arange(-math.ceil(radius), math.ceil(radius) + 1)
    distances = np.hypot(steps[:, None], steps)
    cover = distances <= radius if coarse else np.clip(radius + 0.5 - distances, 0, 1)
    return cover / cover.sum()


def record(picture: Array, quality: int | None) -> Array:
    levels = picture.round().clip(0, 255).astype(np.uint8)
    if quality is None:
        return levels
    Image.fromarray(levels).save(stream := io.BytesIO(), "JPEG", quality=quality)
    return np.asarray(Image.open(stream))
