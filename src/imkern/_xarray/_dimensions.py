"""Which of a DataArray's dimensions are the image, and which are channels."""

import math
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from .._core.channels import check_channel_axis
from ..morphology._args_footprints import footprint_axes

Dims = tuple[Hashable, ...]
Data = Any  # a NumPy or a Dask array

_OF_TABLES = {"row", "rows", "col", "cols", "column", "columns"}
_SPATIAL = _OF_TABLES | {
    *("x", "lon", "long", "longitude", "rlon", "easting", "west_east", "width"),
    *("y", "lat", "latitude", "rlat", "northing", "south_north", "height"),
    *("z", "depth", "plane", "slice"),
}


class Layout(NamedTuple):
    """The kernels get the channels, however many dimensions they have, as one first axis."""

    image: xr.DataArray
    channels: Dims
    spatial: Dims
    is_known: bool  # otherwise the kernel's rules for plain arrays hold

    def sizes(self, dims: Dims) -> tuple[int, ...]:
        return tuple(self.image.sizes[dim] for dim in dims)

    def stacked(self, array: xr.Variable) -> Data:
        """Return the data of an array with the image's dimensions, or with its spatial ones."""
        return self.stacked_data(array.data, array.dims)

    def stacked_data(self, data: Data, dims: Dims) -> Data:
        data = data.transpose([dims.index(d) for d in (*self.channels, *self.spatial) if d in dims])
        if len(dims) == len(self.spatial):
            return data
        return data.reshape(math.prod(self.sizes(self.channels)), *self.sizes(self.spatial))

    def unstacked(self, data: Data, before: Dims = (), after: Dims | None = None) -> xr.Variable:
        """Name a result's axes: `before`, the channels, then `after` or else the spatial ones."""
        if self.channels:
            head, tail = data.shape[: len(before)], data.shape[len(before) + 1 :]
            data = data.reshape(*head, *self.sizes(self.channels), *tail)
        if after is not None:
            return xr.Variable((*before, *self.channels, *after), data)
        named = xr.Variable((*before, *self.channels, *self.spatial), data)
        return named.transpose(*before, *self.image.dims)


def find_layout(image: xr.DataArray, arguments: Mapping[str, Any]) -> Layout:
    """What the call says comes first, and then the dimensions' names."""
    if (axis := arguments.get("channel_axis", ...)) is not ...:
        channels = () if axis is None else (dimension_of(image, axis),)
        return Layout(image, channels, tuple(d for d in image.dims if d not in channels), True)
    spatial = tuple(dim for dim in image.dims if _is_spatial(image, dim))
    is_table = "points" in arguments and image.ndim == 2 and set(image.dims) & _OF_TABLES
    if not spatial or is_table or _spans_every_axis(arguments, image.ndim):
        return Layout(image, (), image.dims, False)
    return Layout(image, tuple(dim for dim in image.dims if dim not in spatial), spatial, True)


def dimension_of(image: xr.DataArray, channel_axis: Any) -> Hashable:
    if not isinstance(channel_axis, str):
        return image.dims[check_channel_axis(channel_axis, image.ndim)]
    if channel_axis not in image.dims:
        raise ValueError(f"channel_axis must be one of {image.dims}, not {channel_axis!r}")
    return channel_axis


def _is_spatial(image: xr.DataArray, dim: Hashable) -> bool:
    """By its name, or by its coordinate's `axis` attribute, as the CF conventions have it."""
    return str(dim).lower() in _SPATIAL or image[dim].attrs.get("axis") in ("X", "Y", "Z")


def _spans_every_axis(arguments: Mapping[str, Any], ndim: int) -> bool:
    """Whether the call is written for the array as a whole."""
    footprint, offsets, window = map(arguments.get, ("footprint", "offsets", "window"))
    is_ibsi = str(arguments.get("aggregate"))[0].isdigit()
    return (
        (footprint is not None and footprint_axes(footprint) == ndim)
        or (offsets is not None and np.shape(offsets)[-1:] == (ndim,))
        or (window is not None and np.shape(window) == (ndim,))
        or (is_ibsi and ndim == 3)
    )
