"""How a DataArray marks its missing values."""

from typing import Any

import numpy as np
import xarray as xr

from .._core.arrays import dtype_limits
from ._dimensions import Data

# The CF conventions' two attributes, and the one that the Open Data Cube uses.
_FILL_ATTRIBUTES = ("_FillValue", "missing_value", "nodata")


def fill_values(array: xr.DataArray) -> list[Any]:
    """Return the declared ones that the array's dtype can hold, in that dtype."""
    declared = [array.attrs[name] for name in _FILL_ATTRIBUTES if name in array.attrs]
    values = [
        x for given in declared for x in np.ravel(given).tolist() if isinstance(x, int | float)
    ]
    if array.dtype.kind in "iu":
        low, high = dtype_limits(array.dtype)
        values = [value for value in values if low <= value <= high and value % 1 == 0]
    # A comparison keeps its operand's attributes, so a bool's are not its own.
    values = values if array.dtype.kind in "iuf" else []
    with np.errstate(over="ignore"):
        return [array.dtype.type(value) for value in dict.fromkeys(values)]


def can_have_gaps(array: xr.DataArray) -> bool:
    return array.dtype.kind == "f" or bool(fill_values(array))


def present(array: xr.DataArray) -> xr.Variable | None:
    """Return where the array isn't missing, or None if it is known to have no gap."""
    data = array.data
    found = data == data if array.dtype.kind == "f" else None
    for value in fill_values(array):
        if not np.isnan(value):
            found = data != value if found is None else found & (data != value)
    if found is None or (array.chunks is None and found.all()):
        return None
    return xr.Variable(array.dims, found)


def both(first: xr.Variable | None, second: xr.Variable | None) -> xr.Variable | None:
    return second if first is None else first if second is None else first & second


def zero_where_missing(array: xr.DataArray) -> xr.Variable:
    """For masks, labels and weights, in all of which 0 leaves a pixel out."""
    used = present(array)
    return array.variable if used is None else array.variable.where(used, 0)


def masked_data(array: xr.DataArray) -> Data:
    """Return the data, as a masked array if any of it may be missing."""
    if (used := present(array)) is None:
        return array.data
    if array.chunks is None:
        return np.ma.array(array.data, mask=~used.data)
    import dask.array as da

    return da.ma.masked_array(array.data, ~used.data)
