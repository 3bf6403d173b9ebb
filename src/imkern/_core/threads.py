"""`parallel_for` for work that Python drives: NumPy's sorts and Numba's kernels release the GIL."""

from collections.abc import Callable, Sequence
from threading import Thread
from typing import TypeVar

Task = TypeVar("Task")


def parallel_for(body: Callable[[Task], object], tasks: Sequence[Task], workers: int) -> None:
    """Call `body` on every task. The caller works too, and the first exception stops the rest."""
    waiting = list(reversed(tasks))
    errors: list[BaseException] = []

    def work() -> None:
        try:
            while not errors:
                try:
                    task = waiting.pop()
                except IndexError:
                    return
                body(task)
        except BaseException as error:
            errors.append(error)

    threads = []
    try:
        for _ in range(min(workers, len(tasks)) - 1):
            thread = Thread(target=work)
            try:
                thread.start()
            except RuntimeError:  # the process may start no more; those that run take all the tasks
                break
            threads.append(thread)
        work()
    finally:
        waiting.clear()
        for thread in threads:
            thread.join()
    if errors:
        raise errors[0]
