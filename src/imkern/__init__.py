"""Fast, exact image-analysis kernels for NumPy arrays."""

import ast as _ast
import importlib as _importlib
import typing as _typing

from ._core.runtime import __version__ as __version__
from ._xarray import taking_dataarrays as _taking_dataarrays

# __init__.pyi is the one list of public names. A name's module is imported when it is first used.
with open(f"{__file__}i", encoding="utf-8") as _stub:
    _HOMES = {
        alias.name: statement.module
        for statement in _ast.parse(_stub.read()).body
        if isinstance(statement, _ast.ImportFrom)
        for alias in statement.names
    }

# The subpackages are left out, since some need extras.
__all__ = [*(name for name, home in _HOMES.items() if home), "reference"]


def __getattr__(name: str) -> _typing.Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _importlib.import_module(f".{_HOMES[name] or name}", __name__)
    value = getattr(module, name) if _HOMES[name] else module
    return globals().setdefault(name, _taking_dataarrays(value, __name__, _on_dask))


def _on_dask(name: str) -> _typing.Any:
    return getattr(__getattr__("dask"), name, None)


def __dir__() -> list[str]:
    return sorted(__all__)
