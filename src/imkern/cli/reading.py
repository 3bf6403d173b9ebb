"""Reading images. Every failure is a ValueError that names the file and the cause."""

import glob
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import rasterio
import scipy.io
from PIL import ExifTags, Image, UnidentifiedImageError
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.windows import Window as RasterWindow

from .._checks.arrays import Array
from .._checks.connected import complement
from .raster import Raster

Window = tuple[slice, ...]
GDAL_CACHE = 2**26  # bytes; by default it takes a twentieth of the machine's memory
_LOSSY = {".jpg", ".jpeg", ".jpe", ".jfif"}
_PHOTOS = {*_LOSSY, ".png", ".bmp", ".gif", ".webp", ".pgm", ".ppm"}
PICTURE_SUFFIXES = {*_PHOTOS, ".tif", ".tiff", ".npy", ".heic", ".avif"}
_ENVI_SETTINGS = {"byte_order", "data_ignore_value", "header_offset", "interleave", "map_info"}
_ENVI_DATA = {"", ".img", ".dat", ".raw", ".bin", ".bil", ".bip", ".bsq", ".envi"}


def read(path: Path, *, indices: bool = False) -> Raster:
    """Read an image. With `indices` a palette's indices are its values, as for labels."""
    file, variable = split_variable(path)
    if not file.is_file():
        raise ValueError(f"{file}: {'is a folder' if file.is_dir() else 'no such file'}")
    if file.stat().st_size == 0:
        raise ValueError(f"{file}: the file is empty")
    with _explained(file):
        match file.suffix.lower():
            case ".npy":
                with file.open("rb") as stream:
                    return _from_array(file, np.lib.format.read_array(stream))
            case ".mat":
                return _from_array(file, _read_matlab(file, variable))
            case ".hdr":
                return _read_raster(_envi_data(file), indices)
            case suffix:
                return (_read_photo if suffix in _PHOTOS else _read_raster)(file, indices)


class Tiff(NamedTuple):
    """A TIFF file whose parts can be read one at a time, by any process."""

    path: Path
    absolute: Path
    shape: tuple[int, int]
    by_rows: bool
    indices: bool

    @classmethod
    def open(cls, path: Path, *, indices: bool = False) -> "Tiff | None":
        """Return None for a file that must be read whole: it has pages, inks or an orientation."""
        if path.suffix.lower() not in (".tif", ".tiff") or not (
            path.is_file() and path.stat().st_size
        ):
            return None
        with _explained(path), rasterio.Env(), rasterio.open(path.absolute()) as dataset:
            if dataset.driver != "GTiff" or dataset.subdatasets or _is_cmyk(dataset):
                return None
            upright = _georeferencing(dataset) or _tiff_orientation(path) not in range(2, 9)
            by_rows = dataset.block_shapes[0][1] >= dataset.width
            return cls(path, path.absolute(), dataset.shape, by_rows, indices) if upright else None

    def read(self, window: Window) -> Raster:
        """Return part of it, with the whole file's georeferencing."""
        with (
            _explained(self.path),
            rasterio.Env(GDAL_CACHEMAX=GDAL_CACHE),
            rasterio.open(self.absolute) as dataset,
        ):
            return _from_dataset(
                dataset, self.path, self.indices, RasterWindow.from_slices(*window)
            )


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except _Refused as error:
        raise ValueError(f"{file}: {error}") from None
    except UnidentifiedImageError:
        raise ValueError(f"{file}: not a picture, or its header is damaged") from None
    except (MemoryError, Image.DecompressionBombError) as error:
        raise ValueError(f"{file}: too large to read ({error})") from None
    except Exception as error:
        # Decoders raise all kinds of things, and GDAL's own words are at the end of a chain.
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        raise ValueError(f"{file}: truncated, damaged or not an image ({cause})") from None


def split_variable(path: Path) -> tuple[Path, str]:
    """Return the file and the variable that FILE.mat:NAME stands for."""
    if path.exists() or ".mat:" not in path.name.lower():
        return path, ""
    name, _, variable = path.name.rpartition(":")
    return path.with_name(name), variable


def read_integers(path: Path, like: Raster, shape: tuple[int, ...]) -> Array:
    """Read labels or a mask for an image. Where the file has no data, they are 0."""
    raster = read(path, indices=True)
    if raster.path.suffix.lower() in _LOSSY:
        raise ValueError(f"{path}: JPEG changes values, so it can't hold labels or a mask; use PNG")
    like.check_aligned(raster, like.pixels.shape[:2])
    if (values := integers_of(raster, len(shape))).shape != shape:
        raise ValueError(f"{path}: has shape {values.shape}, but {like.path} has {shape}")
    return values


def integers_of(raster: Raster, axes: int) -> Array:
    path = raster.path
    if raster.is_colour and axes == 2:
        if np.ptp(raster.pixels[..., :3], axis=2).any():
            raise ValueError(f"{path}: is in colour; save it as one band of integers or a palette")
    elif raster.bands > 1 and raster.kind != "grey" and axes == 2:
        raise ValueError(f"{path}: has {raster.bands} bands; save it as one band of integers")
    values, valid = raster.grey(volume=axes == 3)
    if valid is not None:
        values = values * valid if values.dtype == bool else np.where(valid, values, 0)
    if values.dtype.kind != "f":
        return values
    if (values != np.floor(values)).any() or np.abs(values).max() >= 2**63:
        raise ValueError(f"{path}: holds values that are not integers")
    return values.astype(np.int64)


class _Refused(Exception):
    """The file is readable, but can't be used as it is."""


def _from_array(path: Path, array: Array) -> Raster:
    if array.dtype.kind not in "biuf" or array.ndim not in (2, 3) or array.size == 0:
        raise _Refused(f"holds {array.dtype} of shape {array.shape}, not a 2-D or 3-D real image")
    return Raster(path, np.atleast_3d(array), kind="array")


def _read_matlab(path: Path, variable: str) -> Array:
    try:
        contents = scipy.io.loadmat(path)
    except NotImplementedError:
        raise _Refused("is a version 7.3 MAT-file; save it again with -v7") from None
    images = {
        name: value
        for name, value in contents.items()
        if isinstance(value, np.ndarray)
        and value.dtype.kind in "biufc"
        and min(value.shape[:2]) > 1
    }
    if not images:
        raise _Refused("holds no image")
    if variable not in images and (variable or len(images) > 1):
        raise _Refused(f"its images are {', '.join(images)}; choose one, as {path}:{min(images)}")
    return images[variable or min(images)]


def _read_photo(path: Path, indices: bool) -> Raster:
    with Image.open(path) as picture:
        # Pillow would cut a 16-bit PNG of several channels down to 8 bits.
        deep = picture.format == "PNG" and picture.tile[0].args in ("RGB;16B", "RGBA;16B", "LA;16B")
        picture.load()
        orientation = picture.getexif().get(ExifTags.Base.Orientation)
        if picture.format != "MPO" and getattr(picture, "is_animated", False):
            raise _Refused("has several frames; save the one that you want")
        if deep:
            return _upright(_read_raster(path, indices), orientation)
        if picture.mode in ("I;16", "I", "F") or (indices and picture.mode == "P"):
            pixels = np.atleast_3d(np.asarray(picture))
            clear = None if indices else picture.info.get("transparency")
            raster = Raster(path, pixels, None if clear is None else pixels != clear, "grey")
        else:
            grey = picture.mode in ("1", "L", "LA")
            pixels = np.asarray(picture.convert("LA" if grey else "RGBA"))
            valid, opaque = pixels[..., -1:] > 0, pixels[..., -1].min() == 255
            raster = Raster(
                path, pixels[..., : -1 if opaque else None], valid, "grey" if grey else "rgb"
            )
    return _upright(raster, orientation)


def _read_raster(path: Path, indices: bool) -> Raster:
    with rasterio.Env(), rasterio.open(path.absolute()) as dataset:
        if dataset.driver == "ENVI":
            _check_envi(dataset, path)
        if _is_cmyk(dataset):
            # GDAL's conversion would half apply an orientation.
            return replace(_read_photo(path, indices), georeferencing=_georeferencing(dataset))
        raster = _from_dataset(dataset, path, indices)
        if dataset.driver != "GTiff":
            return raster
        pages = []
        for name in dataset.subdatasets:
            with rasterio.open(name) as page:
                pages.append(_from_dataset(page, path, indices))
    if len(pages) > 1:
        raster = _stack_pages(raster, pages)
    return raster if raster.georeferencing else _upright(raster, _tiff_orientation(path))


def _is_cmyk(dataset: Any) -> bool:
    return dataset.tags(ns="IMAGE_STRUCTURE").get("SOURCE_COLOR_SPACE") == "CMYK"


def _tiff_orientation(path: Path) -> int | None:
    """GDAL doesn't report this tag, and Pillow reads it from classic TIFF alone."""
    with path.open("rb") as stream:
        if b"*" not in stream.peek(4)[2:4]:
            return None
        tags = Image.Exif()
        tags.load_from_fp(stream)
        return tags.get(ExifTags.Base.Orientation)


def _from_dataset(dataset: Any, path: Path, indices: bool, window: Any = None) -> Raster:
    if "complex" in dataset.dtypes[0]:
        raise _Refused("holds complex numbers; save their magnitude")
    pixels, valid = dataset.read(window=window).transpose(1, 2, 0), None
    if any(flags != [MaskFlags.all_valid] for flags in dataset.mask_flag_enums):
        valid = dataset.read_masks(window=window).transpose(1, 2, 0) > 0
    colours = [colour for colour in dataset.colorinterp if colour != ColorInterp.alpha]
    if dataset.tags(ns="IMAGE_STRUCTURE").get("MINISWHITE") == "YES" and not indices:
        bits = dataset.tags(1, ns="IMAGE_STRUCTURE").get("NBITS", 8 * pixels.itemsize)
        pixels = 2 ** int(bits) - 1 - pixels if pixels.dtype.kind == "u" else complement(pixels)
    elif colours == [ColorInterp.palette] and not indices:
        table = np.zeros((65536, 3), np.uint8)
        for index, colour in dataset.colormap(1).items():
            table[index] = colour[:3]
        pixels, valid = table[pixels[..., 0]], None if valid is None else valid[..., :1]
        colours = [ColorInterp.red, ColorInterp.green, ColorInterp.blue]
    raster = Raster(path, pixels, valid, "bands", _georeferencing(dataset))
    if colours == [ColorInterp.red, ColorInterp.green, ColorInterp.blue]:
        return replace(raster, kind="rgb")
    return replace(raster, kind="grey") if len(colours) == 1 else raster


def _georeferencing(dataset: Any) -> dict[str, Any]:
    found = {"rpcs": dataset.rpcs} if dataset.rpcs else {}
    points, crs = dataset.gcps
    if points:
        return found | {"gcps": points, "crs": crs or rasterio.crs.CRS()}
    if dataset.crs or not dataset.transform.is_identity:
        return found | {"transform": dataset.transform, "crs": dataset.crs}
    return found


def _stack_pages(first: Raster, pages: list[Raster]) -> Raster:
    planes = [page.grey() if page.kind != "bands" else None for page in pages]
    same = [plane for plane in planes if plane and plane[0].shape == first.pixels.shape[:2]]
    if len(same) < len(pages):
        raise _Refused(
            f"its {len(pages)} pages differ in size or have bands; save the one you want"
        )
    valid = [np.ones(values.shape, bool) if used is None else used for values, used in same]
    pixels = np.dstack([values for values, _ in same])
    return replace(first, pixels=pixels, valid=np.dstack(valid), kind="bands")


def _envi_data(header: Path) -> Path:
    near = header.parent.glob(glob.escape(header.stem) + "*")
    found = [p for p in near if p.name[len(header.stem) :].lower() in _ENVI_DATA and p.is_file()]
    if len(found) != 1:
        names = " and ".join(sorted(p.name for p in found)) or "no data file beside it"
        raise _Refused(f"this ENVI header has {names}; name the data file instead")
    return found[0]


def _check_envi(dataset: Any, path: Path) -> None:
    """GDAL would pass over a setting that it can't parse, and fill missing data with zeros."""
    header = dataset.tags(ns="ENVI")
    for key, value in header.items():
        if not key.isascii() or (
            key in _ENVI_SETTINGS and not (value.isascii() and value.isprintable())
        ):
            raise _Refused(
                f"the header's {key!a} = {value!a} has a stray character; retype that line"
            )
    values = dataset.count * dataset.height * dataset.width
    needed = int(header.get("header_offset", 0)) + values * np.dtype(dataset.dtypes[0]).itemsize
    if header.get("file_compression", "0") == "0" and path.stat().st_size < needed:
        raise _Refused(
            f"truncated: the header asks for {needed} bytes of data, not {path.stat().st_size}"
        )


def _upright(raster: Raster, orientation: int | None) -> Raster:
    """Undo an EXIF orientation."""

    def turn(array: Array) -> Array:
        array = array[::-1] if orientation in (3, 4, 6, 7) else array
        array = array[:, ::-1] if orientation in (2, 3, 7, 8) else array
        return array.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else array

    valid = None if raster.valid is None else turn(raster.valid)
    return replace(raster, pixels=turn(raster.pixels), valid=valid)
