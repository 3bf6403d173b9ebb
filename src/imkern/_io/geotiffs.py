"""Writing maps as TIFF, with their input's georeferencing.

GDAL drops the errors of the writes that it makes as it closes a file. So it only ever writes to
memory here, and Python writes to the disk.
"""

import itertools
import math
import os
import shutil
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
import tifffile
from rasterio.errors import NotGeoreferencedWarning

from .._core.arrays import Array
from .._core.files import drafting
from .grids import Grid, MapGrid
from .raster import Window
from .writing import Record, shared_entries

SUFFIXES = (".tif", ".tiff")
TILE = 256
_MOST_BANDS = 65535
# Takes the index of a first map, a window of whole tiles, and that window of one or more maps.
MapWriter = Callable[[int, Window, Sequence[Array]], None]


@contextmanager
def streaming_maps(
    path: Path, records: Mapping[str, Record], shape: tuple[int, ...], grid: Grid | None
) -> Iterator[MapWriter]:
    """Write a float32 band for each name in `records`, a window at a time, with NaN for no data."""
    if len(records) > _MOST_BANDS:
        raise ValueError(f"{path}: a TIFF holds at most {_MOST_BANDS} maps, not {len(records)}")
    height, width = (min(TILE, 16 * math.ceil(side / 16)) for side in shape)
    offsets = np.zeros(
        (len(records), math.ceil(shape[0] / height), math.ceil(shape[1] / width)), int
    )
    tile_bytes = 4 * height * width

    def write(first: int, window: Window, maps: Sequence[Array]) -> None:
        rows, columns = window
        tops, lefts = range(0, maps[0].shape[0], height), range(0, maps[0].shape[1], width)
        for band, top, left in itertools.product(range(len(maps)), tops, lefts):
            part = maps[band][top : top + height, left : left + width]
            tile = np.zeros((height, width), "<f4")
            tile[: part.shape[0], : part.shape[1]] = part
            row, column = (rows.start + top) // height, (columns.start + left) // width
            offsets[first + band, row, column] = stream.tell()
            stream.write(tile.data)
        if hasattr(os, "posix_fadvise"):
            # Start writing the file out, and free the memory of what is out already.
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

    with drafting(path) as draft:
        size, free = offsets.size * tile_bytes, shutil.disk_usage(draft.parent).free
        if size > free:
            raise OSError(f"it needs {size / 1e6:,.1f} MB, and the disk has {free / 1e6:,.1f} free")
        # The tiles are appended to an empty file as they come, and listed at the end.
        with draft.open("wb") as stream:
            stream.write(_without_tiles(draft, records, shape, (height, width), grid))
            yield write
        with tifffile.TiffFile(draft, mode="r+b") as file:
            tags, dtype = file.pages.first.tags, "Q" if file.is_bigtiff else "I"
            tags["TileOffsets"].overwrite(offsets.ravel().tolist(), dtype=dtype)
            tags["TileByteCounts"].overwrite([tile_bytes] * offsets.size, dtype=dtype)
            file.filehandle.flush()


def write_classes(
    path: Path, classes: Array, colours: Mapping[int, Any], grid: Grid | None, record: Record
) -> None:
    """Write class ids, with 0 for no data and a palette if they can have one."""

    def fill(dataset: Any) -> None:
        dataset.update_tags(**record)
        if classes.itemsize <= 2:
            dataset.write_colormap(1, colours)
        dataset.write(classes, 1)

    options = {"dtype": classes.dtype, "nodata": 0, "compress": "deflate"}
    with drafting(path) as draft:
        draft.write_bytes(_made_by_gdal(draft, (1, *classes.shape), grid, options, fill))


def _without_tiles(
    draft: Path,
    records: Mapping[str, Record],
    shape: tuple[int, ...],
    tile: tuple[int, int],
    grid: Grid | None,
) -> bytes:
    def fill(dataset: Any) -> None:
        dataset.descriptions = list(records)
        dataset.update_tags(**shared_entries(records.values()))
        for band, record in enumerate(records.values(), 1):
            dataset.update_tags(band, **record)

    layout = {"tiled": True, "blockysize": tile[0], "blockxsize": tile[1], "interleave": "band"}
    values = {"dtype": "float32", "nodata": np.nan, "endianness": "little"}
    options = {**layout, **values, "sparse_ok": True, "bigtiff": "if_safer"}
    return _made_by_gdal(draft, (len(records), *shape), grid, options, fill)


def _made_by_gdal(
    draft: Path,
    shape: tuple[int, ...],
    grid: Grid | None,
    options: Mapping[str, Any],
    fill: Callable[[Any], None],
) -> bytes:
    """Return a TIFF's bytes. A CRS that TIFF can't hold is saved in a sidecar beside the draft."""
    count, height, width = shape
    place = grid.profile() if isinstance(grid, MapGrid) else {}
    with (
        warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning),
        rasterio.MemoryFile(dirname=draft.parent.name, filename="a.tif") as tiff,
        rasterio.MemoryFile(dirname=draft.parent.name, filename="a.tif.aux.xml") as sidecar,
    ):
        with tiff.open("GTiff", width, height, count, **options, **place) as dataset:
            fill(dataset)
        if len(sidecar):
            Path(f"{draft}.aux.xml").write_bytes(bytes(sidecar.getbuffer()))
        return bytes(tiff.getbuffer())
