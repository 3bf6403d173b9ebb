"""File names for the C libraries that take UTF-8 alone."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote


def is_utf8(path: Path) -> bool:
    return os.fsencode(path).decode(errors="replace") == str(path)


@contextmanager
def in_utf8(path: Path) -> Iterator[Path]:
    """Yield an absolute name for a file or folder: its own, or failing that a link's."""
    if is_utf8(path := path.absolute()):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:

        def link_to(file: Path) -> Path:
            return Path(folder, quote(os.fsencode(file.name)))

        # Headers, world files and overviews are found by their names, so they come along.
        for file in path.parent.iterdir():
            if file.name.startswith(path.stem):
                link_to(file).symlink_to(file)
        yield link_to(path)
