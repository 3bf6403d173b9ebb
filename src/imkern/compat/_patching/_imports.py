"""Acting on other libraries' modules as they are imported, without importing them.

`startup/sitecustomize.py` runs this file before NumPy is loaded, so it imports nothing of imkern's.
"""

import sys
from collections.abc import Callable, Collection, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class Watcher:
    """While it is first in `sys.meta_path`, it is told of these modules as each one has loaded."""

    def __init__(self, names: Collection[str], loaded: Callable[[ModuleType], None]) -> None:
        self.names, self.loaded = names, loaded

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        finders: list[Any] = list(sys.meta_path)
        if name not in self.names or self not in finders:
            return None
        for finder in finders[finders.index(self) + 1 :]:
            if (spec := finder.find_spec(name, path, target)) is not None:
                spec.loader = spec.loader and _Loader(spec.loader, self.loaded)
                return spec
        return None


class _Loader:
    """Stands for a module's own loader until the module has run."""

    def __init__(self, own: Any, loaded: Callable[[ModuleType], None]) -> None:
        self._own, self._loaded = own, loaded

    def __getattr__(self, name: str) -> Any:
        return getattr(self._own, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._own
        self._own.exec_module(module)
        self._loaded(module)
