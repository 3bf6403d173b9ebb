"""What `imkern run` has Python do as it starts: in the program, and in each process that it starts.

Nothing is imported until the program imports a library that imkern can speed up. So a program may
still set, say, OMP_NUM_THREADS before NumPy is loaded.
"""

import atexit
import os
import runpy
import sys
import tempfile
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType

LIBRARIES = ("scipy.ndimage", "skimage", "mahotas", "cp_measure")
_HERE = Path(__file__).parent


def _start() -> None:
    sys.path[:] = [folder for folder in sys.path if Path(folder) != _HERE]
    if find_spec("imkern"):  # the program may start another Python, which lacks it
        if os.environ.pop("IMKERN_RUN_REPORT", None):
            _report_at_exit()
        watcher = runpy.run_path(str(_HERE.parent / "_imports.py"))["Watcher"]
        sys.meta_path.insert(0, watcher(LIBRARIES, _patch))
    _run_the_systems_own()


def _patch(library: ModuleType) -> None:
    from imkern.compat._patching._programs import patch_for_good

    patch_for_good(os.environ.get("IMKERN_RUN_LOG"))


def _report_at_exit() -> None:
    """All of the program's processes write to one log, and this, the first, sums it up."""
    descriptor, log = tempfile.mkstemp(prefix="imkern-run-")
    os.close(descriptor)
    os.environ["IMKERN_RUN_LOG"], first = log, os.getpid()

    def report() -> None:
        if os.getpid() == first:  # a fork inherits this function
            from imkern.compat._patching._programs import finish_log

            print(f"\n{finish_log(log)}", file=sys.stderr)

    atexit.register(report)


def _run_the_systems_own() -> None:
    """Python imports only the first module of this name, and Debian, for one, has another."""
    if (spec := PathFinder.find_spec("sitecustomize")) and spec.loader:
        sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])


if __name__ == "sitecustomize":
    _start()
