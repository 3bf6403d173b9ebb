"""Writing maps as TIFF, with their input's georeferencing. By rasterio."""

import io
import math
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.windows import Window as RasterWindow

from .._checks.arrays import Array
from .._files import drafting
from .grids import Grid, MapGrid
from .raster import Window
from .readers.gdal import CACHE
from .writing import Record, shared_entries

SUFFIXES = (".tif", ".tiff")
TILE = 256
_MOST_BANDS = 65535
# Takes the index of a first map, a window, and that window of one or more maps.
MapWriter = Callable[[int, Window, Array], None]


@contextmanager
def streaming_maps(
    path: Path, records: Mapping[str, Record], shape: tuple[int, ...], grid: Grid | None
) -> Iterator[MapWriter]:
    """Write a float32 band for each name in `records`, a window at a time, with NaN for no data."""
    if len(records) > _MOST_BANDS:
        raise ValueError(f"{path}: a TIFF holds at most {_MOST_BANDS} maps, not {len(records)}")
    tile = [min(TILE, 16 * math.ceil(side / 16)) for side in shape]
    padded = [step * math.ceil(side / step) for side, step in zip(shape, tile, strict=True)]
    layout = {"tiled": True, "blockysize": tile[0], "blockxsize": tile[1], "interleave": "band"}
    options = {"dtype": "float32", "nodata": np.nan, "bigtiff": "if_safer", **layout}

    with drafting(path) as draft:
        size, free = 4 * len(records) * math.prod(padded), shutil.disk_usage(draft.parent).free
        if size > free:
            raise OSError(f"it needs {size / 1e9:.3g} GB, and the disk has {free / 1e9:.3g} free")
        with _new_tiff(draft, (len(records), *shape), grid, options) as (dataset, check):
            dataset.descriptions = list(records)
            dataset.update_tags(**shared_entries(records.values()))
            for band, record in enumerate(records.values(), 1):
                dataset.update_tags(band, **record)

            def write(first: int, window: Window, maps: Array) -> None:
                bands = list(range(first + 1, first + 1 + len(maps)))
                dataset.write(maps, bands, RasterWindow.from_slices(*window))
                check()
                _drop_from_cache(draft)

            yield write


def write_classes(
    path: Path, classes: Array, colours: Mapping[int, Any], grid: Grid | None, record: Record
) -> None:
    """Write class ids, with 0 for no data and a palette if they can have one."""
    options = {"dtype": classes.dtype, "nodata": 0, "compress": "deflate"}
    with (
        drafting(path) as draft,
        _new_tiff(draft, (1, *classes.shape), grid, options) as (dataset, _),
    ):
        dataset.update_tags(**record)
        if classes.itemsize <= 2:
            dataset.write_colormap(1, colours)
        dataset.write(classes, 1)


@contextmanager
def _new_tiff(
    draft: Path, shape: tuple[int, ...], grid: Grid | None, options: Mapping[str, Any]
) -> Iterator[tuple[Any, Callable[[], None]]]:
    """Yield a dataset, and a function that raises the first error in writing it.

    GDAL drops the errors of the writes that it makes as it closes a file. So it is given Python's
    files to write to, and those keep the errors.
    """
    errors: list[OSError] = []

    class Watched(io.FileIO):
        def write(self, data: Any) -> int:
            left = memoryview(data).cast("B")
            size = len(left)
            try:
                while len(left) and not errors:
                    left = left[super().write(left) :]
            except OSError as error:
                errors.append(error)
            # Told of a failure, GDAL would only print complaints of its own.
            self.seek(len(left), os.SEEK_CUR)
            return size

    def opener(name: str, mode: str = "r") -> Watched:
        return Watched(draft.with_name(name), mode.replace("t", ""))

    def check() -> None:
        if errors:
            raise errors[0]

    count, height, width = shape
    place = grid.profile() if isinstance(grid, MapGrid) else {}
    try:
        with (
            rasterio.Env(GDAL_CACHEMAX=CACHE),
            rasterio.open(
                draft.name, "w", "GTiff", width, height, count, opener=opener, **options, **place
            ) as dataset,
        ):
            yield dataset, check
    finally:
        check()


def _drop_from_cache(path: Path) -> None:
    """Start writing a file out, and free the memory of what is out already."""
    if hasattr(os, "posix_fadvise"):
        with path.open("rb") as stream:
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
