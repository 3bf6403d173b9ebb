"""The `imkern` command: files, tables, progress and pictures."""

import sys
from importlib.util import find_spec

_EXTRA = ("matplotlib", "PIL", "rasterio", "rich", "sklearn", "typer")


def main() -> None:
    if missing := [name for name in _EXTRA if not find_spec(name)]:
        sys.exit(
            f"imkern: the command needs {', '.join(missing)}; "
            'run `pip install ".[apps]"` in a clone of imkern'
        )
    from .commands import app

    try:
        app(prog_name="imkern")
    except (ValueError, TypeError, OSError, MemoryError) as error:
        sys.exit("imkern: " + " ".join((str(error) or "out of memory").split()))
