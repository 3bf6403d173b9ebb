"""Running programs as a user would."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[1]


def run(*command, cwd=None, fails=False, **environment):
    """Run a program, with this environment's tools on its path, and return what it printed."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("IMKERN", "OMP", "KMP"))}
    inherited["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{inherited['PATH']}"
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=inherited | environment,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert (done.returncode != 0) == fails, done.stdout + done.stderr
    return done.stderr if fails else done.stdout


def python(code, **environment):
    """Run code in a new process, and return the words that it printed."""
    return run(sys.executable, "-c", textwrap.dedent(code), **environment).split()
