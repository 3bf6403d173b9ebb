"""TIFF: stacks, ImageJ, OME and pyramids. By tifffile.

tifffile finds the image among a file's pages. If that is one ordinary page, GDAL reads it, so that
it can be streamed.
"""

import logging
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from ..._core.arrays import Array
from ..errors import Refused, check_memory, not_read
from ..raster import Palette, Raster, holds_opacity, upright
from . import gdal
from .tiff_pages import choose_parts, is_lone_page

_AXES = {"X": "x", "Y": "y", "Z": "z", "T": "time", "C": "channel", "S": "band"}
_ORIENTATION, _INK_SET = 274, 332
_GDAL_DECODES = re.compile(r"NONE|CCITT.*|LZW|O?JPEG|.*DEFLATE|PACKBITS|LZMA|ZSTD|WEBP|LERC")
_LOSSY = re.compile(r".*(JPEG|JP2000|JETRAW|WEBP).*")
# What tifffile logs when it goes on with fewer pages, or with zeros in their place.
_DAMAGE = re.compile(
    r"corrupted|invalid (page offset|offset to (first )?page)|series (failed to read|is missing)"
    r"|index out of range|are zeroed|expected \d+ (frames|segments)"
)


def read(path: Path, name: str) -> Raster:
    with _damage_raised(), ExitStack() as files:
        # By default tifffile looks at a few pages, and decodes the rest as if they were alike.
        file = files.enter_context(tifffile.TiffFile(path, is_uniform=False))
        # In these a palette or an inversion is the viewer's look-up table.
        holds_measurements, calibration = file.is_imagej or file.is_ome, _calibration(file)
        if is_lone_page(file):
            plain = {"is_imagej": False, "is_ome": False, "is_shaped": False}
            file = files.enter_context(tifffile.TiffFile(path, is_uniform=False, **plain))

        parts = choose_parts(file, path, name)
        page = parts[0].keyframe
        if len(parts) == 1 and _suits_gdal(parts[0], file):
            is_first = page.offset == file.pages.first.offset
            raster = gdal.read_part(path, "{}" if is_first else f"GTIFF_DIR:off:{page.offset}:{{}}")
            raster = replace(raster, unnamed=_is_an_array_of_planes(page))
        else:
            raster = upright(gdal.with_sidecars(_decode(parts, path)), _orientation(page))
            if not _GDAL_DECODES.fullmatch(_compression(page)) or len(parts) > 1:
                used = (_LOSSY.fullmatch(_compression(part.keyframe)) for part in parts)
                raster = replace(raster, lossy=next((found[0] for found in used if found), None))
        packing = raster.packing if calibration is None else calibration
        return replace(raster, palette=_palette(page, raster, holds_measurements), packing=packing)


def _calibration(file: Any) -> Array | None:
    """ImageJ's straight line, by which it also stores signed values."""
    about = file.imagej_metadata or {}
    is_linear = about.get("cf") == 0 and {"c0", "c1"} <= set(about)
    return np.array([[about["c1"], about["c0"]]], np.float64) if is_linear else None


def _is_an_array_of_planes(page: Any) -> bool:
    """Unless told otherwise, tifffile stores a stack of three or four slices as one of colours."""
    return page.axes == "SYX" and page.is_shaped and "axes" not in page.description


@contextmanager
def _damage_raised() -> Iterator[None]:
    log = BufferingHandler(capacity=2**62)
    logging.getLogger("tifffile").addHandler(log)
    try:
        yield
    finally:
        logging.getLogger("tifffile").removeHandler(log)
        for message in map(logging.LogRecord.getMessage, log.buffer):
            if _DAMAGE.search(message):
                raise OSError(re.sub(r"^<.*?> ", "", message))


def _suits_gdal(series: Any, file: Any) -> bool:
    page = series.keyframe
    return (
        series.size == page.size
        and page.parent is file
        and page.imagedepth == 1
        and (page.compression != COMPRESSION.JPEG or page.bitspersample == 8)
        and page.photometric not in (PHOTOMETRIC.SEPARATED, PHOTOMETRIC.CFA)
        and _orientation(page) not in range(2, 9)
        and bool(_GDAL_DECODES.fullmatch(_compression(page)))
    )


def _decode(parts: list[Any], path: Path) -> Raster:
    first, page = parts[0], parts[0].keyframe
    if page.compression not in tifffile.TIFF.DECOMPRESSORS:
        raise not_read(f"TIFF with the compression {_compression(page)}")
    if len(parts) == 1 and first.dataoffset is not None and not first.is_multifile:
        # It lies in one piece, so only what is used need be read.
        dtype = first.parent.byteorder + first.dtype.char
        pixels: Array = np.memmap(
            first.parent.filehandle.path, dtype, "r", first.dataoffset, first.shape
        )
    else:
        check_memory((len(parts), *first.shape), first.dtype)
        pixels = np.stack([part.asarray() for part in parts]) if len(parts) > 1 else first.asarray()
    axes = _axis_names("I" * (len(parts) > 1) + first.axes)
    raster = Raster(path, pixels, axes, unnamed="Q" in first.axes)
    return _with_colours(raster, page) if "S" in first.axes or page.photometric > 3 else raster


def _axis_names(letters: str) -> tuple[str, ...]:
    """A file that has channels and no colours has its channels as bands."""
    known = _AXES if "S" in letters else _AXES | {"C": "band"}
    names: list[str] = []
    for letter in letters:
        name = known.get(letter) or ("page" if letter in "IQ" else tifffile.TIFF.AXES_NAMES[letter])
        names.append(f"{name}{len(names) + 1}" if name in names else name)
    if not {"y", "x"} <= set(names):
        raise Refused(f"its axes are {letters}, which lack Y or X")
    return tuple(names)


def _with_colours(raster: Raster, page: Any) -> Raster:
    """Say which of a pixel's samples are colours, and which is alpha."""
    kind, colours = page.photometric, page.samplesperpixel - len(page.extrasamples)
    extras = enumerate(page.extrasamples, colours)
    alpha = next((sample for sample, meaning in extras if meaning != EXTRASAMPLE.UNSPECIFIED), None)
    samples = np.moveaxis(np.asarray(raster.pixels), raster.axes.index("band"), -1)
    if kind == PHOTOMETRIC.SEPARATED:
        axes = (*(axis for axis in raster.axes if axis != "band"), "band")
        pixels = _from_inks(samples, page)
        return replace(raster, pixels=pixels, axes=axes, colour=True, alpha=alpha and alpha - 1)
    is_colour = kind == PHOTOMETRIC.RGB or (kind == PHOTOMETRIC.YCBCR and page.compression > 1)
    if not is_colour and kind > PHOTOMETRIC.PALETTE:
        raise not_read(f"TIFF in the colour space {getattr(kind, 'name', kind)}")
    if alpha == 3 and page.samplesperpixel == 4 and not holds_opacity(samples[..., 3]):
        alpha = None
    return replace(raster, colour=is_colour, alpha=alpha)


def _from_inks(samples: Array, page: Any) -> Array:
    """CMYK as RGB of the same depth, without a colour profile. Any other samples follow."""
    inks = page.samplesperpixel - len(page.extrasamples)
    if inks != 4 or page.tags.valueof(_INK_SET, 1) != 1 or samples.dtype.kind != "u":
        raise not_read("TIFF with inks other than plain CMYK")
    full = 2**page.bitspersample - 1
    rgb = np.rint((full - samples[..., :3]) * ((full - samples[..., 3:4]) / full))
    return np.concatenate([rgb.astype(samples.dtype), samples[..., 4:]], axis=-1)


def _palette(page: Any, raster: Raster, holds_measurements: bool) -> Palette | None:
    if holds_measurements or raster.colour or raster.pixels.dtype.kind not in "bu":
        return None
    if page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        # The table should have 16 bits, but some programs write 8.
        colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        for_display = raster.grid is not None or page.bitspersample > 8
        return Palette.of_colours(colours.astype(np.uint8), for_display)
    is_inverted = page.photometric == PHOTOMETRIC.MINISWHITE
    if page.bitspersample == 1:
        return Palette(np.array([255, 0] if is_inverted else [0, 255], np.uint8))
    if is_inverted and page.bitspersample <= 16:
        return Palette(np.arange(2**page.bitspersample).astype(page.dtype)[::-1])
    return None


def _orientation(page: Any) -> int | None:
    return page.tags.valueof(_ORIENTATION)


def _compression(page: Any) -> str:
    return str(getattr(page.compression, "name", page.compression))
