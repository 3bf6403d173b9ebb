"""Texture maps, a chunk at a time, here or on a Dask cluster."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import imkern as ik

from ..._core.arrays import Array, check_fits
from ..._core.halos import with_halo
from ..._core.runtime import worker_count
from ..._io import geotiffs
from ..._io.geotiffs import MapWriter
from ..._io.labels import Labels, Overlay
from ..._io.layers import Layer
from ..._io.raster import Block, Window, both
from ..._io.writing import Record, write_npz
from ..console import progress
from .chunks import on_threads, windows_of
from .cluster import on_cluster
from .levels import Levels, find_levels
from .settings import Settings, no_pixels


class Band(NamedTuple):
    """All that a worker needs to read a chunk for itself."""

    layer: Layer
    mask: Overlay | None

    def read(self, window: Window = ()) -> Block:
        values, valid = self.layer.read(window)
        return Block(values, both(valid, None if self.mask is None else self.mask.covered(window)))

    def apply(self, function: Callable[[Block], Any], window: Window) -> Any:
        return function(self.read(window))

    def maps(self, levels: Levels, settings: Settings, window: Window) -> tuple[list[Array], bool]:
        """Return a window of every map, and whether it has any pixel to measure."""
        shape = self.layer.shape
        around, own = with_halo(window, [settings.window // 2] * len(shape), shape)
        block = self.read(around)
        grey = levels.of(block, settings.workers)
        found = ik.texture_map(
            grey, settings.window, settings.offsets(shape), mask=block.valid, **settings.keywords()
        )
        maps = [layer[own] for layer in found.values()]
        return maps, block.valid is None or bool(block.valid.any())


def write_maps(
    layers: Sequence[Layer],
    mask: Labels | None,
    output: Path,
    settings: Settings,
    scheduler: str | None,
) -> list[Levels]:
    """Write each feature of each layer, and return the layers' levels."""
    bands = [Band(layer, mask.over(layer) if mask else None) for layer in layers]
    windows = windows_of(layers[0], len(settings.features), settings.window)
    threads = worker_count(settings.workers)
    # There is a chunk on each core, so a chunk gets more threads only if there are few.
    each = (settings.workers or 1) if scheduler else max(1, threads // len(windows))
    settings = settings._replace(workers=each)

    with (
        on_cluster(scheduler) if scheduler else on_threads(threads) as mapper,
        progress() as report,
    ):

        def run(stage: str, number: int, job: Callable[[Window], Any]) -> Iterator[Any]:
            """Yield (window, result) for one band, and show the progress of them all."""
            done, total = number * len(windows), len(bands) * len(windows)
            report(stage, done, total)
            for count, pair in enumerate(mapper(job, windows), done + 1):
                yield pair
                report(stage, count, total)

        def survey(number: int, function: Callable[[Block], Any]) -> Iterator[Any]:
            return (
                found for _, found in run("Range", number, partial(bands[number].apply, function))
            )

        spans = [
            find_levels(partial(survey, number), settings.levels, settings.range, settings.quantile)
            for number in range(len(bands))
        ]
        with _writer(output, _records(layers, spans, settings), layers[0]) as write:
            measured = False
            for number, (band, levels) in enumerate(zip(bands, spans, strict=True)):
                job = partial(band.maps, levels, settings)
                for window, (maps, has_pixels) in run("Texture", number, job):
                    write(number * len(settings.features), window, maps)
                    measured |= has_pixels
            if not measured:
                raise no_pixels(layers[0].raster.path)
    return spans


def _records(layers: Sequence[Layer], spans: list[Levels], settings: Settings) -> dict[str, Record]:
    """Name each map, and say how it is made."""
    records: dict[str, Record] = {}
    for layer, levels in zip(layers, spans, strict=True):
        prefix = f"band{layer.number}_" if len(layers) > 1 else ""
        band = {} if layer.number is None else {"band": layer.number}
        record = {**band, "window": settings.window, **settings.record(levels)}
        records |= {prefix + name: record for name in settings.features}
    return records


def _writer(
    output: Path, records: Mapping[str, Record], like: Layer
) -> AbstractContextManager[MapWriter]:
    if output.suffix.lower() in geotiffs.SUFFIXES:
        return geotiffs.streaming_maps(output, records, like.shape, like.raster.grid)
    return _gathering_maps(output, records, like.shape)


@contextmanager
def _gathering_maps(
    output: Path, records: Mapping[str, Record], shape: tuple[int, ...]
) -> Iterator[MapWriter]:
    check_fits((len(records), *shape), np.float32, "ask for fewer --features, or write a .tif")
    gathered = np.empty((len(records), *shape), np.float32)

    def write(first: int, window: Window, maps: Sequence[Array]) -> None:
        for index, part in enumerate(maps, first):
            gathered[index][window] = part

    yield write
    write_npz(output, dict(zip(records, gathered, strict=True)), records)
