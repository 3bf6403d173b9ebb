"""Compiling our kernels and users' functions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def cached(function: Function) -> Function:
    """Compile without the GIL, and keep the result on disk if there is a folder to write to."""
    try:
        return numba.njit(nogil=True, cache=True)(function)
    except RuntimeError:
        return numba.njit(nogil=True)(function)


def jitted(function: Function) -> Function:
    """Return a user's function as Numba's, whether or not they have decorated it."""
    return function if numba.extending.is_jitted(function) else numba.njit(function)


@contextmanager
def blaming(argument: str, signature: str) -> Iterator[None]:
    """Report a failure to compile as a fault in the user's argument."""
    try:
        yield
    except (numba.core.errors.NumbaError, TypeError) as error:
        raise TypeError(
            f"{argument} must be a function {signature} that Numba can compile: {error}"
        ) from None
