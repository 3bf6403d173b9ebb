"""The level of white noise, from the finest detail of an image's quietest blocks.

Fine texture looks like noise, so a measure of the whole image's detail comes out too high. But
where a texture has little coarse detail it has little fine detail either, while noise is the same
everywhere. So blocks are chosen by their coarse detail and measured by their fine, as Ponomarenko
and others proposed (2007). White noise is independent between the two, so the choice adds no bias.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .._core.arrays import Array

_SIDE = 8
_FINE = 1.25  # times the side: cosines whose two frequencies sum to this or more are fine detail
_MOST_BLOCKS = 2**15  # a larger image is sampled more thinly
_MOST_ADJACENT = 2**12  # blocks a pixel apart add little, and are taken only from so few pixels
_QUIET_SHARE, _FEWEST_QUIET = 0.005, 64
_FEWEST_CANDIDATES = 4 * _FEWEST_QUIET
_STEEPEST = 0.5  # a texture with more fine detail than this, for its coarse, is as good as white


def estimate_sigma(channels: Array) -> float:
    """Return the noise's standard deviation in (channels, rows, columns).

    The values must be of a size whose squares neither overflow nor vanish.
    """
    coarse, fine = _energies(_candidates(channels))
    count = max(_FEWEST_QUIET, int(_QUIET_SHARE * len(coarse)))
    quiet = np.argsort(coarse, kind="stable")[:count]
    quiet_coarse, quiet_fine = coarse[quiet].mean(), fine[quiet].mean()
    # Even the quietest blocks may hold some texture. The line through their energies and those of
    # all the blocks leads down to pure noise, which has as much fine detail as coarse.
    rise, run = fine.mean() - quiet_fine, coarse.mean() - quiet_coarse
    slope = np.clip(rise / run, 0, _STEEPEST) if len(quiet) < len(coarse) and run > 0 else 0
    texture = slope / (1 - slope) * max(quiet_coarse - quiet_fine, 0)
    return math.sqrt(max(quiet_fine - texture, 0))


def cosines(count: int) -> Array:
    """The orthogonal cosine transform, with a row for each frequency."""
    matrix = np.cos(np.outer(np.arange(count), np.arange(count) + 0.5) * np.pi / count)
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True)


def _candidates(channels: Array) -> Array:
    """Return (side, side, blocks) from all over the image, unless clipped or filled there."""
    side = min(_SIDE, *channels.shape[1:])
    # An odd step doesn't keep to a JPEG's blocks, whose own fine detail was discarded.
    step = math.ceil(math.sqrt(channels.size / _MOST_BLOCKS)) | 1
    if channels.size > _MOST_ADJACENT:
        step = max(step, 3)
    windows = sliding_window_view(channels, (side, side), axis=(1, 2))[:, ::step, ::step]
    blocks = np.moveaxis(windows, (3, 4), (0, 1)).reshape(side, side, len(channels), -1)
    least, greatest = channels.min(axis=(1, 2))[:, None], channels.max(axis=(1, 2))[:, None]
    clipped = (blocks == least) | (blocks == greatest)
    # A filled area shows as squares of four equal pixels.
    same_as_left = blocks[:, 1:] == blocks[:, :-1]
    filled = same_as_left[1:] & same_as_left[:-1] & (blocks[1:, 1:] == blocks[:-1, 1:])
    noiseless = (clipped.sum((0, 1), np.uint8) + filled.sum((0, 1), np.uint8)).ravel()
    # Where too few blocks have no such pixels, those with the fewest serve.
    most = np.sort(noiseless)[:_FEWEST_CANDIDATES][-1]
    return blocks.reshape(side, side, -1).compress(noiseless <= most, axis=2)


def _energies(blocks: Array) -> tuple[Array, Array]:
    """Return the mean square of each block's coarse cosines, and of its fine ones."""
    side = len(blocks)
    down = np.einsum("vy,yxn->vxn", cosines(side), blocks)
    squares = np.einsum("ux,vxn->vun", cosines(side), down) ** 2
    frequency = np.add.outer(range(side), range(side))
    fine = frequency >= _FINE * side
    return squares[~fine & (frequency > 0)].mean(axis=0), squares[fine].mean(axis=0)
