"""Trained models as .npz files of plain arrays. docs/models.md describes the formats."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from .._core.arrays import Array
from .._core.files import replacing

FORMAT = 2
Location = str | os.PathLike[str]
Model = TypeVar("Model")


class Stored:
    """A file's arrays. Each is checked as it is asked for."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays

    @property
    def version(self) -> int:
        """The format that the file was written in."""
        return int(self.array("imkern_format", "i"))

    def array(self, name: str, kind: str, *shape: int | None) -> Array:
        """Return an array of this kind of dtype and this shape, in which None is any length."""
        if name not in self._arrays:
            raise ValueError(f"it has no {name}")
        array = self._arrays[name]
        fits = array.ndim == len(shape) and all(
            wanted in (None, side) and side for wanted, side in zip(shape, array.shape, strict=True)
        )
        if array.dtype.kind != kind or not fits or (kind == "f" and not np.isfinite(array).all()):
            raise ValueError(f"its {name} is not as it was saved")
        return array.astype(array.dtype.newbyteorder("="), copy=False)

    def word(self, name: str, options: tuple[str, ...]) -> str:
        if (word := str(self.array(name, "U"))) not in options:
            raise ValueError(f"its {name} is {word!r}")
        return word


def save(path: Location, application: str, arrays: Mapping[str, Any]) -> None:
    with replacing(Path(path)) as stream:
        header: dict[str, Any] = {"imkern_format": FORMAT, "application": application}
        np.savez_compressed(stream, allow_pickle=False, **header, **arrays)


def load(path: Location, application: str, build: Callable[[Stored], Model]) -> Model:
    with open(path, "rb") as stream:
        try:
            with np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive:
                stored = Stored({name: np.asarray(archive[name]) for name in archive.files})
        except Exception as error:  # zipfile, zlib and NumPy each have several of their own
            raise ValueError(f"{path}: damaged, or not an imkern model ({error})") from None
    try:
        version = stored.version
        if version <= FORMAT and (found := str(stored.array("application", "U"))) == application:
            return build(stored)
    except ValueError as error:
        raise ValueError(f"{path}: damaged, or not an imkern model ({error})") from None
    if version > FORMAT:
        raise ValueError(
            f"{path}: is in format {version}, and this imkern reads up to {FORMAT}; upgrade imkern"
        )
    raise ValueError(f"{path}: is a model for {found}, not for {application}")
