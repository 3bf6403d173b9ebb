"""The regression floors: the least speed-up over the reference that each kernel must keep.

`python -m benchmarks.floors` measures this machine and rewrites its floors in floors.json.
"""

import json
import platform
from collections.abc import Callable
from functools import partial
from pathlib import Path

import imkern as ik
from benchmarks import workloads as jobs
from benchmarks.pictures import mosaic, patches, pixels, spiral
from benchmarks.timing import best_times
from benchmarks.workloads import Job
from imkern._core.arrays import Array
from imkern._core.runtime import instruction_set

FILE = Path(__file__).with_suffix(".json")
SHARE = 0.6  # of the measured speed-up; the rest is room for other processors and for noise


def corner(side: int) -> Array:
    """Where four of the mosaic's photographs meet."""
    return mosaic()[512 - side // 2 : 512 + side // 2, 512 - side // 2 : 512 + side // 2].copy()


# Small enough for the references to take under a second.
GUARDS: dict[str, Callable[[], Job]] = {
    "quantize": lambda: jobs.call("quantize", corner(1024).astype("f4"), 32),
    "glcm, 256 levels": lambda: jobs.glcm(corner(1024), 256),
    "glcm, 16 levels": lambda: jobs.glcm(corner(1024), 16),
    "haralick, patches": lambda: jobs.haralick(mosaic(), 20),
    "haralick, labels": lambda: jobs.call("haralick", corner(128), labels=jobs.cells(128, 16)),
    "texture_map": lambda: jobs.texture_map(corner(48)),
    "reconstruct uint8": lambda: jobs.opening(corner(512), "u1"),
    "reconstruct float32": lambda: jobs.domes(corner(512), "f4"),
    "reconstruct spiral": lambda: jobs.winding(spiral(96)),
    "erode uint8": lambda: jobs.erode(corner(1024), "u1", ik.disk(20)),
    "erode float32": lambda: jobs.erode(corner(512), "f4", ik.disk(20)),
    "profile": lambda: jobs.call("profile", corner(512), [2, 4, 6, 8]),
    "kmeans pixels, k=8": lambda: jobs.kmeans(pixels()[:100_000].astype("f4"), 8, 10),
    "kmeans pixels, k=64": lambda: jobs.kmeans(pixels()[:100_000].astype("f4"), 64, 4),
    "kmeans patches, k=256": lambda: jobs.kmeans(jobs.patch_rows(mosaic(), 10, 5000), 256, 1),
    "k-means++": lambda: jobs.call("kmeans", pixels()[:100_000], 32, max_iter=1, rng=0),
    "histogram uint8": lambda: jobs.histogram(corner(512), "u1"),
    "histogram float32": lambda: jobs.histogram(corner(512), "f4"),
    "histogramdd": lambda: jobs.call("histogramdd", pixels(), 16),
    "hsv_histogram": lambda: jobs.call("hsv_histogram", pixels()),
    "isodensity_moments": lambda: jobs.call(
        "isodensity_moments", patches(mosaic(), 128, 59) // 32, 8
    ),
    "curvelet float64": lambda: jobs.curvelet(corner(512), "f8"),
    "curvelet float32": lambda: jobs.curvelet(corner(512), "f4"),
}


def target() -> str:
    machine = platform.machine().lower().replace("amd64", "x86_64").replace("arm64", "aarch64")
    return f"{machine} {ik.info()['isa']}"


def floor(name: str) -> float:
    """Where no floors have been measured, a kernel must still beat its reference."""
    floors = json.loads(FILE.read_text())
    return floors[target()][name] if target() in floors else 1.0


def main() -> None:
    floors = json.loads(FILE.read_text())
    for isa in ik.info()["supported_isas"]:
        with instruction_set(isa):
            floors[target()] = measured = {}
            for name, make in GUARDS.items():
                job = make()
                times = best_times(
                    {lib: partial(job.run, lib, 1) for lib in (ik, ik.reference)}, 15
                )
                measured[name] = float(f"{SHARE * times[ik.reference] / times[ik]:.3g}")
                print(target(), name, measured[name], sep=": ")
    FILE.write_text(json.dumps(floors, indent=2) + "\n")


if __name__ == "__main__":
    main()
