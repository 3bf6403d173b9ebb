"""Timing on a machine that is doing other things too."""

import math
from collections.abc import Callable, Hashable, Mapping
from contextlib import AbstractContextManager, nullcontext
from statistics import median
from time import perf_counter
from typing import NamedTuple, TypeVar

Name = TypeVar("Name", bound=Hashable)


def best_times(
    calls: Mapping[Name, Callable[[], object]],
    rounds: int = 7,
    patience: float = 3.0,
    settings: Mapping[Name, Callable[[], AbstractContextManager[object]]] | None = None,
) -> dict[Name, float]:
    """Return each call's least time in seconds.

    The calls take turns, so that a slow spell falls on all of them. A turn repeats its call for
    30 ms, and a call sits out once it has had `patience` seconds. `settings` has a context for
    any call that must take its turns in one.
    """
    best, spent = dict.fromkeys(calls, math.inf), dict.fromkeys(calls, 0.0)
    for _ in range(rounds):
        for name, call in calls.items():
            turn_ends = min(spent[name] + 0.03, patience)
            with (settings or {}).get(name, nullcontext)():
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


# Halfway to the slowdown of 15% that must be caught, so that noise has as much room on each side.
TOLERATED = 1.075
_HEATS = 4
_LEAST_LAPS, _HEAT_SECONDS, _LAP_SECONDS = 9, 0.4, 0.002


class Race(NamedTuple):
    ours: float  # median seconds
    base: float
    ratio: float  # the median of ours over the base's, lap by lap
    is_slower: bool


def race(ours: Callable[[], object], base: Callable[[], object]) -> Race:
    """Time two calls in short laps, side by side, so that any slow spell falls on both.

    The race ends once a heat shows ours to be plainly as fast. Otherwise all the heats are run, and
    their laps decide together.
    """

    def timed(call: Callable[[], object], repeats: int) -> float:
        start = perf_counter()
        for _ in range(repeats):
            call()
        return (perf_counter() - start) / repeats

    ours(), base()  # the first calls load modules and compile
    repeats = math.ceil(_LAP_SECONDS / timed(base, 1))
    laps: list[tuple[float, float]] = []
    for _ in range(_HEATS):
        heat_ends, least = perf_counter() + _HEAT_SECONDS, len(laps) + _LEAST_LAPS
        while len(laps) < least or perf_counter() < heat_ends:
            # Each goes first once, and last once.
            first, second, third, fourth = (timed(c, repeats) for c in (ours, base, base, ours))
            laps.append(((first + fourth) / 2, (second + third) / 2))
        ratio = median(own / other for own, other in laps)
        if ratio < (1 + TOLERATED) / 2:
            break
    own, other = map(median, zip(*laps, strict=True))
    return Race(own, other, ratio, ratio > TOLERATED)
