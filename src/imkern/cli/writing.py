"""Writing results. A file is replaced whole, or left as it was."""

import csv
import io
import math
import os
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rasterio

from .._checks.arrays import Array
from .._files import replacing
from .reading import split_variable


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
    options = {"dtype": "float32", "nodata": np.nan, "interleave": "band", **georeferencing}
    with _new_tiff(path, (*next(iter(maps.values())).shape, len(maps)), options) as dataset:
        for band, (name, values) in enumerate(maps.items(), 1):
            dataset.write(values, band)
            dataset.set_band_description(band, name)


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
