"""Laying a mask, labels, weights or a second image over the image."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray as xr

from ._dimensions import Layout

# Two files' coordinates for one grid may differ by rounding: up to this share of a pixel.
_TOLERANCE = 0.01


def aligned(value: Any, name: str, layout: Layout) -> xr.DataArray:
    """Return it with the image's dimensions, or with its spatial ones if the channels share it."""
    image = layout.image
    array = value if isinstance(value, xr.DataArray) else _named(value, name, layout)
    # A mask that was read from a file has a band of its own.
    single = [d for d, n in array.sizes.items() if n == 1 and d not in layout.spatial]
    array = array.squeeze(single, drop=True)
    if foreign := [dim for dim in array.dims if dim not in image.dims]:
        raise ValueError(
            f"{name} has the dimensions {foreign}, which are not among the image's {image.dims}; "
            "rename them, or select from them"
        )
    for dim in array.dims:
        array = on_coordinates(array, name, image, dim)
    is_shared = set(array.dims) <= set(layout.spatial)
    dims = layout.spatial if is_shared else image.dims
    return xr.DataArray(array.variable.set_dims(dict(zip(dims, layout.sizes(dims), strict=True))))


def _named(value: Any, name: str, layout: Layout) -> xr.DataArray:
    """A plain array has the image's axes, or its spatial ones, and is broadcast as usual."""
    data = value if hasattr(value, "__dask_graph__") else np.asanyarray(value)
    if data.ndim not in (layout.image.ndim, len(layout.spatial)):
        raise ValueError(f"{name} must have shape {layout.sizes(layout.spatial)}, not {data.shape}")
    array = xr.DataArray(
        data, dims=layout.image.dims if data.ndim == layout.image.ndim else layout.spatial
    )
    return array.squeeze([dim for dim, size in array.sizes.items() if size == 1])


def on_coordinates(
    array: xr.DataArray, name: str, image: xr.DataArray, dim: Hashable
) -> xr.DataArray:
    """Pick the array's values at the image's coordinates: it may be reversed, or cover more."""
    if (
        dim in array.indexes
        and dim in image.indexes
        and not array.indexes[dim].equals(image.indexes[dim])
    ):
        wanted = image[dim].values
        nearness: dict[str, Any] = {}
        if wanted.dtype.kind == "f" and len(wanted) > 1:
            nearness = {
                "method": "nearest",
                "tolerance": _TOLERANCE * np.abs(np.diff(wanted)).min(),
            }
        try:
            array = array.sel({dim: wanted}, **nearness)
        except KeyError:
            raise ValueError(
                f"{name} is not on the image's grid along {dim!r}; resample it to that grid, as "
                "with rio.reproject_match, or pass its .data to match pixels by their position"
            ) from None
    if array.sizes[dim] != image.sizes[dim]:
        raise ValueError(
            f"{name} must have {image.sizes[dim]} entries along {dim!r}, not {array.sizes[dim]}"
        )
    return array
