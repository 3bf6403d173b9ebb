"""`python -m benchmarks.report` measures, and rewrites the figures of the manual and README."""

import ctypes
import platform
import re
import warnings
from argparse import ArgumentParser
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

import imkern as ik
from benchmarks import everyday, pictures
from benchmarks.cliffs import CLIFFS
from benchmarks.measuring import Row, against, everyday_table, measure, measure_everyday, other_ways
from benchmarks.ranges import ranges_table
from benchmarks.tables import number, table
from benchmarks.timing import best_times
from benchmarks.workloads import WORKLOADS, Job, cells, on_photographs

DOCS = Path(__file__).parents[1] / "docs"
LIBRARIES = """numpy scipy scikit-image scikit-learn opencv-python-headless SimpleITK diplib mahotas
faiss-cpu fast-histogram curvelets edt ihist topotoolbox imagequant flash1dkmeans superkmeans
pictologics cp_measure"""


def peak_megabytes(job: Job) -> float:
    """The most memory that one call touches, its result included. Linux only."""

    def peak() -> int:
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024

    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    result = job.run(ik, 1)
    after = peak()
    del result
    return (after - before) / 1e6


def main_tables() -> tuple[list[Row], dict[str, str]]:
    others = {workload.name: workload for workload in on_photographs(smooth=True)}
    tenfold = {workload.name: workload for workload in on_photographs(tenfold=True)}
    rows, speed, costs = [], [], []
    for workload in WORKLOADS:
        job, name = workload.make(), workload.name
        more = other_ways(job) | {"floor": job.floor}
        other = growth = np.nan
        if name in tenfold:
            # Apart from the rest: a virtual machine is slow to give back memory that has lain idle.
            sizes = best_times(
                {1: partial(job.run, ik, 1), 10: partial(tenfold[name].make().run, ik, 1)}, 5, 8
            )
            growth = sizes[10] / sizes[1] / 10
            smooth = measure(others[name], others[name].make(), 15)
            other = smooth.over(smooth.peer)
        rows.append(row := measure(workload, job, 25, **more))
        speed.append(
            [
                name,
                number(row.times["one"] * 1e3),
                f"{row.peer} {number(row.times.get(row.peer, np.nan) * 1e3)}",
                f"{workload.target:g}×",
                against(row.over(row.peer), workload.target),
                against(other, workload.target),
                against(row.over(row.peer, "avx2"), 1),
            ]
        )
        costs.append(
            [
                name,
                number(row.times["two"] * 1e3),
                number(row.over("one", "two"), "×"),
                number(peak_megabytes(job)),
                number(row.over("one", "floor"), "×"),
                number(growth, "×"),
            ]
        )
    return rows, {
        "speed": table(
            "Workload | Ours, ms | Fastest peer, ms | Target | Speed-up | Other photos | AVX2",
            speed,
        ),
        "costs": table(
            "Workload | Two workers, ms | Their gain | Peak MB"
            " | Times the minimum | Time a pixel on 10× the input",
            costs,
        ),
    }


def cliffs_table() -> str:
    rows = [measure(workload, workload.make(), 9) for workload in CLIFFS]
    return table(
        "Call | Ours, ms | Peer | Speed-up",
        (
            [r.workload.name, f"{r.times['one'] * 1e3:.3g}", r.peer, against(r.over(r.peer), 1)]
            for r in rows
        ),
    )


def sundries_table() -> str:
    rows = []
    for dtype in ("float64", "float32"):
        image = pictures.mosaic()[:512, :512].astype(dtype)
        make = partial(ik.Curvelet, image.shape, dtype=dtype, workers=1)
        plan = make()
        calls = {
            "forward": partial(plan.forward, image),
            "inverse": partial(plan.inverse, plan.forward(image)),
            "plan": make,
        }
        times = best_times(calls, 25)
        for name, most in (("inverse", "1.2×"), ("plan", "10×")):
            rows.append(
                [
                    f"curvelet {name} over forward, {dtype}",
                    most,
                    number(times[name] / times["forward"], "×"),
                ]
            )
    image, labels = pictures.mosaic()[:1600, :1600], cells(1600, 16)
    calls = {"cells": partial(ik.haralick, image, labels=labels, workers=1)}
    for side in (15, 63):
        calls[f"{side}"] = partial(ik.texture_map, image[:1024, :1024], side, (0, 1), workers=1)
    times = best_times(calls)
    rows.append(
        ["haralick of 10,000 cells of 16×16, 256 levels", "1 s", number(times["cells"], " s")]
    )
    rows.append(
        ["texture_map, window 63 over window 15", "4.2×", number(times["63"] / times["15"], "×")]
    )
    return table("Measure | At most | Measured", rows)


def chart(rows: list[Row]) -> Figure:
    figure = Figure(figsize=(9, 7.5), dpi=100, layout="constrained")
    axes, places = figure.subplots(), np.arange(len(rows))
    for shift, ours, label in ((-0.2, "one", "one worker"), (0.2, "two", "two workers")):
        ratios = np.array([row.over(row.peer, ours) for row in rows])
        bars = axes.barh(places + shift, ratios - 1, 0.4, left=1, label=label)
        axes.bar_label(bars, [number(ratio, "×") for ratio in ratios], padding=3, fontsize=7)
    targets = [row.workload.target for row in rows]
    axes.plot(targets, places, "kd", markersize=4, label="target for one worker")
    axes.set_yticks(places, [f"{row.workload.name} ({row.peer})" for row in rows], fontsize=9)
    axes.set(xscale="log", xlabel="times as fast as the fastest peer on one thread")
    axes.set(
        xlim=(0.9, 3 * max(row.over(row.peer, "two") for row in rows)), ylim=(len(rows) - 0.4, -0.6)
    )
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.legend(loc="center right")
    return figure


def machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = ", ".join(f"{name} {version(name)}" for name in LIBRARIES.split())
    return (
        f"{processor[1] if processor else platform.machine()}, {ik.info()['workers']} cores, "
        f"{ik.info()['isa']}; Python {platform.python_version()}, {libraries}."
    )


def headline_tables() -> dict[str, str]:
    rows, tables = main_tables()
    chart(rows).savefig(DOCS / "images" / "benchmarks.png")
    return tables


def topic_table(topic: str) -> dict[str, str]:
    rows = [measure_everyday(workload, 9) for workload in everyday.workloads(topic)]
    return {topic: everyday_table(rows)}


PARTS: dict[str, Callable[[], dict[str, str]]] = {
    "speed": headline_tables,
    **{topic: partial(topic_table, topic) for topic in everyday.TOPICS},
    "sundries": lambda: {"sundries": sundries_table()},
    "cliffs": lambda: {"cliffs": cliffs_table()},
}


def rewrite(page: Path, parts: dict[str, str]) -> None:
    """Put each part between the comments that have its name."""
    text = page.read_text("utf-8")
    for name, part in parts.items():
        before, _, rest = text.partition(opening := f"<!-- {name} -->\n")
        text = f"{before}{opening}{part}\n{rest[rest.index(f'<!-- /{name} -->') :]}"
    page.write_text(text, "utf-8")


def main() -> None:
    parser = ArgumentParser("python -m benchmarks.report", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS, help="these parts alone")
    warnings.filterwarnings("ignore", "Number of distinct clusters")
    page = DOCS / "benchmarks.md"
    rewrite(page, {"machine": machine()})
    with threadpool_limits(1):
        for name in parser.parse_args().only:
            rewrite(page, PARTS[name]())
    rewrite(DOCS.parent / "README.md", {"ranges": ranges_table(page.read_text("utf-8"))})


if __name__ == "__main__":
    main()
