"""Training examples: one sharp picture as many cameras might have taken it."""

from collections.abc import Iterator

import numpy as np
from PIL import Image
from scipy import fft, ndimage, signal

from ..._core.arrays import Array
from ._synthesis import KINDS, Blur, disk, record, trail
from ._tiles import LEAST_SIDE, busiest_window

# What the networks tell apart: a kind, and whether it is rough rather than ideal.
CASES = (*((kind, False) for kind in KINDS), ("motion", True), ("defocus", True))
_TURNS = (0, 1, 2, 3, 4, 5, 0, 2, 3, 1, 2, 3)
_MARGIN = 32


def variations(photo: Array, count: int, rng: np.random.Generator) -> Iterator[tuple[int, Array]]:
    """Yield (index in CASES, picture) for each case in turn, from one view of the scene."""
    grey = _view(photo, rng).astype(np.float32)
    rows, columns = grey.shape
    shape = [fft.next_fast_len(side + 2 * _MARGIN, real=True) for side in grey.shape]
    spectrum = fft.rfft2(np.pad(grey, _MARGIN, "symmetric"), shape)
    white = rng.standard_normal((rows + _MARGIN, columns + _MARGIN), np.float32)
    grains = [white, white[1:, 1:] * 0.6 + (white[:-1, 1:] + white[1:, :-1]) * 0.55]

    for number in range(count):
        case, picture = _TURNS[number % len(_TURNS)], grey
        if case:
            kind, rough = CASES[case]
            kernel = (_rough_kernel if rough else _ideal_kernel)(kind, rng)
            blurred = fft.irfft2(spectrum * _response(kernel, shape), shape)
            picture = blurred[_MARGIN : _MARGIN + rows, _MARGIN : _MARGIN + columns]
            if rough and rng.random() < 0.3:
                picture = _partly(picture, grey, rng)
        top, left = rng.integers(_MARGIN, size=2)
        grain = grains[int(rng.random() < 0.2)][top : top + rows, left : left + columns]
        gain, noise = float(rng.choice([1, 1, 0.8, 0.5])), float(rng.choice([0, 1, 1, 1, 2.5]))
        quality = int(rng.integers(60, 98)) if rng.random() < 0.55 else None
        yield case, record(gain * picture + noise * grain, quality)


def _view(photo: Array, rng: np.random.Generator) -> Array:
    """Shrink and crop, so that the size of a code's modules says nothing about the blur."""
    scale = max(rng.uniform(0.5, 1) if rng.random() < 0.7 else 1, LEAST_SIDE / min(photo.shape))
    size = np.ceil(np.multiply(photo.shape[::-1], scale)).astype(int).tolist()
    shrunk = np.asarray(Image.fromarray(photo).resize(size, Image.Resampling.LANCZOS))
    return busiest_window(
        shrunk, int(rng.choice([112, 256, 384, 512, 640], p=[0.04, 0.16, 0.3, 0.3, 0.2]))
    )


def _ideal_kernel(kind: str, rng: np.random.Generator) -> Array:
    (length, angle, radius), coarse = Blur.draw(kind, rng), rng.random() < 0.3
    return signal.convolve(trail(length, angle, coarse=coarse), disk(radius, coarse))


def _rough_kernel(kind: str, rng: np.random.Generator) -> Array:
    """Real blur is often milder, softer and bent, and the camera then sharpens it."""
    if kind == "motion":
        length, angle = 3.5 * 4.5 ** rng.random(), rng.uniform(0, np.pi)
        path = trail(length, angle, bend=rng.normal(0, 0.8), speed=rng.uniform(0.6, 1))
        kernel = ndimage.gaussian_filter(np.pad(path, 8), rng.uniform(0, 0.7))
    else:
        radius, softness = 1.3 * 3.5 ** rng.random(), 0.7 * 3 ** rng.random()
        kernel = ndimage.gaussian_filter(
            np.pad(disk(radius), 12), softness * rng.uniform(0.85, 1.15, 2)
        )
    amount = max(0, rng.uniform(-0.7, 1))
    return kernel + amount * (kernel - ndimage.gaussian_filter(kernel, rng.uniform(1, 2)))


def _partly(blurred: Array, sharp: Array, rng: np.random.Generator) -> Array:
    """Leave one side of the picture in focus."""
    axis = int(rng.integers(2))
    along = np.linspace(0, 1, sharp.shape[axis], dtype=np.float32)[:: rng.choice([1, -1])]
    focus = np.clip((along - float(rng.uniform(0.65, 0.85))) * 10, 0, 1)
    return blurred + np.expand_dims(focus, 1 - axis) * (sharp - blurred)


def _response(kernel: Array, shape: list[int]) -> Array:
    """The half spectrum of a small kernel about its middle."""
    steps = np.arange(len(kernel)) - len(kernel) // 2
    down, across = (
        np.exp(-2j * np.pi * np.outer(frequencies, steps)).astype(np.complex64)
        for frequencies in (fft.fftfreq(shape[0]), fft.rfftfreq(shape[1]))
    )
    return down @ kernel.astype(np.complex64) @ across.T
