"""The calls that people make every day, each against the fastest package that does its job.

Each topic is a module with a list `WORKLOADS`. `python -m benchmarks.everyday` measures them.
"""

from importlib import import_module

from benchmarks.workloads import Workload

TOPICS = (
    "erosion",
    "reconstruction",
    "histograms",
    "maps",
    "features",
    "tables",
    "granularity",
    "kmeans",
    "patches",
    "curvelets",
)


def workloads(topic: str) -> list[Workload]:
    return import_module(f"{__name__}.{topic}").WORKLOADS
