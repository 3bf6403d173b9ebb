"""Whether a cube has the bands, and the units, that a model was trained on."""

import math

import numpy as np

from ..._core.arrays import Array
from ._bands import Bands
from ._cube import Cube
from ._scene import Scene, is_filler

_SAMPLE_ROWS, _SAMPLE_COLUMNS = 8, 1024
# Light and land cover change a scene's brightness severalfold. Other units do so far more.
_MOST_CHANGE = 10


def brightness_range(scene: Scene) -> Array:
    """Return the magnitudes between which nearly all of a scene's spectra lie."""
    values = scene.sample * scene.bands.unit + scene.bands.mean
    return np.quantile(np.abs(values).mean(axis=1), [0.01, 0.99])


def check_cube(cube: Cube, band_count: int, bands: Bands, brightness: Array) -> None:
    if cube.band_count != band_count:
        has_bands_first = cube.shape[0] == band_count
        raise ValueError(
            f"cube has {cube.band_count} bands, but the model was trained on {band_count}; "
            + ("put its bands last" if has_bands_first else "give it the same bands, in order")
        )
    height, width = cube.shape
    rows = np.unique((np.arange(_SAMPLE_ROWS) + 0.5) * height // _SAMPLE_ROWS).astype(int).tolist()
    step = math.ceil(width / _SAMPLE_COLUMNS)
    lines = [cube.read((slice(row, row + 1), slice(0, width)))[0, ::step] for row in rows]
    sample = np.concatenate(lines)[:, bands.numbers]
    _check_present(cube, bands, sample)
    _check_units(sample, brightness)


def _check_present(cube: Cube, bands: Bands, sample: Array) -> None:
    """A scene may be empty, but it may not lack one of the bands throughout."""
    absent = np.isnan(sample).all(axis=0)
    strips = cube.read_strips()
    while absent.any() and (strip := next(strips, None)):
        absent &= np.isnan(strip[1][..., bands.numbers]).all(axis=(0, 1))
    if absent.any() and not absent.all():
        raise ValueError(
            f"cube has no data in band {bands.numbers[absent][0] + 1} (counting from 1), which the "
            "model needs; train a model without that band"
        )


def _check_units(sample: Array, brightness: Array) -> None:
    is_telling = ~np.isnan(sample).all(axis=1) & ~is_filler(sample) & sample.any(axis=1)
    if not is_telling.any():
        return
    dim, bright = np.quantile(np.nanmean(np.abs(sample[is_telling]), axis=1), [0.01, 0.99])
    low, high = brightness
    if bright < low / _MOST_CHANGE or dim > high * _MOST_CHANGE:
        raise ValueError(
            f"cube has values of about {dim:.3g} to {bright:.3g}, but the model was trained on "
            f"{low:.3g} to {high:.3g}; give it the same bands, in the same units"
        )
