"""What ENVI's headers need beyond GDAL, which reads their data.

GDAL passes over a setting that it can't parse, takes no notice of bad bands, and fills a short file
with zeros. Each would give wrong values without a word.
"""

import glob
import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import Refused, not_read
from ..raster import Raster

_DATA_ENDINGS = {"", ".img", ".dat", ".raw", ".bin", ".bil", ".bip", ".bsq", ".envi", ".flt"}
_WHOLE_NUMBER = r"\+?\d+"
# The settings that change the values or their place, and what GDAL takes as the value of each.
_SETTINGS = {
    "samples": _WHOLE_NUMBER,
    "lines": _WHOLE_NUMBER,
    "bands": _WHOLE_NUMBER,
    "data type": _WHOLE_NUMBER,
    "header offset": _WHOLE_NUMBER,
    "byte order": "[01]",
    "interleave": "bsq|bil|bip",
    "data ignore value": r"(\{\s*)?[-+]?(\d*\.?\d*(e[-+]?\d+)?|nan|inf|none)(\s*\})?",
    "bbl": r"\{[\d.,e+\s]*\}",
    "map info": r"\{[ -~\t\n]*\}",
    "data gain values": r"\{[-+\d.,e\s]*\}",
    "data offset values": r"\{[-+\d.,e\s]*\}",
}
_ENTRY = re.compile(r"^(?P<key>[^=\n]+)=[ \t]*(?P<value>\{[^}]*\}|[^;\n]*)", re.MULTILINE)


def read_by_header(header: Path) -> Raster:
    from . import gdal

    if header.read_bytes().startswith(b"#?"):
        raise not_read("Radiance's format")
    near = header.parent.glob(glob.escape(header.stem) + "*")
    found = [p for p in near if p.name[len(header.stem) :].lower() in _DATA_ENDINGS and p.is_file()]
    if len(found) != 1:
        names = " and ".join(sorted(p.name for p in found)) or "no data file beside it"
        raise Refused(f"this ENVI header has {names}; name the data file instead")
    return gdal.read(found[0])


def check_header_beside(data: Path) -> None:
    """Name the cause, where GDAL didn't know a file because of its header."""
    for header in (data.with_suffix(".hdr"), Path(f"{data}.hdr")):
        if header.is_file():
            _settings(header)
            raise Refused(f"{header.name} must be plain text that starts with the word ENVI")


def complete(raster: Raster, dataset: Any) -> Raster:
    settings = _settings(next(file for file in raster.files if file.suffix.lower() == ".hdr"))
    needed = math.prod(raster.pixels.shape) * raster.pixels.dtype.itemsize
    needed += int(settings.get("header offset", 0))
    if (
        settings.get("file compression", "0") == "0"
        and (size := raster.path.stat().st_size) < needed
    ):
        raise Refused(f"truncated: the header asks for {needed} bytes of data, not {size}")

    if "data ignore value" in settings:
        # GDAL reads any value in braces as 0, so its mask isn't used.
        pixels: Any = raster.pixels
        nodata = tuple(_numbers(settings["data ignore value"].lower().replace("none", "")))
        raster = replace(raster, pixels=replace(pixels, masked=False), nodata=nodata)
    good = _numbers(settings.get("bbl", "")) or [1] * dataset.count
    if len(good) != dataset.count:
        raise Refused(f"the header's bbl lists {len(good)} bands, but there are {dataset.count}")
    if not any(good):
        raise Refused("the header's bbl marks every band as bad")
    bad = frozenset(band for band, flag in enumerate(good) if not flag)
    # A header's "default bands" say how to display a cube, not that it is a colour picture.
    return replace(raster, bad_bands=bad, colour=raster.colour and dataset.count == 3)


def _settings(header: Path) -> dict[str, str]:
    found = {}
    for entry in _ENTRY.finditer(header.read_text("utf-8", "replace")):
        typed, value = entry["key"].lstrip(" ").rstrip(" \t").lower(), entry["value"].rstrip()
        key = " ".join(re.findall(r"[;a-z]+", typed))
        if key in _SETTINGS:
            is_plain = typed.replace("_", " ") == key
            if not (is_plain and re.fullmatch(_SETTINGS[key], value, re.IGNORECASE | re.ASCII)):
                raise Refused(f"the header's {entry[0][:60]!a} has a stray character; retype it")
        found[key] = value
    return found


def _numbers(value: str) -> list[float]:
    return [float(word) for word in re.findall(r"[^\s,{}]+", value)]
