"""Changing what a function does while it stays the same object.

A program may hold a function under any name, or in a list, a closure or a `partial`. All of those
lead to the one object, so giving it other code reaches them all, and so does giving its own back.
"""

from collections.abc import Callable
from types import FunctionType
from typing import Any


def copy_of(function: FunctionType) -> FunctionType:
    """Return a function that goes on doing what this one does now."""
    copy = FunctionType(
        function.__code__, function.__globals__, function.__name__, function.__defaults__
    )
    copy.__kwdefaults__, copy.__qualname__ = function.__kwdefaults__, function.__qualname__
    copy.__annotations__ = function.__annotations__
    return copy


def divert(function: FunctionType, original: FunctionType, to: Callable[..., Any]) -> None:
    """Make calls of the function go to another. `original` is its copy."""
    # In this order, and the reverse in `restore`, a call from another thread works at every point.
    function.__kwdefaults__ = {**(original.__kwdefaults__ or {}), "_imkern_to": to}
    function.__code__ = _diverted.__code__
    vars(function)["__wrapped__"] = original  # for `inspect.signature` and `help`


def restore(function: FunctionType, original: FunctionType) -> None:
    del vars(function)["__wrapped__"]
    function.__code__ = original.__code__
    function.__kwdefaults__ = original.__kwdefaults__


def _diverted(*args: Any, _imkern_to: Callable[..., Any], **kwargs: Any) -> Any:
    return _imkern_to(args, kwargs)  # this runs with another module's globals, so it names none
