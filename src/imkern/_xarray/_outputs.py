"""Labelling results, so that they plot, and are written to files, with the right grid and gaps."""

import dataclasses
import math
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from .._core.arrays import dtype_limits
from ._dimensions import Dims, Layout
from ._gaps import can_have_gaps, fill_values, present

# The attributes that place a grid on the Earth, and so hold for any result on that grid.
_OF_THE_GRID = ("grid_mapping", "crs", "transform", "res", "AREA_OR_POINT")
# Those that sum up the values, and so hold for none.
_OF_THE_VALUES = ("STATISTICS_", "actual_range")


class Call(NamedTuple):
    result: Any
    layout: Layout
    used: xr.Variable | None  # where the image isn't missing
    arguments: Mapping[str, Any]  # as they were given

    @property
    def image(self) -> xr.DataArray:
        return self.layout.image


def selection(call: Call) -> xr.DataArray:
    """Each value is one of the image's, so a file can store it as it did those."""
    return _like_image(call, call.layout.unstacked(call.result), is_selection=True)


def new_values(call: Call) -> xr.DataArray:
    return _like_image(call, call.layout.unstacked(call.result))


def reconstruction(call: Call) -> xr.DataArray:
    """The seed is often the image less something, which changes its fill value too."""
    values = call.layout.unstacked(call.result)
    if (used := present(call.image)) is not None:
        values = values.where(used, call.image.variable)
    return _like_image(call, values)


def differences(call: Call) -> xr.DataArray:
    return _differences(call, call.layout.unstacked(call.result), call.image)


def differential_profile(call: Call) -> xr.DataArray:
    """A step is labelled by the larger of the two sizes that it lies between."""
    dim, count = call.image.dims[0], len(call.image) - 1
    ends = np.arange(count) + (np.arange(count) >= count // 2)
    return _differences(
        call, xr.Variable(call.image.dims, call.result), call.image.isel({dim: ends})
    )


def profile(call: Call) -> xr.DataArray:
    sizes = np.sort(np.ravel(call.arguments.get("radii", call.arguments.get("lengths"))))
    (dim,) = _new_dims(call, "scale")
    stack = _like_image(call, call.layout.unstacked(call.result, (dim,)), is_selection=True)
    return stack.assign_coords({dim: np.concatenate([-sizes[::-1], [0], sizes])})


def marks(call: Call) -> xr.DataArray:
    found = _on_grid(call, call.layout.unstacked(call.result))
    found.encoding["dtype"] = "uint8"  # a raster has no bool
    return found


def grey_levels(call: Call) -> xr.DataArray:
    """Gaps get a value that is no level, so that the next call leaves them out too."""
    levels = call.layout.unstacked(call.result)
    if not can_have_gaps(call.image):
        return _on_grid(call, levels)
    fill, count = 0, call.arguments.get("levels")
    if not call.arguments.get("first_level"):
        if count is None or count > dtype_limits(levels.dtype)[1]:
            levels = levels.astype(f"u{2 * levels.dtype.itemsize}")
        fill = int(dtype_limits(levels.dtype)[1])
    return _on_grid(call, _filled(levels, call.used, fill), fill)


def maps(call: Call) -> xr.Dataset:
    named = {name: call.layout.unstacked(values) for name, values in call.result.items()}
    return xr.Dataset({name: _on_grid(call, values, np.nan) for name, values in named.items()})


def classes(call: Call) -> xr.DataArray:
    return _on_grid(call, xr.Variable(call.layout.spatial, call.result), -1)


def clustering(call: Call) -> Any:
    layout, result = call.layout, call.result
    if layout.channels:
        centers = layout.unstacked(result.centers, _new_dims(call, "cluster"), ())
    else:
        centers = xr.Variable(_new_dims(call, "cluster", "feature"), result.centers)
    labels = classes(call._replace(result=result.labels))
    return dataclasses.replace(result, centers=_labelled(call.image, centers), labels=labels)


def matrices(call: Call) -> xr.DataArray:
    dims = _new_dims(call, "offset", "level", "neighbour")
    return _labelled(call.image, call.layout.unstacked(call.result, after=dims))


def features(call: Call) -> xr.Dataset:
    last = () if call.arguments.get("aggregate") else ("offset",)
    return xr.Dataset(
        {name: _by_region(call, values, *last) for name, values in call.result.items()}
    )


def table(call: Call) -> xr.Dataset:
    """Rows become dimensions. Where a channel lacks a label, it has no pixels and NaN features."""
    columns, layout = dict(call.result), call.layout
    ids, places = np.unique(columns.pop("label"), return_inverse=True)
    channels = columns.pop("channel", 0)
    shape = (math.prod(layout.sizes(layout.channels)), len(ids))
    dims = _new_dims(call, "label")

    def spread(column: Any) -> xr.Variable:
        values = np.full(shape, np.nan if column.dtype.kind == "f" else 0, column.dtype)
        values[channels, places] = column
        return layout.unstacked(values if layout.channels else values[0], after=dims)

    variables = {name: spread(column) for name, column in columns.items()}
    coords = _labelled(call.image, variables["pixels"]).coords
    return xr.Dataset(variables, coords).assign_coords({dims[0]: ids})


def matrix_features(call: Call) -> xr.Dataset:
    named = {name: xr.Variable(call.image.dims[:-2], v) for name, v in call.result.items()}
    return xr.Dataset({name: _labelled(call.image, values) for name, values in named.items()})


def granularity(call: Call) -> xr.DataArray:
    shares = _by_region(call, call.result, "step")
    return shares.assign_coords({shares.dims[-1]: np.arange(shares.shape[-1]) + 1})


def _by_region(call: Call, values: Any, *last: str) -> xr.DataArray:
    if call.arguments.get("labels") is None:
        return _labelled(call.image, call.layout.unstacked(values, after=_new_dims(call, *last)))
    dims = _new_dims(call, "label", *last)
    table = _labelled(call.image, call.layout.unstacked(values, after=dims))
    index = call.arguments.get("index")
    ids = np.arange(table.sizes[dims[0]]) + 1 if index is None else np.ravel(index)
    return table.assign_coords({dims[0]: ids})


def _differences(call: Call, values: xr.Variable, source: xr.DataArray) -> xr.DataArray:
    """A difference is 0 or more, so a fill value such as 0 gives way to one that it can't be."""
    fills = fill_values(source)
    fill = fills[0] if fills and values.dtype == source.dtype else None
    if can_have_gaps(source) and (fill is None or fill >= 0):
        fill = {"f": np.nan, "i": -1}.get(values.dtype.kind, dtype_limits(values.dtype)[1])
    result = _on_grid(
        call._replace(layout=call.layout._replace(image=source)),
        _filled(values, call.used, fill),
        fill,
    )
    result.attrs |= {
        key: source.attrs[key] for key in ("units", "scale_factor") if key in source.attrs
    }
    return result


def _filled(values: xr.Variable, used: xr.Variable | None, fill: Any) -> xr.Variable:
    return values if used is None else values.where(used, values.dtype.type(fill))


def _like_image(call: Call, values: xr.Variable, is_selection: bool = False) -> xr.DataArray:
    """For values in the image's units, with its marks in the gaps."""
    image, result = call.image, _on_grid(call, values)
    result.name = image.name
    result.attrs = {
        key: value for key, value in image.attrs.items() if not str(key).startswith(_OF_THE_VALUES)
    }
    if is_selection:
        # The shape may differ, and the result is not what the source file holds.
        stale = ("source", "original_shape", "chunksizes", "preferred_chunks", "chunks")
        result.encoding = {key: value for key, value in image.encoding.items() if key not in stale}
    elif values.dtype.kind == "f":
        fills = fill_values(image)
        result.attrs["_FillValue"] = values.dtype.type(fills[0] if fills else np.nan)
    return result


def _on_grid(call: Call, values: xr.Variable, fill: Any = None) -> xr.DataArray:
    """For values of another kind than the image's."""
    result = _labelled(call.image, values)
    result.attrs = {key: call.image.attrs[key] for key in _OF_THE_GRID if key in call.image.attrs}
    if "grid_mapping" in call.image.encoding:
        result.encoding["grid_mapping"] = call.image.encoding["grid_mapping"]
    if fill is not None:
        result.attrs["_FillValue"] = values.dtype.type(fill)
    return result


def _labelled(image: xr.DataArray, values: xr.Variable) -> xr.DataArray:
    """With those of the image's coordinates whose dimensions are left."""
    gone = [dim for dim in image.dims if dim not in values.dims]
    coords = image.coords.to_dataset().drop_dims(gone, errors="ignore").coords
    # It would otherwise take the name of a Dask array's tasks.
    return xr.DataArray(values.data, coords, values.dims).rename(None)


def _new_dims(call: Call, *names: str) -> Dims:
    """A name that the image has already gets an underscore."""
    taken: set[Hashable] = {*call.image.dims, *call.image.coords}

    def free(name: str) -> str:
        return free(f"{name}_") if name in taken else name

    return tuple(map(free, names))
