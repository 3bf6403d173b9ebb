"""DataArrays in, and DataArrays out. See docs/xarray.md.

This file alone is loaded, and xarray is not, until a caller passes a DataArray.
"""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import isfunction, signature
from typing import Any

from numpy import ndarray

Function = Callable[..., Any]
# Finds the function of a given name for chunked arrays, if there is one.
OnDask = Callable[[str], Function | None] | None

_IMAGES = ("image", "images", "seed", "points", "profile", "matrices", "a", "sample", "rgb")


def taking_dataarrays(function: Any, home: str, on_dask: OnDask) -> Any:
    """Return what the module `home` exports for `function`, which may be any public object."""
    parameters = list(signature(function).parameters) if isfunction(function) else []
    if not parameters or parameters[0] not in _IMAGES:
        return function
    images = 2 if function.__name__ == "reconstruct" else 1
    names = parameters[:images]

    @wraps(function)
    def public(*args: Any, **options: Any) -> Any:
        if images == 1 and args and type(args[0]) is ndarray:
            return function(*args, **options)
        xarray = sys.modules.get("xarray")
        given = [*args[:images], *map(options.get, names)]
        if xarray is None or not any(isinstance(image, xarray.DataArray) for image in given):
            return function(*args, **options)
        from ._calls import call

        return call(function, on_dask, signature(function).bind(*args, **options).arguments)

    public.__module__ = home  # where pickle looks for it
    return public
