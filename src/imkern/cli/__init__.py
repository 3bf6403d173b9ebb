"""The `imkern` command: files, tables, progress and pictures."""

import sys
from importlib.util import find_spec

# The apps extra: each module, and the package that has it.
_EXTRA = {
    "matplotlib": "matplotlib",
    "PIL": "pillow",
    "rasterio": "rasterio",
    "rich": "rich",
    "sklearn": "scikit-learn",
    "typer": "typer",
}


def main() -> None:
    if missing := [package for module, package in _EXTRA.items() if not find_spec(module)]:
        sys.exit(
            'imkern: the command needs the apps extra; run `pip install ".[apps]"` in a clone of '
            f"imkern, or `pip install {' '.join(missing)}`"
        )
    from .commands import app

    try:
        app(prog_name="imkern")
    except (ValueError, TypeError, OSError, MemoryError) as error:
        sys.exit("imkern: " + " ".join((str(error) or "out of memory").split()))
