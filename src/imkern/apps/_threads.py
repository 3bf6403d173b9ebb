"""Keeping NumPy's matrix products to the thread that asks for them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

from .._core.runtime import worker_count

_lock, _limits = Lock(), ExitStack()
_callers = 0


@contextmanager
def own_threads(workers: int | None) -> Iterator[int]:
    """Check `workers` and yield it as a number, with BLAS held to one thread meanwhile.

    BLAS would otherwise use every core whatever `workers` says, and make our threads queue for
    its own. Its setting belongs to the process, so the last caller to leave puts it back.
    """
    global _callers
    count = worker_count(workers)
    with _lock:
        if not _callers:
            _limits.enter_context(_blas().limit(limits=1))
        _callers += 1
    try:
        yield count
    finally:
        with _lock:
            _callers -= 1
            if not _callers:
                _limits.close()


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
