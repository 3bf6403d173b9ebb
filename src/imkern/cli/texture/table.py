"""A table of texture features, with a row for each region and band."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

import imkern as ik

from ..._core.arrays import Array
from ..._io.labels import Labels, Overlay, Sheet
from ..._io.layers import Layer
from ..._io.raster import Block, both
from ..._io.writing import write_table
from ..console import progress
from .levels import Levels, find_levels
from .outliers import LEAST_PIXELS
from .settings import Settings, no_pixels

Columns = dict[str, Array]


class _Regions(NamedTuple):
    overlay: Overlay
    sheets: list[Sheet]
    inside: Array | None  # the pixels that have a label and pass the mask; None if all do


def write_regions(
    layers: Sequence[Layer], labels: Labels, mask: Labels | None, output: Path, settings: Settings
) -> tuple[list[Levels], Columns]:
    """Write the table. Return the layers' levels, and the columns."""
    spans, tables = [], []
    with progress() as report:
        report("Texture", 0, len(layers))
        for layer, regions in _with_regions(layers, labels, mask):
            levels, table = _measure(layer.read(), regions, settings)
            rows = len(table["pixels"])
            band = {"band": np.full(rows, layer.number)} if len(layers) > 1 else {}
            record = {key: np.full(rows, x, object) for key, x in settings.record(levels).items()}
            tables.append({"label": table.pop("label"), **band, **table, **record})
            spans.append(levels)
            report("Texture", len(tables), len(layers))
    columns = _joined(tables)
    if not columns["pixels"].any():
        raise no_pixels(layers[0].raster.path)
    write_table(output, columns)
    return spans, columns


def _with_regions(
    layers: Sequence[Layer], labels: Labels, mask: Labels | None
) -> Iterator[tuple[Layer, _Regions]]:
    """The bands of one plane or volume share its regions, so those are read once."""

    def place(layer: Layer) -> dict[str, int]:
        return {axis: index for axis, index in layer.at.items() if axis != "band"}

    for _, group in itertools.groupby(layers, place):
        bands = list(group)
        overlay = labels.over(bands[0])
        covered = mask.over(bands[0]).covered() if mask else None
        sheets = list(overlay.sheets())
        labelled = np.logical_or.reduce([sheet.labels > 0 for sheet in sheets])
        regions = _Regions(overlay, sheets, both(labelled, covered))
        yield from ((band, regions) for band in bands)


def _measure(block: Block, regions: _Regions, settings: Settings) -> tuple[Levels, Columns]:
    overlay, sheets, inside = regions
    block = Block(block.values, both(block.valid, inside))
    levels = find_levels(
        lambda function: [function(block)],
        settings.levels,
        settings.range,
        settings.quantile,
        typical=lambda: _span_of_medians(block, sheets),
    )
    grey = levels.of(block, settings.workers)
    table = _joined([_rows(grey, block.valid, sheet, settings) for sheet in sheets])
    order = np.argsort(table["label"])
    table = {name: column[order] for name, column in table.items()}
    return levels, table | {"label": overlay.ids(table["label"])}


def _rows(grey: Array, valid: Array | None, sheet: Sheet, settings: Settings) -> Columns:
    found = ik.haralick(
        grey,
        settings.offsets(grey.shape),
        mask=valid,
        labels=sheet.labels,
        index=sheet.numbers,
        aggregate="averaged",
        **settings.keywords(),
    )
    places = np.searchsorted(sheet.numbers, sheet.labels[_counted(sheet, valid)])
    pixels = np.bincount(places, minlength=len(sheet.numbers))
    return {"label": sheet.numbers, "pixels": pixels, **found}


def _span_of_medians(block: Block, sheets: list[Sheet]) -> tuple[float, float] | None:
    """A region that is bright or dark all over is no outlier, however small a share it is."""
    medians = []
    for sheet in sheets:
        counted = _counted(sheet, block.valid)
        values, labels = block.values[counted], sheet.labels[counted]
        order = np.lexsort([values, labels])
        _, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
        medians += values[order[(starts + sizes // 2)[sizes >= LEAST_PIXELS]]].tolist()
    return (min(medians), max(medians)) if medians else None


def _counted(sheet: Sheet, valid: Array | None) -> Array:
    return sheet.labels > 0 if valid is None else (sheet.labels > 0) & valid


def _joined(tables: list[Columns]) -> Columns:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
