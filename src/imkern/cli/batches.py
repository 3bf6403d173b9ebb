"""Many pictures at once. One that can't be used is reported, and the rest go on."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

import typer

from .._core.arrays import Array
from .._io.folders import Unreadable, pictures_in
from .._io.formats import open_raster
from .._io.pictures import picture_of
from .console import Report, complain

Result = TypeVar("Result")


class Batch:
    """The files that are named, and the pictures in the folders that are, at any depth."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.failures: list[dict[str, object]] = []
        self.files: list[Path] = []
        for path in paths:
            found = list(pictures_in(path)) if path.is_dir() else [path]
            for entry in found or [Unreadable(path, "holds no picture")]:
                if isinstance(entry, Unreadable):
                    self._fail(entry.path, f"{entry.path}: {entry.cause}")
                else:
                    self.files.append(entry)

    def map(
        self, function: Callable[[Array, str], Result], stage: str, report: Report
    ) -> Iterator[tuple[Path, Result]]:
        """Call ``function(picture, name)`` on each, and yield those that succeed."""
        for done, file in enumerate(self.files):
            report(stage, done, len(self.files))
            try:
                result = function(picture_of(open_raster(file)), str(file))
            except ValueError as error:
                self._fail(file, str(error))
            else:
                yield file, result
        report(stage, len(self.files), len(self.files))

    def finish(self) -> None:
        """Exit with status 1 if any picture was left out."""
        if self.failures:
            raise typer.Exit(1)

    def _fail(self, file: Path, message: str) -> None:
        complain(message)
        self.failures.append({"file": file, "error": message})
