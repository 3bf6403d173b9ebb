"""Telling a caller how long work is going."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from threading import Lock
from typing import TypeVar

from .._core.threads import parallel_for
from ._threads import own_threads

# (what is being done, steps done, steps in all)
Progress = Callable[[str, int, int], object] | None
Task = TypeVar("Task")
Result = TypeVar("Result")


def tracked(
    function: Callable[[Task], Result],
    tasks: Sequence[Task],
    stage: str,
    progress: Progress,
    workers: int = 1,
) -> list[Result]:
    """Return the function's result for each task, and report as each one ends."""
    results: dict[int, Result] = {}
    lock, done = Lock(), count()

    def report() -> None:
        if progress:
            with lock:
                progress(stage, next(done), len(tasks))

    def run(number: int) -> None:
        results[number] = function(tasks[number])
        report()

    report()
    with own_threads(workers):
        parallel_for(run, range(len(tasks)), workers)
    return [results[number] for number in range(len(tasks))]


def tracked_as_drawn(
    function: Callable[[Task], Result],
    tasks: Iterator[Task],
    total: int,
    stage: str,
    progress: Progress,
    workers: int,
) -> list[Result]:
    """As `tracked`, holding only as many tasks as there are workers. `total` is how many to expect.

    Several are drawn before any is begun, so they must not share a buffer.
    """
    results: list[Result] = []
    while batch := list(islice(tasks, workers)):
        results += tracked(function, batch, stage, None, workers)
        if progress:
            progress(stage, len(results), max(total, len(results)))
    return results
