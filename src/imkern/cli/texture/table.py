"""A table of texture features, with a row for each region, band and aggregation."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..._io.labels import Labels
from ..._io.layers import Layer
from ..console import Report
from .measures import Columns, Cooccurrence, Families, Measure
from .regions import Regions, read_regions
from .settings import Settings, no_pixels
from .table_options import TableOptions


class Table(NamedTuple):
    columns: Columns
    labels: int  # how many there are
    features: int
    gradings: list[str]  # each layer's grey levels, in words


def measure_table(
    layers: Sequence[Layer],
    labels: Labels,
    mask: Labels | None,
    settings: Settings,
    options: TableOptions,
    report: Report,
    in_a_folder: bool = False,
) -> Table:
    tables, gradings = [], []
    report("Texture", 0, len(layers))
    for layer, regions in zip(layers, read_regions(layers, labels, mask, options), strict=True):
        measure: Measure = (Families if options.families else Cooccurrence)(
            regions, settings, options
        )
        names_band = layer.number is not None and (in_a_folder or len(layers) > 1)
        for aggregate in options.aggregate or ["averaged"]:
            rows = _rows(regions, measure, aggregate)
            keys: dict[str, Any] = {"band": layer.number} if names_band else {}
            keys |= {"aggregate": aggregate} if options.aggregate else {}
            ids, record = rows.pop("label"), {**measure.record, **options.record()}
            tables.append(
                {"label": ids, **repeated(keys, len(ids)), **rows, **repeated(record, len(ids))}
            )
        gradings.append(measure.grading)
        report("Texture", len(gradings), len(layers))
    columns = joined(tables)
    if not columns["pixels"].any():
        raise _nothing_to_measure(layers[0], options)
    return Table(columns, len(np.unique(columns["label"])), len(rows) - 1, gradings)


def _rows(regions: Regions, measure: Measure, aggregate: str) -> Columns:
    """Return the labels in ascending order, their pixels and their features."""
    tables = []
    for sheet, measured in zip(regions.sheets, regions.measured, strict=True):
        places = np.searchsorted(sheet.numbers, sheet.labels[measured])
        pixels = np.bincount(places, minlength=len(sheet.numbers))
        features = measure.features(sheet, measured, aggregate)
        tables.append({"label": sheet.numbers, "pixels": pixels, **features})
    table = joined(tables)
    order = np.argsort(table["label"])
    table = {name: column[order] for name, column in table.items()}
    return table | {"label": regions.overlay.ids(table["label"])}


def _nothing_to_measure(layer: Layer, options: TableOptions) -> ValueError:
    causes = [str(no_pixels(layer.raster.path))]
    causes += ["outside --keep"] if options.keep or options.keep_sigmas else []
    causes += ["in a region too small for --resample"] if options.resample else []
    return ValueError(", or ".join(causes))


def repeated(cells: Mapping[str, Any], rows: int) -> Columns:
    return {name: np.full(rows, cell, object) for name, cell in cells.items()}


def joined(tables: list[Columns]) -> Columns:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
