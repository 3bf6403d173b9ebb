"""Applications built on the kernels: arrays in, results out. They need the `apps` extra."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import aircraft, blur, camouflage, hyperspectral, obstacles

__all__ = ["aircraft", "blur", "camouflage", "hyperspectral", "obstacles"]


def __getattr__(name: str) -> Any:
    if name in __all__:
        return import_module(f".{name}", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
