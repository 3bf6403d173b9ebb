"""Timing on a machine that is doing other things too."""

import math
from collections.abc import Callable, Hashable, Mapping
from time import perf_counter
from typing import TypeVar

Name = TypeVar("Name", bound=Hashable)


def best_times(
    calls: Mapping[Name, Callable[[], object]], rounds: int = 7, patience: float = 3.0
) -> dict[Name, float]:
    """Return each call's least time in seconds.

    The calls take turns, so that a slow spell falls on all of them. A turn repeats its call for
    30 ms, and a call sits out once it has had `patience` seconds.
    """
    best, spent = dict.fromkeys(calls, math.inf), dict.fromkeys(calls, 0.0)
    for _ in range(rounds):
        for name, call in calls.items():
            turn_ends = min(spent[name] + 0.03, patience)
            while spent[name] < turn_ends:
                start = perf_counter()
                call()
                elapsed = perf_counter() - start
                best[name] = min(best[name], elapsed)
                spent[name] += elapsed
    return best


def speed_up(
    ours: Callable[[], object], rivals: Mapping[str, Callable[[], object]], least: float
) -> tuple[float, str, float]:
    """Return our time, the fastest rival and its time.

    If the ratio is below `least`, measure up to three more times before believing it.
    """
    calls = {"": ours, **rivals}
    best = best_times(calls)
    for _ in range(3):
        if min(best[name] for name in rivals) >= least * best[""]:
            break
        best = {name: min(time, best[name]) for name, time in best_times(calls).items()}
    fastest = min(rivals, key=best.__getitem__)
    return best[""], fastest, best[fastest]
