"""Writing results. A file is replaced whole, or left as it was."""

import csv
import io
import math
import os
import shutil
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.windows import Window as RasterWindow

from .._checks.arrays import Array
from .._files import drafting, replacing
from .reading import GDAL_CACHE, Window, split_variable

TILE = 256
_MAPS = {"dtype": "float32", "nodata": np.nan, "interleave": "band"}


def check_output(path: Path, suffixes: Collection[str], inputs: Iterable[Path]) -> None:
    """Find what would stop the result being written, before the work is done."""
    folder = path.resolve().parent
    if path.exists() and not path.is_file():
        raise ValueError(f"{path}: is not a file; name the file to write")
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"{path}: this output must end in {' or '.join(suffixes)}")
    if not folder.is_dir():
        raise ValueError(f"{path}: the folder {folder} does not exist")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ValueError(f"{path}: permission denied")
    files = (split_variable(name)[0] for name in inputs)
    if path.exists() and any(file.exists() and path.samefile(file) for file in files):
        raise ValueError(f"{path}: is also an input; choose another --output")


def write_maps(path: Path, maps: Mapping[str, Array], georeferencing: Mapping[str, Any]) -> None:
    """Write float32 images as named arrays (.npz) or named TIFF bands, with NaN for no data."""
    if path.suffix.lower() == ".npz":
        with replacing(path) as stream:
            np.savez(stream, allow_pickle=False, **maps)
        return
    options = {**_MAPS, **georeferencing}
    with _new_tiff(path, (*next(iter(maps.values())).shape, len(maps)), options) as dataset:
        for band, (name, values) in enumerate(maps.items(), 1):
            dataset.write(values, band)
            dataset.set_band_description(band, name)


@contextmanager
def streaming_maps(
    path: Path, names: list[str], shape: tuple[int, int], georeferencing: Mapping[str, Any]
) -> Iterator[Callable[[Window, Array], None]]:
    """Yield a function that writes a window of every map. The TIFF is as that of `write_maps`."""
    sides = [min(TILE, -(-side // 16) * 16) for side in shape]
    size = (
        4
        * len(names)
        * math.prod(-(-n // side) * side for n, side in zip(shape, sides, strict=True))
    )
    layout = {"tiled": True, "blockysize": sides[0], "blockxsize": sides[1], "bigtiff": "if_safer"}
    with (
        drafting(path) as draft,
        rasterio.Env(GDAL_CACHEMAX=GDAL_CACHE),
        warnings.catch_warnings(action="ignore"),
    ):
        if size > (free := shutil.disk_usage(draft.parent).free):
            raise OSError(f"it needs {size / 1e9:.1f} GB, and the disk has {free / 1e9:.1f} free")
        options = {**_MAPS, **layout, **georeferencing}
        with rasterio.open(draft, "w", "GTiff", *shape[::-1], len(names), **options) as dataset:
            dataset.descriptions = names

            def write(window: Window, maps: Array) -> None:
                dataset.write(maps, window=RasterWindow.from_slices(*window))
                _drop_from_cache(draft)

            yield write
        # GDAL can fail to write to a full disk without raising.
        if draft.stat().st_size < size:
            raise OSError("the file was cut short; is the disk full?")
        rasterio.open(draft).close()


def _drop_from_cache(path: Path) -> None:
    """Start writing a file out, and free the memory of what is out already."""
    if hasattr(os, "posix_fadvise"):
        with path.open("rb") as stream:
            os.posix_fadvise(stream.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def write_classes(
    path: Path, classes: Array, colours: Mapping[int, Any], georeferencing: Mapping[str, Any]
) -> None:
    """Write class ids as .npy, or as TIFF with 0 for no data and a palette if it can have one."""
    classes = classes.astype(np.min_scalar_type(max(colours)))
    if path.suffix.lower() == ".npy":
        with replacing(path) as stream:
            np.save(stream, classes)
        return
    options = {"dtype": classes.dtype, "nodata": 0, "compress": "deflate", **georeferencing}
    with _new_tiff(path, (*classes.shape, 1), options) as dataset:
        if classes.itemsize <= 2:
            dataset.write_colormap(1, colours)
        dataset.write(classes, 1)


@contextmanager
def _new_tiff(path: Path, shape: tuple[int, ...], options: Mapping[str, Any]) -> Iterator[Any]:
    # GDAL can fail to write to a full disk without raising, so it writes to memory.
    with rasterio.MemoryFile() as memory, warnings.catch_warnings(action="ignore"):
        with memory.open("GTiff", shape[1], shape[0], shape[2], **options) as dataset:
            yield dataset
        with replacing(path) as stream:
            stream.write(memory.getbuffer())


def write_table(path: Path, columns: Mapping[str, Array]) -> None:
    """Write columns of numbers as CSV. NaN is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    for row in zip(*(column.tolist() for column in columns.values()), strict=True):
        writer.writerow("" if math.isnan(value) else value for value in row)
    with replacing(path) as stream:
        stream.write(text.getvalue().encode())
