"""Bare arrays: .npy and .npz by NumPy, and .mat by SciPy."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..errors import Refused, choose_image
from ..raster import Raster, unnamed_array


def read_npy(path: Path) -> Raster:
    try:
        return unnamed_array(path, np.lib.format.open_memmap(path, "r"))
    except ValueError as error:
        if "Python objects" not in str(error):
            raise
        raise Refused("holds Python objects, not an image") from None


def read_npz(path: Path, name: str) -> Raster:
    with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
        # Only the headers are read here, since an archive may hold much besides.
        images = [key for key in archive.files if _is_image(*_header(archive, key))]
        return unnamed_array(path, archive[choose_image(path, images, name)])


def _header(archive: Any, key: str) -> tuple[tuple[int, ...], np.dtype[Any]]:
    npy = np.lib.format
    if f"{key}.npy" not in archive.zip.namelist():
        return (), np.dtype(bytes)
    with archive.zip.open(f"{key}.npy") as stream:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, _, dtype = read(stream)
    return shape, dtype


def read_matlab(path: Path, name: str) -> Raster:
    import scipy.io

    try:
        with path.open("rb") as stream:
            contents = scipy.io.loadmat(stream, simplify_cells=True)
    except NotImplementedError:
        raise Refused("is a version 7.3 MAT-file, which isn't read; save it with -v7") from None
    images = {
        key: array for top, value in contents.items() for key, array in _images_in(top, value)
    }
    return unnamed_array(path, images[choose_image(path, images, name)])


def _images_in(name: str, value: Any) -> Iterator[tuple[str, Array]]:
    """Look inside structs and cells too. Their parts are named as in scene.cube and scans.2."""
    is_array = isinstance(value, np.ndarray)
    if isinstance(value, Mapping):
        for field, part in value.items():
            yield from _images_in(f"{name}.{field}", part)
    elif isinstance(value, list) or (is_array and value.dtype == object):
        for number, part in enumerate(value, 1):
            yield from _images_in(f"{name}.{number}", part)
    elif is_array and _is_image(value.shape, value.dtype):
        yield name, value


def _is_image(shape: tuple[int, ...], dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "biufc" and sum(side > 1 for side in shape) >= 2
