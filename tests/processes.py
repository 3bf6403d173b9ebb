"""Running programs as a user would."""

import os
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# For tests of the build itself. It compiles the same code in a third of the time.
QUICK_BUILD = "CMAKE_CXX_FLAGS_RELEASE=-O1"
_NOT_INHERITED = ("IMKERN", "OMP", "KMP", "PYTHON_GIL")

forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="this system can't fork")


def run(*command, cwd=None, fails=False, **environment):
    """Run a program, with this environment's tools on its path, and return what it printed."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(_NOT_INHERITED)}
    inherited["PATH"] = f"{sysconfig.get_path('scripts')}{os.pathsep}{inherited['PATH']}"
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=inherited | environment,
        capture_output=True,
        text=True,
        timeout=3600,
    )
    assert (done.returncode != 0) == fails, done.stdout + done.stderr
    return done.stderr if fails else done.stdout


def python(code, **environment):
    """Run code in a new process, and return the words that it printed."""
    return run(sys.executable, "-c", textwrap.dedent(code), **environment).split()
