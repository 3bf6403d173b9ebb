"""The variables of NetCDF and HDF5 files, with their CF conventions. By xarray."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import xarray
from rasterio import Affine
from rasterio.crs import CRS

from ..._core.arrays import Array
from ..errors import Refused, choose_image
from ..grids import TOLERANCE, MapGrid
from ..raster import Raster, Window, unnamed_array

# What each of our axes is called, in a dimension's name or its `axis` or `standard_name`.
_KIN = {
    "y": r"y|r?lat(itude)?|rows?|lines?|northing|south_north|height|.*_y_coordinate",
    "x": r"x|r?lon(gitude)?|col(umn)?s?|samples?|easting|west_east|width|.*_x_coordinate",
    "band": r"bands?|channels?|c|wavelengths?|variable",
    "z": r"z",
}
_NO_NAME = r"(phony_)?dim_\d+"


@dataclass(frozen=True)
class Variable:
    """Read as it is sliced, as stored, with NaN for any fill value."""

    variable: Any

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.variable.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self.variable.dtype)

    def __getitem__(self, window: Window) -> Array:
        return np.asarray(self.variable[window])


def read(path: Path, name: str) -> Raster:
    images = {
        f"{group}/{key}".lstrip("/"): (dataset, key)
        for group, dataset in _groups(path).items()
        for key in _images_in(dataset)
    }
    dataset, key = images[choose_image(path, images, name.lstrip("/"))]
    attributes = dict(dataset[key].attrs)
    # The scale is left to `Raster`, so that --nodata means a stored value, as for other formats.
    packing = [dataset[key].attrs.pop(*pair) for pair in (("scale_factor", 1), ("add_offset", 0))]
    array = xarray.decode_cf(dataset[[key]], decode_times=False, decode_timedelta=False)[key]

    pixels = Variable(array.variable)
    if all(re.fullmatch(_NO_NAME, str(dimension)) for dimension in array.dims):
        raster = unnamed_array(path, pixels)
    else:
        axes = _axis_names(array)
        x, y = (array.coords.get(array.dims[axes.index(axis)]) for axis in "xy")
        placed = {array.dims[axes.index(axis)] for axis in "xy"} <= set(array.coords)
        grid = _grid(x.values, y.values, _crs(dataset, attributes)) if placed else None
        raster = Raster(path, pixels, axes, grid=grid)
    is_packed = "scale_factor" in attributes or "add_offset" in attributes
    return replace(
        raster,
        packing=np.array([np.hstack(packing)], np.result_type("f4", *packing))
        if is_packed
        else None,
        nodata=tuple(np.ravel(attributes.get("nodata", ())).tolist()),
    )


def _groups(path: Path) -> dict[str, Any]:
    undecoded: dict[str, Any] = {
        "mask_and_scale": False,
        "decode_times": False,
        "decode_timedelta": False,
    }
    with path.open("rb") as stream:
        signature = stream.read(4)
    if signature == b"CDF\5":
        raise Refused("NetCDF's CDF-5 format isn't read by imkern; save it as NetCDF-4")
    if signature.startswith(b"CDF"):
        return {"/": xarray.open_dataset(path.absolute(), engine="scipy", **undecoded)}
    return xarray.open_groups(path.absolute(), engine="h5netcdf", phony_dims="sort", **undecoded)


def _images_in(dataset: Any) -> list[str]:
    bounds = {variable.attrs.get("bounds") for variable in dataset.variables.values()}
    return [
        key
        for key, array in dataset.data_vars.items()
        if key not in bounds and array.dtype.kind in "biufc" and sum(n > 1 for n in array.shape) > 1
    ]


def _axis_names(array: Any) -> tuple[str, ...]:
    """Where no names say which are y and x, they are the last two, as CF recommends."""
    names = list(map(str, array.dims))
    free = list(range(len(names)))
    # From the end, since a "height" before "lat" and "lon" is not the picture's height.
    for axis, kin in _KIN.items():
        for place in reversed(free):
            attributes = array[array.dims[place]].attrs
            said = (names[place], attributes.get("axis"), attributes.get("standard_name"))
            if any(re.fullmatch(kin, str(word), re.IGNORECASE) for word in said):
                names[place] = axis
                free.remove(place)
                break
    for axis in "xy":
        if axis not in names:
            if not free:
                raise Refused(f"its dimensions are {', '.join(array.dims)}, and none is {axis}")
            names[free.pop()] = axis
    return tuple(names)


def _crs(dataset: Any, attributes: dict[str, Any]) -> CRS | None:
    mapping = dataset.variables.get(attributes.get("grid_mapping", "spatial_ref"))
    try:
        return (
            CRS.from_wkt(pyproj.CRS.from_cf(mapping.attrs).to_wkt())
            if mapping is not None
            else None
        )
    except (pyproj.exceptions.CRSError, KeyError):  # a projection that PROJ doesn't know
        return None


def _grid(x: Array, y: Array, crs: CRS | None) -> MapGrid | None:
    """The coordinates are the pixels' middles. They make a grid if they are evenly spaced."""
    steps = []
    for middles in (x, y):
        if middles.dtype.kind not in "iuf" or len(middles) < 2:
            return None
        even, step = np.linspace(float(middles[0]), float(middles[-1]), len(middles), retstep=True)
        if not np.abs(middles - even).max() < TOLERANCE * abs(step):
            return None
        steps.append(float(step))
    across, down = steps
    return MapGrid(
        Affine(across, 0, x[0].item() - across / 2, 0, down, y[0].item() - down / 2), crs
    )
