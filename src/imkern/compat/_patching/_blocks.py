"""Diverting the functions when the first block opens, and restoring them when the last closes."""

import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FunctionType, ModuleType
from typing import Any

from .._declining import UNSERVED, Declined
from ._imports import Watcher
from ._report import Report
from ._routes import ROUTES, Route
from ._swapping import copy_of, divert, restore

# It is told of each call: the function's name, and why it went to the original, or else "".
Listener = Callable[[str, str], object]


class _Thread(threading.local):
    is_in_original = False


_thread = _Thread()
_lock = threading.RLock()
_listeners: list[Listener] = []  # one for each open block
_originals: dict[FunctionType, FunctionType] = {}


@contextmanager
def patched() -> Iterator[Report]:
    """Within the block, imkern answers calls to SciPy, scikit-image and mahotas where it is faster.

    That covers the functions of `imkern.compat.ndimage`, `imkern.compat.skimage` and
    `imkern.compat.mahotas`, whoever calls them and however they were imported. A call that imkern
    can't serve, or would serve more slowly, goes to the original. The change is to the whole
    process, and ends when the last such block does.

    Yields
    ------
    Report
        Which calls were served, and why the others weren't.

    Examples
    --------
    >>> from scipy.ndimage import grey_opening
    >>> with ik.compat.patched() as report:
    ...     opened = grey_opening(np.eye(100), 3)
    >>> print(report)
    Function                        Calls  Served by
    scipy.ndimage.grey_opening          1  imkern
    """
    report = Report()
    try:
        add_listener(report._add)
        yield report
    finally:
        _remove_listener(report._add)


def add_listener(listener: Listener) -> None:
    """The functions are diverted for as long as there is any."""
    with _lock:
        _listeners.append(listener)
        if len(_listeners) == 1:
            _divert_all()


def _remove_listener(listener: Listener) -> None:
    with _lock:
        _listeners.remove(listener)
        if not _listeners:
            _restore_all()


def _divert_all() -> None:
    sys.meta_path.insert(0, _watcher)
    for name in ROUTES:
        if module := sys.modules.get(name):
            _divert_module(module)


def _restore_all() -> None:
    while _originals:
        restore(*_originals.popitem())
    if _watcher in sys.meta_path:
        sys.meta_path.remove(_watcher)


def _divert_module(module: ModuleType) -> None:
    with _lock:
        for route in ROUTES[module.__name__] if _listeners else ():
            # Decorators stay where they are, round the function that does the work.
            found: Any = getattr(module, route.name.rpartition(".")[2], None)
            function = inspect.unwrap(found, stop=lambda inner: inner in _originals)
            is_plain = isinstance(function, FunctionType) and not function.__closure__
            if is_plain and function not in _originals and _takes_the_same(function, route):
                _originals[function] = original = copy_of(function)
                divert(function, original, _dispatcher(route, original))


def _takes_the_same(function: FunctionType, route: Route) -> bool:
    """Another release, or a test's stand-in, may give its arguments other places or defaults."""
    theirs, ours = (_positional(f) for f in (function, route.drop_in))
    return theirs == ours


def _positional(function: Any) -> tuple[tuple[str, ...], Any]:
    return function.__code__.co_varnames[: function.__code__.co_argcount], function.__defaults__


def _dispatcher(route: Route, original: FunctionType) -> Callable[..., Any]:
    name, check, drop_in, refuse = route

    def dispatch(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if _thread.is_in_original:  # its steps, such as an opening's erosion, are its own too
            return original(*args, **kwargs)
        try:
            check(*args, **kwargs)
            result = drop_in(*args, **kwargs)
        except UNSERVED as error:
            _tell(name, _reason(error))
        else:
            _tell(name, "")
            return result
        if refuse:
            with suppress(TypeError):  # the original has better words for arguments of a wrong type
                refuse(*args, **kwargs)
        _thread.is_in_original = True
        try:
            return original(*args, **kwargs)
        finally:
            _thread.is_in_original = False

    return dispatch


def _reason(error: Exception) -> str:
    """Our errors give the cause first, and then particulars and a cure that don't apply here."""
    if isinstance(error, Declined):
        return str(error)
    return str(error).partition("\n")[0].partition(";")[0].partition(", not ")[0] or "bad arguments"


def _tell(name: str, reason: str) -> None:
    for listener in _listeners[:]:
        listener(name, reason)


_watcher = Watcher(ROUTES, _divert_module)
