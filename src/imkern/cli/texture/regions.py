"""The pixels that a table measures: each band's values and regions, resampled and re-segmented."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array
from ..._io.labels import Labels, Overlay, Sheet
from ..._io.layers import Layer
from ..._io.raster import Block, both
from .table_options import TableOptions


class Regions(NamedTuple):
    values: Array
    overlay: Overlay
    sheets: list[Sheet]
    measured: list[Array]  # for each sheet, the pixels of its regions that count


def read_regions(
    layers: Sequence[Layer], labels: Labels, mask: Labels | None, options: TableOptions
) -> Iterator[Regions]:
    """Yield those of each layer. The bands of one plane or volume share their labels."""

    def place(layer: Layer) -> dict[str, int]:
        return {axis: index for axis, index in layer.at.items() if axis != "band"}

    for _, group in itertools.groupby(layers, place):
        bands = list(group)
        overlay = labels.over(bands[0])
        covered = mask.over(bands[0]).covered() if mask else None
        sheets, blocks = list(overlay.sheets()), map(Layer.read, bands)
        if options.resample:
            from .resampling import Resampler  # SciPy is slow to import

            resampler = Resampler(bands[0], sheets, options.resample, options.interpolation)
            covered = None if covered is None else resampler.mask(covered)
            sheets, blocks = resampler.sheets(), map(resampler.values, blocks)
        for values, valid in blocks:
            block = Block(values, both(valid, covered))
            yield Regions(values, overlay, sheets, [_measured(block, s, options) for s in sheets])


def _measured(block: Block, sheet: Sheet, options: TableOptions) -> Array:
    """As in IBSI, --keep and --keep-sigmas each look at the whole region."""
    measured = sheet.labels > 0 if block.valid is None else (sheet.labels > 0) & block.valid
    if options.keep or options.keep_sigmas:
        values = block.values[measured].astype(float)
        low, high = options.keep or (-np.inf, np.inf)
        kept = (low <= values) & (values <= high)
        if options.keep_sigmas:
            owners = np.searchsorted(sheet.numbers, sheet.labels[measured])
            kept &= _is_typical(values, owners, options.keep_sigmas)
        measured[measured] = kept
    return measured


def _is_typical(values: Array, owners: Array, sigmas: float) -> Array:
    """Whether each value is within so many standard deviations of its region's mean."""
    sizes = np.bincount(owners).clip(min=1)

    def mean(numbers: Array) -> Array:
        return (np.bincount(owners, numbers) / sizes)[owners]

    # The second pass takes out the first one's rounding, which is all that a flat region has.
    deviations = values - mean(values)
    deviations -= mean(deviations)
    return deviations**2 <= sigmas**2 * mean(deviations**2)
