"""Training examples: one sharp picture as many cameras might have taken it."""

from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import fft, ndimage, signal

from ..._core.arrays import Array
from ._cases import CASES, Case
from ._rough_kernels import bokeh, shake
from ._scenes import log_uniform, scene
from ._synthesis import Blur, disk, record, trail
from ._tiles import LEAST_SIDE, busiest_window

BATCH = 12  # examples from one view
# How many examples of each of CASES come from two views. Photographs teach the fine differences
# among the ideal blurs, and made-up scenes teach what everyday blur looks like.
_PHOTO_COPIES = (4, 3, 4, 5, 1, 1, 2, 1, 1, 1, 1)
_SCENE_COPIES = (4, 1, 1, 2, 1, 1, 4, 4, 2, 3, 1)
_MARGIN = 48  # half the longest blur
_DARK_SHARE = 0.12  # of the examples

# The ranges of a motion's length and of a defocus's radius, in pixels.
_LENGTHS = {"mild": (3.5, 8), "rough": (8, 30), "oversized": (30, 96)}
_RADII = {"mild": (1.3, 3.5), "rough": (3.5, 11), "oversized": (11, 36)}

Examples = Iterator[tuple[int, Array]]  # an index in CASES, and a picture


def photo_variations(photo: Array, turn: int, rng: np.random.Generator) -> Examples:
    """Yield a batch from one view of a photograph. An even and an odd turn cover all the cases."""
    # Shrink and crop, so that the size of a code's modules says nothing about the blur.
    scale = max(rng.uniform(0.5, 1) if rng.random() < 0.55 else 1, LEAST_SIDE / min(photo.shape))
    size = np.ceil(np.multiply(photo.shape[::-1], scale)).astype(int).tolist()
    shrunk = np.asarray(Image.fromarray(photo).resize(size, Image.Resampling.LANCZOS))
    return _variations(busiest_window(shrunk, _draw_side(rng)), _PHOTO_COPIES, turn, rng)


def scene_variations(longest_side: int, turn: int, rng: np.random.Generator) -> Examples:
    """Yield a batch from one made-up scene."""
    return _variations(scene(min(_draw_side(rng), longest_side), rng), _SCENE_COPIES, turn, rng)


def _draw_side(rng: np.random.Generator) -> int:
    return int(rng.choice([112, 256, 384, 512, 640], p=[0.04, 0.16, 0.3, 0.3, 0.2]))


def _variations(
    greys: Array, copies: tuple[int, ...], turn: int, rng: np.random.Generator
) -> Examples:
    view, deck = _View(greys, rng), np.repeat(np.arange(len(CASES)), copies)
    for index in deck[turn % 2 :: 2].tolist():
        yield index, view.recorded(_blurred(view, CASES[index], rng), rng)


class _View:
    """A sharp picture, with the transforms and the noise that its copies share."""

    def __init__(self, greys: Array, rng: np.random.Generator) -> None:
        self.greys = greys.astype(np.float32)
        self._shape = [fft.next_fast_len(side + 2 * _MARGIN, real=True) for side in greys.shape]
        padded = np.pad(self.greys, _MARGIN, "symmetric")
        self._spectrum = fft.rfft2(padded, self._shape)
        # Light is about the square of a grey value, and highlights hold more than they show.
        excess = np.maximum(padded - max(float(np.quantile(padded[::4, ::4], 0.98)), 180), 0)
        light = (padded + rng.uniform(0, 4) * excess) ** 2
        self._light_spectrum = fft.rfft2(light, self._shape)

        white = rng.standard_normal([side + _MARGIN for side in greys.shape], np.float32)
        # A camera's denoising and resizing leave clumps, which need not be round.
        clumped = ndimage.gaussian_filter(white, rng.uniform(0.4, 1.6) * rng.uniform(0.75, 1.25, 2))
        self._white_noise, self._clumped_noise = white, clumped / clumped.std()

    def convolved(self, kernel: Array, *, as_light: bool) -> Array:
        spectrum = self._light_spectrum if as_light else self._spectrum
        whole = fft.irfft2(spectrum * _response(kernel, self._shape), self._shape)
        rows, columns = self.greys.shape
        inside = whole[_MARGIN : _MARGIN + rows, _MARGIN : _MARGIN + columns]
        return np.sqrt(np.maximum(inside, 0)) if as_light else inside

    def recorded(self, picture: Array, rng: np.random.Generator) -> Array:
        """Expose a picture, add a sensor's noise, and perhaps compress it."""
        if rng.random() < _DARK_SHARE:
            gain, black, noise = log_uniform(0.1, 0.4, rng), rng.uniform(0, 20), rng.uniform(1, 6)
        else:
            gain, black = float(rng.choice([1, 1, 0.8, 0.5])), 0.0
            noise = float(rng.choice([0, 0.5, 1, 1, 1, 2.5]))
        grain = self._clumped_noise if rng.random() < 0.35 else self._white_noise
        top, left = rng.integers(_MARGIN, size=2)
        grain = grain[top : top + picture.shape[0], left : left + picture.shape[1]]
        quality = int(rng.integers(60, 98)) if rng.random() < 0.55 else None
        return record(gain * picture + black + noise * grain, quality)


def _blurred(view: _View, case: Case, rng: np.random.Generator) -> Array:
    if case.kind == "sharp":
        return view.greys
    if case.form == "ideal" or case.kind == "combined":
        return view.convolved(_ideal_kernel(case, rng), as_light=False)

    least, most = (_LENGTHS if case.kind == "motion" else _RADII)[case.form]
    size = log_uniform(least, most, rng)
    as_light, seed = rng.random() < 0.7, rng.integers(2**32)
    picture = view.convolved(_rough_kernel(case, size, seed), as_light=as_light)
    if rng.random() < 0.7:
        return picture
    if case.form == "mild":  # one side is in focus
        return _blend(picture, view.greys, rng.uniform(0.65, 0.85), 0.1, rng)
    # The blur shrinks across the picture, as it does with depth, or when the camera rolls.
    smaller = _rough_kernel(case, size * rng.uniform(0.6, 0.9), seed)
    return _blend(picture, view.convolved(smaller, as_light=as_light), 0.2, 0.6, rng)


def _ideal_kernel(case: Case, rng: np.random.Generator) -> Array:
    (length, angle, radius), coarse = Blur.draw(case.kind, rng), rng.random() < 0.3
    if case.form == "oversized":
        overshoot = log_uniform(1.2, 2.4, rng) / max(length / 25, radius / 10)
        length, radius = length * overshoot, radius * overshoot
    return signal.convolve(trail(length, angle, coarse=coarse), disk(radius, coarse))


def _rough_kernel(case: Case, size: float, seed: np.integer) -> Array:
    """One seed gives one shape, at any size."""
    rng = np.random.default_rng(seed)
    if case.kind == "motion":
        return shake(size, rng)
    softness = log_uniform(0.6, 1.8, rng) if case.form == "mild" else size * rng.uniform(0.03, 0.4)
    return bokeh(size, softness, rng)


def _blend(
    first: Array, second: Array, start: float, width: float, rng: np.random.Generator
) -> Array:
    """Fade from one picture to the other. `start` and `width` are shares of a random side."""
    axis = int(rng.integers(2))
    along = np.linspace(0, 1, first.shape[axis], dtype=np.float32)[:: rng.choice([1, -1])]
    share = np.clip((along - start) / width, 0, 1)
    return first + np.expand_dims(share, 1 - axis) * (second - first)


def _response(kernel: Array, shape: list[int]) -> Array:
    """The half spectrum of a small kernel about its middle."""
    placed = np.zeros((len(kernel), shape[1]), np.float32)
    steps = np.arange(len(kernel)) - len(kernel) // 2
    placed[:, steps] = kernel
    across = np.zeros((shape[0], shape[1] // 2 + 1), np.complex64)
    across[steps] = fft.rfft(placed)
    return fft.fft(across, axis=0, overwrite_x=True)
