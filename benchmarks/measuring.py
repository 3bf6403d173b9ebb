"""Measuring a workload beside its peers."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

import imkern as ik
from benchmarks.tables import number, table
from benchmarks.timing import best_times
from benchmarks.workloads import Job, Workload
from imkern._core.runtime import instruction_set

LEAST_WITH_AVX2 = 0.9  # of the peer's speed, though the peer keeps AVX-512


class Row(NamedTuple):
    workload: Workload
    peer: str
    times: dict[str, float]

    def over(self, theirs: str, ours: str = "one") -> float:
        return self.times.get(theirs, np.nan) / self.times.get(ours, np.nan)


def measure(workload: Workload, job: Job, rounds: int, **more: Callable[[], object]) -> Row:
    peers, result = list(job.peers()), job.run(ik, 1)
    if wrong := [peer.name for peer in peers if not peer.agrees(result, peer.run())]:
        raise SystemExit(f"{workload.name}: the result is not that of {', '.join(wrong)}")
    calls = {"one": partial(job.run, ik, 1), **more, **{peer.name: peer.run for peer in peers}}
    times = best_times(calls, rounds, 5, {"avx2": partial(instruction_set, "avx2")})
    fastest = min((peer.name for peer in peers), key=times.__getitem__, default="none installed")
    print(workload.name, {name: f"{time * 1e3:.3g}" for name, time in times.items()}, flush=True)
    return Row(workload, fastest, times)


def other_ways(job: Job) -> dict[str, Callable[[], object]]:
    """For `measure`: the job on two workers, and on AVX2 where the processor has it."""
    ways = {"two": partial(job.run, ik, 2), "avx2": partial(job.run, ik, 1)}
    return {way: call for way, call in ways.items() if way in ("two", *ik.info()["supported_isas"])}


def against(ratio: float, target: float) -> str:
    return f"**{number(ratio, '×')}**" if ratio < target else number(ratio, "×")


def measure_everyday(workload: Workload, rounds: int) -> Row:
    job = workload.make()
    return measure(workload, job, rounds, **other_ways(job))


def everyday_table(rows: list[Row]) -> str:
    return table(
        "Call | Ours, ms | Fastest peer, ms | Target | Speed-up | AVX2 | Two workers",
        (
            [
                row.workload.name,
                f"{row.times['one'] * 1e3:.3g}",
                f"{row.peer} {row.times.get(row.peer, np.nan) * 1e3:.3g}",
                f"{row.workload.target:g}×",
                against(row.over(row.peer), row.workload.target),
                against(row.over(row.peer, "avx2"), min(LEAST_WITH_AVX2, row.workload.target)),
                number(row.over(row.peer, "two"), "×"),
            ]
            for row in rows
        ),
    )
