"""Writing results. A file is replaced whole, or left as it was."""

import csv
import io
import math
import os
import shutil
import tempfile
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import rasterio

from .._checks.arrays import Array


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
    if path.exists() and any(map(path.samefile, inputs)):
        raise ValueError(f"{path}: is also an input; choose another --output")


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".imkern-", dir=target.parent) as folder:
            draft = Path(folder, target.name)
            with draft.open("wb") as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise ValueError(f"{path}: not written: {error.strerror or error}") from None


def write_maps(path: Path, maps: Mapping[str, Array], georeferencing: Mapping[str, Any]) -> None:
    """Write float32 images as named arrays (.npz) or named TIFF bands, with NaN for no data."""
    with replacing(path) as stream:
        if path.suffix.lower() == ".npz":
            np.savez(stream, allow_pickle=False, **maps)
            return
        height, width = next(iter(maps.values())).shape
        # GDAL can fail to write to a full disk without raising, so it writes to memory.
        with rasterio.MemoryFile() as memory, warnings.catch_warnings(action="ignore"):
            with memory.open(
                "GTiff",
                width,
                height,
                len(maps),
                dtype="float32",
                nodata=np.nan,
                interleave="band",
                **georeferencing,
            ) as dataset:
                for band, (name, values) in enumerate(maps.items(), 1):
                    dataset.write(values, band)
                    dataset.set_band_description(band, name)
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
