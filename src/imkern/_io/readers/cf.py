"""What a variable's attributes mean, by the CF conventions: its axes, gaps, scale and place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyproj
from rasterio import Affine
from rasterio.crs import CRS

from ..._core.arrays import Array
from ..grids import TOLERANCE, MapGrid
from ..raster import Raster, Window, unnamed_array

# What each of our axes is called, in a dimension's name or its `axis` or `standard_name`.
_KIN = {
    "y": r"n?y|r?lat(itude)?|n?rows?|(number_of_)?lines?|northing|south_north|.*_y_coordinate",
    "x": r"n?x|r?lon(gitude)?|n?col(umn)?s?|samples?|easting|west_east|.*_x_coordinate",
    "band": r"n?bands?|channels?|c|wavelength.*|variable",
    "z": r"n?z",
}
_NO_NAME = r"(phony_)?dim_\d+"
# What NetCDF writes where there is no value, unless a variable has a _FillValue of its own.
_DEFAULT_FILLS = {
    "i2": -32767,
    "u2": 65535,
    "i4": -2147483647,
    "u4": 4294967295,
    "f4": 9.969209968386869e36,
    "f8": 9.969209968386869e36,
}


class Dimension(NamedTuple):
    name: str
    attributes: Mapping[str, Any]
    coordinates: Array | None


@dataclass(frozen=True)
class Variable:
    """Stored values, read as they are sliced, and masked where they are missing."""

    source: Any
    attributes: Mapping[str, Any]
    dimensions: list[Dimension]
    projection: Mapping[str, Any] | None
    is_netcdf: bool

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.source.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The classic format has no unsigned types, so an attribute marks them."""
        stored = np.dtype(self.source.dtype)
        is_unsigned = stored.kind == "i" and str(self.attributes.get("_Unsigned")).lower() == "true"
        return np.dtype(f"u{stored.itemsize}") if is_unsigned else stored

    def __getitem__(self, window: Window) -> Array:
        stored = np.asarray(self.source[window])
        fills = self.numbers("_FillValue")
        if self.is_netcdf and not fills and stored.dtype.str[1:] in _DEFAULT_FILLS:
            fills = [_DEFAULT_FILLS[stored.dtype.str[1:]]]
        missing = np.zeros(stored.shape, bool)
        for fill in (*fills, *self.numbers("missing_value"), *self.numbers("nodata")):
            with np.errstate(over="ignore"):
                missing |= stored == fill
        values = stored.astype(self.dtype, copy=False)
        return np.ma.array(values, mask=missing | self._is_out_of_range(values))

    def numbers(self, name: str) -> list[float]:
        values = np.ravel(self.attributes.get(name, ()))
        return values.tolist() if values.dtype.kind in "iuf" else []

    def packing(self) -> Array | None:
        """[[scale, offset]], in the type of those attributes, which is that of the real values."""
        given = [
            self.attributes[key] for key in ("scale_factor", "add_offset") if self.numbers(key)
        ]
        pair = [*(self.numbers("scale_factor") or [1]), *(self.numbers("add_offset") or [0])]
        dtype = np.result_type("f4", *map(np.asarray, given))
        return None if pair == [1, 0] else np.array([pair], dtype)

    def _is_out_of_range(self, values: Array) -> Array | bool:
        lows = self.numbers("valid_range")[:1] or self.numbers("valid_min")
        highs = self.numbers("valid_range")[1:] or self.numbers("valid_max")
        low, high = min(lows, default=-np.inf), max(highs, default=np.inf)
        if not (lows or highs) or low > high:
            return False
        # The range should be of stored values. Floats on packed integers show that it is of real.
        in_floats = all(isinstance(end, float) for end in (*lows, *highs))
        if in_floats and values.dtype.kind != "f" and (packing := self.packing()) is not None:
            values = values * packing[0, 0] + packing[0, 1]
        return (values < low) | (values > high)


def describe(path: Path, variable: Variable) -> Raster:
    if all(re.fullmatch(_NO_NAME, dimension.name) for dimension in variable.dimensions):
        return replace(unnamed_array(path, variable), packing=variable.packing())
    axes, is_guess = _axis_names(variable.dimensions)
    x, y = (variable.dimensions[axes.index(axis)].coordinates for axis in "xy")
    grid = None if x is None or y is None else _grid(x, y, _crs(variable.projection))
    return Raster(path, variable, axes, unnamed=is_guess, packing=variable.packing(), grid=grid)


def _axis_names(dimensions: list[Dimension]) -> tuple[tuple[str, ...], bool]:
    """Return our names, and whether y and x are a guess: the last two, as CF recommends."""
    names = [dimension.name for dimension in dimensions]
    if {"height", "width"} <= set(names):  # on its own, a height is one above the ground
        names = [{"height": "y", "width": "x"}.get(name, name) for name in names]
    free = list(range(len(names)))
    for axis, kin in _KIN.items():
        for place in reversed(free):
            attributes = dimensions[place].attributes
            said = (names[place], attributes.get("axis"), attributes.get("standard_name"))
            if any(re.fullmatch(kin, str(word), re.IGNORECASE) for word in said):
                names[place] = axis
                free.remove(place)
                break
    lacking = [axis for axis in "xy" if axis not in names]
    for axis in lacking:
        others = [place for place, name in enumerate(names) if name not in ("x", "y")]
        names[free.pop() if free else others[-1]] = axis
    return tuple(names), bool(lacking)


def _crs(projection: Mapping[str, Any] | None) -> CRS | None:
    try:
        return CRS.from_wkt(pyproj.CRS.from_cf(projection).to_wkt()) if projection else None
    except (pyproj.exceptions.CRSError, KeyError):  # a projection that PROJ doesn't know
        return None


def _grid(x: Array, y: Array, crs: CRS | None) -> MapGrid | None:
    """The coordinates are the pixels' middles. They make a grid if they are evenly spaced."""
    steps = []
    for middles in (x, y):
        if middles.dtype.kind not in "iuf" or middles.ndim != 1 or len(middles) < 2:
            return None
        even, step = np.linspace(float(middles[0]), float(middles[-1]), len(middles), retstep=True)
        if not np.abs(middles - even).max() < TOLERANCE * abs(step):
            return None
        steps.append(float(step))
    across, down = steps
    left, top = x[0].item() - across / 2, y[0].item() - down / 2
    return MapGrid(Affine(across, 0, left, 0, down, top), crs)
