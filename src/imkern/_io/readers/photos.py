"""PNG, JPEG, AVIF, WebP, GIF, BMP and the PNM family. By Pillow."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageFile, UnidentifiedImageError

from ..._core.arrays import Array
from ..errors import Refused, check_memory
from ..raster import Palette, Raster, upright
from . import gdal

_AXES = ("y", "x", "band")
_LOSSY = {"JPEG": "JPEG", "MPO": "JPEG", "AVIF": "AVIF"}
_DEEP_PNG = ("RGB;16B", "RGBA;16B", "LA;16B")
_PNG_WHITES = {"1": 1, "L;2": 3, "L;4": 15}

Image.MAX_IMAGE_PIXELS = None  # the limit is the machine's memory, which is checked below


def read(path: Path) -> Raster:
    try:
        picture = Image.open(path)
    except UnidentifiedImageError:
        raise Refused("its header is damaged, or is of a kind that Pillow doesn't read") from None
    with picture:
        # A phone's JPEG may have a depth map or a preview after the photograph.
        if picture.format != "MPO" and getattr(picture, "is_animated", False):
            raise Refused("has several frames; save the one that you want")
        # Pillow's own copy of the pixels, and ours.
        check_memory((2, *picture.size, len(picture.getbands())), np.uint8)
        raster = _decode(picture, path)
        orientation = picture.getexif().get(ExifTags.Base.Orientation)
    raster = replace(raster, lossy=_LOSSY.get(str(picture.format)))
    return upright(gdal.with_sidecars(raster), orientation)


def _decode(picture: ImageFile.ImageFile, path: Path) -> Raster:
    layout = picture.tile[0].args if picture.tile else None
    if picture.format == "PPM" and picture.tile[0].codec_name != "raw" and picture.mode != "1":
        return _netpbm(picture, path)
    # Pillow would cut these two down to 8 bits.
    if picture.format == "PNG" and layout in _DEEP_PNG:
        return _from_channels(path, imagecodecs.png_decode(path.read_bytes()))
    if picture.format == "AVIF" and (bits := _avif_bits(data := path.read_bytes())) > 8:
        deep = _from_channels(path, imagecodecs.avif_decode(data))
        return replace(deep, palette=Palette(_greys(2**bits - 1), for_display=True))

    if picture.mode in ("P", "PA"):
        return replace(_from_channels(path, np.asarray(picture)), palette=_palette(picture))
    if picture.mode == "1" or (picture.format == "PNG" and layout in _PNG_WHITES):
        # These have been stretched to 8 bits, which suits a picture, but not labels.
        white = _PNG_WHITES["1" if picture.mode == "1" else str(layout)]
        stored = np.asarray(picture.convert("L")) // (255 // white)
        raster = replace(_from_channels(path, stored), palette=Palette(_greys(white)))
        return _keyed(raster, picture, white)
    converted = picture.convert("RGB") if picture.mode == "CMYK" else picture
    return _keyed(_from_channels(path, np.asarray(converted)), picture)


def _from_channels(path: Path, pixels: Array) -> Raster:
    """Grey or RGB, with any alpha after it."""
    channels = np.atleast_3d(pixels).shape[2]
    alpha = None if channels % 2 else channels - 1
    return Raster(path, np.atleast_3d(pixels), _AXES, colour=channels > 2, alpha=alpha)


def _keyed(raster: Raster, picture: Image.Image, white: int = 65535) -> Raster:
    """A PNG may name one grey or colour as transparent."""
    if (key := picture.info.get("transparency")) is None or raster.alpha is not None:
        return raster
    pixels = np.asarray(raster.pixels)
    clear = (pixels == np.minimum(key, white)).all(axis=2, keepdims=True)
    return replace(raster, pixels=np.ma.array(pixels, mask=np.broadcast_to(clear, pixels.shape)))


def _palette(picture: Image.Image) -> Palette:
    every_value = picture.crop((0, 0, 256, 1)).convert("P")
    every_value.putdata(range(256))
    table = np.asarray(every_value.convert("RGBA"))[0]
    return Palette.of_colours(
        table[:, :3], opacity=table[:, 3] if table[:, 3].min() < 255 else None
    )


def _netpbm(picture: ImageFile.ImageFile, path: Path) -> Raster:
    """Its white may be any value up to 65535, which Pillow would stretch or cut to fit its mode."""
    tile: Any = picture.tile[0]
    codec, _, start, (_, white) = tile
    shape = (picture.height, picture.width, len(picture.getbands()))
    data = path.read_bytes()[start:]
    if codec == "ppm_plain":
        stored = np.array(re.sub(rb"#.*", b"", data).split(), np.min_scalar_type(white))
    else:
        stored = np.frombuffer(data, "u1" if white < 256 else ">u2", np.prod(shape))
    raster = _from_channels(path, stored.reshape(shape))
    return replace(raster, palette=Palette(_greys(white), for_display=True))


def _greys(white: int) -> Array:
    """Stretch 0 to `white` over uint8, or over uint16 if it needs that."""
    dtype = np.min_scalar_type(white)
    return np.rint(np.linspace(0, np.iinfo(dtype).max, white + 1)).astype(dtype)


def _avif_bits(data: bytes) -> int:
    """The third byte of the av1C box has a flag for more than 8 bits, and one for 12."""
    flags = data[data.index(b"av1C") + 6]
    return 8 if not flags & 0x40 else 12 if flags & 0x20 else 10
