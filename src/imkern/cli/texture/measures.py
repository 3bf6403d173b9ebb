"""The two kinds of table: that of --features, by `haralick`, and that of --families."""

import math
from typing import Protocol

import numpy as np

import imkern as ik

from ..._core.arrays import Array
from ..._io.labels import Sheet
from ..._io.raster import Block, both
from ..._io.writing import Record
from .levels import Levels, find_levels
from .outliers import LEAST_PIXELS
from .regions import Regions
from .settings import Settings
from .table_options import TableOptions

Columns = dict[str, Array]


class Measure(Protocol):
    """Measures the regions of one layer."""

    grading: str  # its grey levels, in words
    record: Record

    def features(self, sheet: Sheet, measured: Array, aggregate: str) -> Columns:
        """Return a row for each of the sheet's numbers."""


class Cooccurrence:
    """All the regions have the same grey levels."""

    def __init__(self, regions: Regions, settings: Settings, options: TableOptions) -> None:
        block = Block(regions.values, both(np.logical_or.reduce(regions.measured), None))
        levels = find_levels(
            lambda function: [function(block)],
            settings.levels,
            settings.range,
            settings.quantile,
            typical=lambda: _span_of_medians(regions),
        )
        if options.bin_width:
            start = options.keep[0] if options.keep and not settings.range else math.nan
            levels = levels.in_bins_of(options.bin_width, start, block.values.dtype)
        self._grey = levels.of(block, settings.workers)
        self._settings = settings._replace(levels=levels.number)
        self._distances = options.distances
        self.grading, self.record = levels.described(), self._settings.record(levels)

    def features(self, sheet: Sheet, measured: Array, aggregate: str) -> Columns:
        columns: Columns = {}
        for distance in self._distances:
            settings = self._settings._replace(distance=distance)
            found = ik.haralick(
                self._grey,
                settings.offsets(self._grey.shape, in_plane=aggregate.startswith("2")),
                mask=measured,
                labels=sheet.labels,
                index=sheet.numbers,
                aggregate=aggregate,
                **settings.keywords(),
            )
            ending = f"_d{distance}" if len(self._distances) > 1 else ""
            columns |= {name + ending: column for name, column in found.items()}
        return columns


def _span_of_medians(regions: Regions) -> tuple[float, float] | None:
    """A region that is bright or dark all over is no outlier, however small a share it is."""
    medians = []
    for sheet, measured in zip(regions.sheets, regions.measured, strict=True):
        values, labels = regions.values[measured], sheet.labels[measured]
        order = np.lexsort([values, labels])
        _, starts, sizes = np.unique(labels[order], return_index=True, return_counts=True)
        medians += values[order[(starts + sizes // 2)[sizes >= LEAST_PIXELS]]].tolist()
    return (min(medians), max(medians)) if medians else None


class Families:
    """By `texture_table`, whose grey levels span each region's own values unless it is told."""

    def __init__(self, regions: Regions, settings: Settings, options: TableOptions) -> None:
        self._values, self._settings, self._options = regions.values, settings, options
        low, high = settings.range or (math.nan, math.nan)
        if options.bin_width:
            if options.keep and not settings.range and math.isfinite(options.keep[0]):
                low = options.keep[0]
            start = "each region's least value" if math.isnan(low) else f"{low:g}"
            self.grading = f"levels {options.bin_width:g} wide from {start}"
        else:
            span = f"from {low:g} to {high:g}" if settings.range else "over each region's own range"
            self.grading = f"{settings.levels} levels {span}"
        self.record: Record = {
            **settings.record(Levels(settings.levels, low, high)),
            "levels": math.nan if options.bin_width else settings.levels,
            "conventions": "ibsi",
        }

    def features(self, sheet: Sheet, measured: Array, aggregate: str) -> Columns:
        settings, options = self._settings, self._options
        found = ik.texture_table(
            self._values,
            sheet.labels,
            families=options.families,
            levels=None if options.bin_width else settings.levels,
            bin_width=options.bin_width,
            range=settings.range,
            keep=options.keep,
            mask=measured,
            distances=options.distances,
            aggregate=aggregate,
            channel_axis=None,
            workers=settings.workers,
        )
        # A polygon, or a region that has been resampled, may cover no pixel.
        rows = np.searchsorted(sheet.numbers, found.pop("label").astype(sheet.numbers.dtype))
        del found["pixels"]
        columns = {name: np.full(len(sheet.numbers), np.nan) for name in found}
        for name, column in found.items():
            columns[name][rows] = column
        return columns
