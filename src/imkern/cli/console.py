"""What commands print: results on standard output, and everything else on standard error."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import Any

import numpy as np
from rich.cells import cell_len
from rich.console import Console
from rich.progress import Progress

from .text import printable

Report = Callable[[str, int, int], None]


@contextmanager
def progress() -> Iterator[Report]:
    """Yield a function of (stage, done, total). A terminal shows bars; a log gets a few lines."""
    console, stages, logged = Console(stderr=True), {}, -math.inf
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        # A signal may end the process at any moment, and would leave the cursor hidden.
        console.show_cursor()

        def report(stage: str, done: int, total: int) -> None:
            nonlocal logged
            if new := stage not in stages:
                stages[stage] = bars.add_task(stage)
            bars.update(stages[stage], completed=done, total=total)
            if not console.is_terminal and (new or monotonic() > logged + 10):
                print(stage + ("..." if new else f": {done} of {total}"), file=sys.stderr)
                logged = monotonic()

        yield report


def say(line: str) -> None:
    print(printable(line))


def complain(error: object) -> None:
    print(f"imkern: {printable(error)}", file=sys.stderr)


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Print columns, the first `left` of them flush left. None is an empty cell."""
    lines = [["" if cell is None else printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            c + gap if n < left else gap + c
            for n, (c, gap) in enumerate(zip(line, gaps, strict=True))
        )
        print("  ".join(cells).rstrip())


def print_json(result: Any) -> None:
    print(json.dumps(plain(result), indent=2, allow_nan=False))


def plain(value: Any) -> Any:
    """Return what JSON can hold. NaN and infinity become null, and paths text."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | None) else str(value)
