"""The cores and memory that this process may use."""

import math
import os
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_HAS_AFFINITY = hasattr(os, "sched_getaffinity")


def cores() -> int:
    """Return the cores in the affinity mask, or fewer under a container's quota."""
    affinity = len(os.sched_getaffinity(0)) if _HAS_AFFINITY else os.cpu_count() or 1
    quota = cpu_quota()
    return affinity if affinity <= quota else int(quota)


@cache
def cpu_quota(root: Path = Path("/")) -> float:
    quotas = [math.inf]
    for group in _control_groups("cpu", root):
        match _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                quotas.append(math.ceil(quota / period))
    return min(quotas)


@cache
def memory(root: Path = Path("/")) -> int:
    """Return the bytes of physical memory, or fewer under a container's limit."""
    limits = [_physical_memory()]
    for group in _control_groups("memory", root):
        limits += _numbers(group, "memory.max", "memory.limit_in_bytes")
    return min(limits)


def _physical_memory() -> int:
    if sys.platform != "win32":
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    import ctypes

    # A MEMORYSTATUSEX is eight words. The first holds its own size, and the second is the total.
    status = (ctypes.c_uint64 * 8)(64)
    if not ctypes.windll.kernel32.GlobalMemoryStatusEx(status):
        raise ctypes.WinError()
    return status[1]


def _control_groups(controller: str, root: Path) -> Iterator[Path]:
    """Yield the folders of this process's groups and of their ancestors. Only Linux has any."""
    for line in _text(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            for level in (group, *group.parents):
                yield root / "sys/fs/cgroup" / controllers / level


def _numbers(group: Path, *names: str) -> list[int]:
    """Return the numbers in those files that exist. "max" and -1, for no limit, are left out."""
    return [int(word) for name in names for word in _text(group / name).split() if word.isdigit()]


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
