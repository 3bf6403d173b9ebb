"""Replacing a file whole, or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yield a name to write to. If the block ends well, that file takes the place of `path`."""
    target = path.resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".imkern-", dir=target.parent) as folder:
            yield (draft := Path(folder, target.name))
            with draft.open("rb") as stream:
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise ValueError(f"{path}: not written: {error.strerror or error}") from None


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    with drafting(path) as draft, draft.open("wb") as stream:
        yield stream
