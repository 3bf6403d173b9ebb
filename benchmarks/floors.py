"""The regression floors: the least speed-up over the reference that each kernel must keep.

`python -m benchmarks.floors` measures this machine and rewrites its floors in floors.json.
"""

import json
import platform
from functools import partial
from pathlib import Path

import imkern as ik
from benchmarks.guards import GUARDS
from benchmarks.timing import best_times
from imkern._core.runtime import instruction_set

FILE = Path(__file__).with_suffix(".json")
SHARE = 0.6  # of the measured speed-up; the rest is room for other processors and for noise


def target() -> str:
    machine = platform.machine().lower().replace("amd64", "x86_64").replace("arm64", "aarch64")
    return f"{machine} {ik.info()['isa']}"


def floor(name: str) -> float:
    """Where no floor has been measured, a kernel must still beat its reference."""
    return json.loads(FILE.read_text()).get(target(), {}).get(name, 1.0)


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
