"""Patching a whole program, which may be many processes. `startup/sitecustomize.py` calls this."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from ._blocks import add_listener
from ._report import Report

STARTUP = Path(__file__).with_name("startup")


@cache
def patch_for_good(log: str | None) -> None:
    """Patch this process until it ends, and write a line to the log for each call."""
    if log is None or not os.path.exists(log):
        add_listener(lambda name, reason: None)
        return
    # A pool's workers are ended without warning, so nothing waits in a buffer.
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
    add_listener(lambda name, reason: os.write(descriptor, f"{name}\t{reason}\n".encode()))


def finish_log(log: str) -> Report:
    report = Report()
    with open(log, encoding="utf-8") as lines:
        for line in lines:
            name, _, reason = line.rstrip("\n").partition("\t")
            report._add(name, reason)
    with suppress(PermissionError):  # Windows won't remove a file that a process has open
        os.remove(log)
    return report
