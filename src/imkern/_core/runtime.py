"""The instruction set and the number of threads."""

import math
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

from .. import _imkern_native as native
from . import limits
from .arrays import integer

__version__ = "0.6.0"

_MOST_WORKERS = 1024
# Below this, `team_size` in native/core/parallel.cpp starts no thread.
_STEPS_FOR_TWO_WORKERS = 160_000
_threadpoolctl_limit = _MOST_WORKERS


def info() -> dict[str, Any]:
    """Describe the build in use.

    Returns
    -------
    dict
        ``"version"``; ``"isa"``, the instruction set in use; ``"supported_isas"``, those that this
        processor can run; and ``"workers"``, the number of threads that ``workers=None`` means.

    Examples
    --------
    >>> ik.info()["isa"] in ("baseline", "avx2", "avx512")
    True
    """
    return {
        "version": __version__,
        "isa": native.isa(),
        "supported_isas": native.supported_isas(),
        "workers": worker_count(None),
    }


def worker_count(workers: int | None, steps: float = math.inf) -> int:
    """Check `workers`, and return the most threads that a call may use.

    Finding the default takes a system call, which shows in the time of a small job. To skip it,
    give as `steps` a bound on the job's work, in steps of a nanosecond or less.
    """
    if workers is None:
        if steps < _STEPS_FOR_TWO_WORKERS or _in_joblib_worker():
            return 1
        return min(_available_workers(), _threadpoolctl_limit)
    if type(workers) is int and 1 <= workers <= _MOST_WORKERS:
        return workers
    return min(integer(workers, "workers", least=1), _MOST_WORKERS)


@contextmanager
def instruction_set(name: str) -> Iterator[None]:
    """Switch the whole process to another instruction set for a while, for tests and benchmarks."""
    previous = native.isa()
    native.use_isa(name)
    try:
        yield
    finally:
        native.use_isa(previous)


def _available_workers() -> int:
    cores = limits.cores()
    if own := native.environment(b"IMKERN_NUM_THREADS"):
        if not own.isdecimal() or int(own) < 1:
            raise ValueError(f"IMKERN_NUM_THREADS must be a positive integer or unset, not {own!r}")
        return min(cores, int(own))
    # This one may list a number for each level of nesting, and is not ours to find fault with.
    if shared := native.environment(b"OMP_NUM_THREADS"):
        outermost = shared.partition(",")[0].strip()
        if outermost.isdecimal() and int(outermost) >= 1:
            return min(cores, int(outermost))
    return cores


def _in_joblib_worker() -> bool:
    """Whether joblib runs this beside other workers, and hasn't given it a share of the cores.

    Its default backend gives each process one by OMP_NUM_THREADS; the others say nothing.
    """
    if (joblib := sys.modules.get("joblib.parallel")) is None:
        return False
    if threading.current_thread() is threading.main_thread() and (
        native.environment(b"OMP_NUM_THREADS")
        or not sys.modules["multiprocessing"].parent_process()
    ):
        return False
    return bool(joblib.get_active_backend()[0].nesting_level)


def _register_with_threadpoolctl() -> None:
    # Importing threadpoolctl sets a variable for Intel's OpenMP, which is not ours to leave behind.
    was_set = "KMP_DUPLICATE_LIB_OK" in os.environ
    import threadpoolctl

    if not was_set:
        os.environ.pop("KMP_DUPLICATE_LIB_OK", None)
    if not hasattr(threadpoolctl, "register"):  # before 3.2
        return

    class Controller(threadpoolctl.LibController):  # type: ignore[misc]
        user_api = internal_api = "imkern"
        filename_prefixes = ("_imkern_native",)

        def get_num_threads(self) -> int:
            return min(_available_workers(), _threadpoolctl_limit)

        def set_num_threads(self, num_threads: int) -> None:
            global _threadpoolctl_limit
            # It lifts a limit by setting the count that it found.
            limited = 1 <= num_threads < _available_workers()
            _threadpoolctl_limit = num_threads if limited else _MOST_WORKERS

        def get_version(self) -> str:
            return __version__

    threadpoolctl.register(Controller)


if find_spec("threadpoolctl"):
    _register_with_threadpoolctl()
