"""`imkern run`: Python itself, started so that `imkern.compat.patched` holds throughout."""

import os
import subprocess
import sys

USAGE = """\
Usage: imkern run [--report] SCRIPT [ARGUMENTS]...
       imkern run [--report] -m MODULE [ARGUMENTS]...

  Run a Python program with imkern in place of the slower functions of SciPy,
  scikit-image and mahotas. All that follows --report goes to Python as it is.

Options:
  --report  At the end, list on standard error the calls that imkern served,
            and why it left the others to the original.
  --help    Show this message and exit."""


def command() -> None:
    """Run a Python program, and speed up its calls to SciPy, scikit-image and mahotas."""
    from ..compat._patching._programs import STARTUP

    words, environment = sys.argv[2:], dict(os.environ)
    if words[:1] == ["--report"]:
        words, environment["IMKERN_RUN_REPORT"] = words[1:], "1"
    if not words or words[0] in ("--help", "-h"):
        print(USAGE, file=sys.stdout if words else sys.stderr)
        sys.exit(0 if words else 2)
    if words[0].startswith("-") and words[0] not in ("-m", "-c"):
        sys.exit(f"imkern: run has no option {words[0]}; see `imkern run --help`")

    folders = [str(STARTUP), *filter(None, [environment.get("PYTHONPATH")])]
    environment["PYTHONPATH"] = os.pathsep.join(folders)
    python = [sys.executable, *words]
    if sys.platform == "win32":  # its exec would end this process while the program still ran
        sys.exit(subprocess.call(python, env=environment))
    os.execve(sys.executable, python, environment)
