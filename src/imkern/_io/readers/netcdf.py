"""The variables of NetCDF files, by xarray, and the datasets of other HDF5 files, by h5py."""

from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray

from ..errors import Refused, choose_image
from ..raster import Raster
from .cf import Dimension, Variable, describe

_AS_STORED: dict[str, Any] = {
    "mask_and_scale": False,
    "decode_times": False,
    "decode_timedelta": False,
}


def read(path: Path, name: str) -> Raster:
    with path.open("rb") as stream:
        signature = stream.read(4)
    if signature == b"CDF\5":
        raise Refused("NetCDF's CDF-5 format isn't read by imkern; save it as NetCDF-4")
    if signature.startswith(b"CDF"):
        groups = {"/": xarray.open_dataset(path.absolute(), engine="scipy", **_AS_STORED)}
    elif path.suffix.lower().startswith(".nc") or "_NCProperties" in h5py.File(path).attrs:
        options = {"engine": "h5netcdf", "phony_dims": "sort", **_AS_STORED}
        groups = xarray.open_groups(path.absolute(), **options)
    else:
        return describe(path, _hdf5_dataset(path, name.lstrip("/")))
    return describe(path, _netcdf_variable(path, groups, name.lstrip("/")))


def _netcdf_variable(path: Path, groups: dict[str, Any], name: str) -> Variable:
    images = {}
    for group, dataset in groups.items():
        bounds = {variable.attrs.get("bounds") for variable in dataset.variables.values()}
        for key, array in dataset.data_vars.items():
            if key not in bounds and _is_image(array):
                images[f"{group}/{key}".lstrip("/")] = dataset, array
    dataset, array = images[choose_image(path, images, name)]

    def dimension(key: str) -> Dimension:
        if key not in array.coords:
            return Dimension(str(key), {}, None)
        return Dimension(str(key), array[key].attrs, array[key].values)

    mapping = dataset.variables.get(array.attrs.get("grid_mapping", "spatial_ref"))
    projection = None if mapping is None else mapping.attrs
    dimensions = list(map(dimension, array.dims))
    return Variable(array.variable, array.attrs, dimensions, projection, is_netcdf=True)


def _hdf5_dataset(path: Path, name: str) -> Variable:
    file, keys = h5py.File(path), list[str]()
    file.visit(keys.append)
    images = [key for key in keys if isinstance(file[key], h5py.Dataset) and _is_image(file[key])]
    dataset = file[choose_image(path, images, name)]

    def dimension(number: int, along: Any) -> Dimension:
        if not len(along):
            return Dimension(along.label or f"dim_{number}", {}, None)
        scale = along[0]
        return Dimension(along.label or scale.name.rpartition("/")[2], {}, np.asarray(scale))

    dimensions = [dimension(*pair) for pair in enumerate(dataset.dims)]
    return Variable(dataset, dataset.attrs, dimensions, None, is_netcdf=False)


def _is_image(array: Any) -> bool:
    return array.dtype.kind in "biufc" and sum(side > 1 for side in array.shape or ()) > 1
