"""The `imkern` command: options, progress, tables and pictures."""

import io
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from .text import printable

# The apps extra: each module, and the package that has it.
_EXTRA = {
    "matplotlib": "matplotlib",
    "imagecodecs": "imagecodecs",
    "PIL": "pillow",
    "rasterio": "rasterio",
    "rich": "rich",
    "sklearn": "scikit-learn",
    "tifffile": "tifffile",
    "typer": "typer",
}


def main() -> None:
    if sys.argv[1:2] == ["run"]:  # it needs no extra, and its words are the program's to parse
        from .run import command

        command()
    if missing := [package for module, package in _EXTRA.items() if not find_spec(module)]:
        sys.exit(
            'imkern: the command needs the apps extra; run `pip install ".[apps]"` in a clone of '
            f"imkern, or `pip install {' '.join(missing)}`"
        )
    try:
        with _stopping_at_once():
            _run(sys.argv[1:])
    except (ValueError, TypeError, OSError, MemoryError) as error:
        sys.exit(f"imkern: {printable(str(error) or 'out of memory')}")


def _run(words: list[str]) -> None:
    if words == ["info"]:  # it has no options, and Typer takes as long to import as NumPy
        from .info import command

        command()
        sys.exit(0)
    from .commands import application

    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows a pipe or file gets the locale's encoding, which can't hold every name.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Left to read the words for itself, Typer expands wildcards on Windows, as no shell there does.
    application(words)(prog_name="imkern")


@contextmanager
def _stopping_at_once() -> Iterator[None]:
    """Let Ctrl-C end the process, where Python would wait for other threads and libraries.

    All that there is to tidy is a draft of the output, and `drafting` sees to that.
    """
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
