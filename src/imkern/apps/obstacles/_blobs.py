"""The default detector: what no straight line through it can explain.

Crop rows, tracks, hedges and borders go on in some direction, and an obstacle doesn't. So each spot
is compared with the ground before and behind it, in the direction that explains it best.
"""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image
from scipy import ndimage

from ..._core.arrays import Array
from ..._core.runtime import worker_count
from ..._core.threads import parallel_for
from .._pictures import Picture
from .._progress import tracked
from ._peaks import beyond_chance, find_peaks, roundness
from ._results import Detection

# Lengths are in the picture that is searched, which is resized so that an object is 8 pixels wide.
_SIZE = 8
_NEAR, _FAR = 7, 12
_AGREEMENT = 2  # in deviations of the ground
_DIRECTIONS = 16
_STRIP_PIXELS = 2**16


def find(picture: Picture, size: Array, mask: Array | None) -> Detection:
    shape = np.array(picture.values.shape[:2])
    small = np.rint(shape * _SIZE / size).astype(int)
    field = np.ones(small, bool) if mask is None else _resized(mask * np.uint8(255), small) > 250
    if not ndimage.binary_erosion(field, border_value=1).any():
        raise ValueError("mask leaves no part of the field that is wide enough to search")
    channels, green = _channels(picture, field)
    left = _unexplained(np.tensordot(_whitening(channels, field), channels, 1), field)
    scores = left / _usual(left, field) * field
    boxes, heights = find_peaks(scores, channels[:-1].mean(axis=0), _SIZE)

    finer = np.divide(green.shape, small)
    heights *= np.sqrt(roundness(green, boxes * np.tile(finer, 2), _SIZE * finer))
    kept = beyond_chance(heights, np.count_nonzero(field) / _SIZE**2)
    scaled = np.rint(boxes[kept] * np.tile(shape / small, 2)).astype(np.int64)
    return Detection(scaled.clip(0, np.tile(shape, 2)), heights[kept])


def _resized(layer: Array, shape: Array | tuple[int, ...]) -> Array:
    image = Image.fromarray(layer if layer.dtype == np.uint8 else layer.astype(np.float32))
    method = Image.Resampling.BOX if shape[0] <= len(layer) else Image.Resampling.BILINEAR
    return np.array(image.resize((int(shape[1]), int(shape[0])), method), np.float32)


def _smoothed(layers: Array, sigma: float, field: Array) -> Array:
    """Blur within the field, so that nothing outside it leaks in."""
    if field.all():
        return ndimage.gaussian_filter(layers, sigma, axes=(-2, -1))
    weights = ndimage.gaussian_filter(field.astype(np.float32), sigma)
    return ndimage.gaussian_filter(layers * field, sigma, axes=(-2, -1)) / np.maximum(
        weights, 1e-12
    )


def _channels(picture: Picture, field: Array) -> tuple[Array, Array]:
    """Return the colours and roughness, and a finer image of green, all free of the exposure."""
    layers = np.moveaxis(picture.values, 2, 0)
    fine = np.minimum(np.multiply(field.shape, 3), layers.shape[1:])
    jobs: list[tuple[Array, Any]] = [
        (layers[len(layers) // 2], fine),
        *((layer, field.shape) for layer in layers),
    ]
    green, *small = tracked(lambda job: _resized(*job), jobs, "", None, worker_count(None))
    colours = np.stack(small)
    black = min(0, colours[:, field].min())
    usual = (colours[:, field].mean() - black) or 1

    def compressed(values: Array) -> Array:
        return np.sqrt(np.maximum(values - black, 0) / usual + 0.05)

    green = compressed(green)
    detail = _resized(np.abs(green - ndimage.uniform_filter(green, 3)), field.shape)
    # At the field's edge, the detail is that of the edge.
    inner = ndimage.binary_erosion(field, border_value=1)
    roughness = _smoothed(0.16 * np.log(detail + 0.003), 0.6, inner)
    if not field.all():
        green[_resized(field * np.uint8(255), fine) < 250] = 1
    return np.concatenate([_smoothed(compressed(colours), 0.6, field), roughness[None]]), green


def _whitening(channels: Array, field: Array) -> Array:
    """Weigh each mixture of the channels by how little the ground varies in it."""
    coarse, inside = channels[:, ::2, ::2], field[::2, ::2]
    detail = (coarse - _smoothed(coarse, 3, inside))[:, inside]
    detail = detail[:, :: max(1, detail.shape[1] // 50_000)].astype(float)
    matrix = np.eye(len(channels))
    for _ in range(2 if detail.size else 0):  # the obstacles themselves are left out
        lengths = np.linalg.norm(matrix @ detail, axis=0)
        calm = detail[:, lengths <= np.quantile(lengths, 0.9)]
        variances, axes = np.linalg.eigh(calm @ calm.T / calm.shape[1])
        matrix = (axes / np.sqrt(variances + variances.max() / 16 + 0.004**2)).T
    return matrix.astype(np.float32)


def _unexplained(channels: Array, field: Array) -> Array:
    """Return how far each spot is from the ground on the line through it that fits best."""
    rows, columns = field.shape
    margin = 5  # of the pooling
    edges = [(0, 0), (_FAR + margin,) * 2, (_FAR, _FAR)]
    padded = np.pad(np.where(field, channels, np.nan), edges, constant_values=np.nan)
    height, least = max(8 * margin, _STRIP_PIXELS // columns), np.full(field.shape, np.inf, "f4")

    def search(top: int) -> None:
        out = least[top : top + height]

        def moved(layer: Array, step: complex) -> Array:
            y, x = top + _FAR + round(step.imag), _FAR + round(step.real)
            return layer[y : y + len(out) + 2 * margin, x : x + columns]

        for way in np.exp(1j * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS):
            steps = way * np.array([0, _NEAR, -_NEAR, _FAR, -_FAR])
            energy = sum(_squared_gap(*(moved(layer, s) for s in steps)) for layer in padded)
            pooled = ndimage.gaussian_filter(energy, 1.6, mode="constant", radius=margin)
            np.minimum(out, pooled[margin:-margin], out=out)

    parallel_for(search, range(0, rows, height), worker_count(None))
    return np.sqrt(least) / 2


def _squared_gap(spot: Array, a: Array, b: Array, c: Array, d: Array) -> Array:
    """The square of twice the gap between a spot and four samples of ground, some perhaps NaN."""
    # The middle two, so that one other object on the line does no harm.
    one, other = np.fmax(np.fmin(a, b), np.fmin(c, d)), np.fmin(np.fmax(a, b), np.fmax(c, d))
    # Where they disagree, as when rows end at a road, either side will do.
    spread = np.abs(one - other)
    slack = np.minimum(3 * np.maximum(spread - _AGREEMENT, 0), spread + 1)
    return np.square(np.fmax(np.abs(one + other - 2 * spot) - slack, 0))


def _usual(left: Array, field: Array) -> Array:
    """About the median nearby, but more where the ground is patchy, and never near 0."""
    coarse = np.where(field, left, np.median(left[field]))[::4, ::4]
    windows = sliding_window_view(np.pad(coarse, 7, "reflect"), (15, 15))[::2, ::2]
    nearby = np.array([np.sort(row.reshape(len(row), -1))[:, 150] for row in windows])
    return np.sqrt(np.square(_resized(nearby, left.shape) / 1.13) + 0.1)
