"""Why a file can't be used. Each failure leaves `_io` as a ValueError that names the file."""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from .._core import limits

# The modules that each extra installs.
EXTRAS = {
    "medical": ("nibabel", "SimpleITK"),
    "netcdf": ("xarray", "h5netcdf", "h5py", "pyproj"),
    "polygons": ("pyogrio", "shapely"),
}
_MOST_LISTED = 30
_UNSUPPORTED = r"unsupported|not (supported|implemented|available)|unavailable|missing codec"


class Refused(Exception):
    """The file may be sound, but can't be used as it is. `explained` adds its name."""


@contextmanager
def explained(file: Path) -> Iterator[None]:
    """Turn whatever a format's library raises into one line about the file."""
    try:
        yield
    except Refused as error:
        raise ValueError(f"{file}: {error}") from None
    except MemoryError:
        raise ValueError(f"{file}: too large to read in this machine's memory") from None
    except PermissionError:
        raise ValueError(f"{file}: permission denied") from None
    except Exception as error:
        # GDAL's own words are at the end of a chain.
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        words = " ".join(str(cause).split())
        is_sound = re.search(_UNSUPPORTED, words, re.IGNORECASE)
        verdict = (
            "this variant of its format isn't read by imkern"
            if is_sound
            else "truncated or damaged"
        )
        raise ValueError(f"{file}: {verdict} ({words})") from None


def not_read(what: str = "this format") -> Refused:
    return Refused(f"{what} isn't read by imkern; save it as PNG or TIFF")


def require(extra: str, what: str = "this format") -> None:
    if not all(map(find_spec, EXTRAS[extra])):
        raise Refused(
            f'{what} needs the {extra} extra; run `pip install ".[{extra}]"` in a clone of '
            f"imkern, or `pip install {' '.join(EXTRAS[extra])}`"
        )


def check_memory(shape: tuple[int, ...], dtype: DTypeLike) -> None:
    """A small compressed file can hold more than fits."""
    if (size := math.prod(shape) * np.dtype(dtype).itemsize) > limits.memory():
        raise Refused(f"too large to read: its pixels take {size / 1e9:.0f} GB of memory")


def choose_image(file: Path, names: Collection[str], asked: str) -> str:
    """Return which of a file's images FILE:NAME asks for. The only one needs no name."""
    if not names:
        raise Refused("holds no image")
    if asked in names:
        return asked
    if not asked and len(names) == 1:
        return next(iter(names))
    example = f"{file}:{next(iter(names))}"
    raise Refused(f"its images are {listed(names)}; choose one, as {example}")


def listed(names: Collection[str]) -> str:
    shown = ", ".join(list(names)[:_MOST_LISTED])
    return shown if len(names) <= _MOST_LISTED else f"{shown}... ({len(names)} in all)"
