"""Telling a caller how long work is going."""

from collections.abc import Callable, Sequence
from itertools import count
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
