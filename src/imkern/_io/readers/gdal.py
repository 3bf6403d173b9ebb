"""Georeferenced rasters, and whatever else GDAL reads, a window at a time. By rasterio."""

import warnings
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import rasterio
from rasterio.crs import CRS
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning, RasterioIOError
from rasterio.windows import Window as RasterWindow

from ..._core.arrays import Array
from ..errors import choose_image, not_read
from ..grids import MapGrid
from ..names import in_utf8
from ..raster import Palette, Raster, Window, holds_opacity
from . import envi, world_files

_CACHE = 2**26  # bytes; by default GDAL takes a twentieth of the machine's memory
_RGB = [ColorInterp.red, ColorInterp.green, ColorInterp.blue]
_SAMPLE_SIDE = 512

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)


def decoding_threads(count: int) -> AbstractContextManager[Any]:
    """Share out the blocks of each window that is read meanwhile."""
    return rasterio.Env(GDAL_NUM_THREADS=count)


class _Handle:
    """A dataset that threads take turns with, so that they share the blocks that it has decoded.

    `form` is GDAL's name for a part of a file, with {} in the place of the file's own.
    """

    def __init__(self, path: Path, form: str) -> None:
        self._path, self._form = path.absolute(), form
        self._dataset: Any = None
        self._lock = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Handle, (self._path, self._form)

    @contextmanager
    def held(self) -> Iterator[Any]:
        with self._lock, rasterio.Env(GDAL_CACHEMAX=_CACHE):
            if self._dataset is None:
                weakref.finalize(self, (resources := ExitStack()).close)
                name = resources.enter_context(in_utf8(self._path))
                self._dataset = rasterio.open(self._form.replace("{}", str(name)))
                resources.callback(self._dataset.close)
            yield self._dataset


@dataclass(frozen=True)
class Windows:
    """(band, y, x), read as it is sliced by any thread, or any process that sees the file."""

    handle: _Handle
    shape: tuple[int, int, int]
    dtype: np.dtype[Any]
    by_rows: bool  # the file is stored in whole rows, not in tiles
    masked: bool

    def __getitem__(self, window: Window) -> Array:
        bands = list(range(window[0].start + 1, window[0].stop + 1))
        where = RasterWindow.from_slices(*window[1:])
        with self.handle.held() as dataset:
            if len(set(dataset.dtypes)) == 1:
                values = dataset.read(bands, window=where)
            else:
                values = np.array([dataset.read(band, window=where) for band in bands], self.dtype)
            if not self.masked:
                return values
            return np.ma.array(values, mask=dataset.read_masks(bands, window=where) == 0)


def read(path: Path, name: str = "") -> Raster:
    try:
        with (handle := _Handle(path, "{}")).held() as dataset:
            if dataset.count and not name:
                return _describe(dataset, path, handle)
            parts = [
                part.replace(dataset.name, "{}")
                for key, part in dataset.tags(ns="SUBDATASETS").items()
                if key.endswith("_NAME")
            ]
    except RasterioIOError as error:
        if "not recognized as" not in str(error):
            raise
        envi.check_header_beside(path)
        if path.suffix.lower() in (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".npy"):
            raise not_read(
                f"it isn't the {path.suffix} that its name says, and its format"
            ) from None
        raise not_read() from None
    forms = {
        part.partition("{}")[2].strip('":/') or str(n): part for n, part in enumerate(parts, 1)
    }
    return read_part(path, forms[choose_image(path, forms, name)])


def read_part(path: Path, form: str) -> Raster:
    with (handle := _Handle(path, form)).held() as dataset:
        return _describe(dataset, path, handle)


def _describe(dataset: Any, path: Path, handle: _Handle) -> Raster:
    dtypes = ["complex64" if "complex" in dtype else dtype for dtype in dataset.dtypes]
    # GDAL makes a mask of any band that is labelled alpha, rightly or not.
    masks = {flag for flags in dataset.mask_flag_enums for flag in flags} - {MaskFlags.all_valid}
    pixels = Windows(
        handle,
        (dataset.count, *dataset.shape),
        np.result_type(*set(dtypes)),
        by_rows=dataset.block_shapes[0][1] >= dataset.width,
        masked=bool(masks) and MaskFlags.alpha not in masks,
    )
    grid, alpha = _grid(dataset, path), _alpha(dataset)
    colours = [colour for band, colour in enumerate(dataset.colorinterp) if band != alpha]
    raster = Raster(
        path,
        pixels,
        ("band", "y", "x"),
        colour=colours[:3] == _RGB,
        alpha=alpha,
        palette=_palette(dataset, grid) if colours == [ColorInterp.palette] else None,
        packing=_packing(dataset),
        grid=grid,
        lossy=_lossy(dataset),
        files=tuple(_files(dataset)),
    )
    return envi.complete(raster, dataset) if dataset.driver == "ENVI" else raster


def _alpha(dataset: Any) -> int | None:
    if ColorInterp.alpha not in dataset.colorinterp:
        return None
    band: int = dataset.colorinterp.index(ColorInterp.alpha)
    if dataset.count != 4:
        return band
    sample = dataset.read(band + 1, out_shape=tuple(min(n, _SAMPLE_SIDE) for n in dataset.shape))
    return band if holds_opacity(sample) else None


def _palette(dataset: Any, grid: MapGrid | None) -> Palette:
    table = np.array(list(dataset.colormap(1).values()), np.uint8)
    return Palette.of_colours(table[:, :3], for_display=grid is not None)


def _lossy(dataset: Any) -> str | None:
    structure = dataset.tags(ns="IMAGE_STRUCTURE")
    is_lossy = (
        structure.get("COMPRESSION_REVERSIBILITY") == "LOSSY"
        or float(structure.get("MAX_Z_ERROR", 0)) > 0.5  # LERC keeps whole numbers up to that
        or "JPEG" in (dataset.driver, *structure.get("COMPRESSION", "").split())
    )
    if is_lossy:
        names = {"JP2OpenJPEG": "JPEG 2000"}
        return str(names.get(dataset.driver) or structure.get("COMPRESSION", dataset.driver))
    return None


def _grid(dataset: Any, path: Path) -> MapGrid | None:
    points, crs = dataset.gcps
    if points:
        return MapGrid(None, crs or CRS(), points, dataset.rpcs)
    world = world_files.beside(path)
    is_from_world_file = world and world.name in [Path(file).name for file in dataset.files]
    if _has_transform(dataset) and not is_from_world_file:
        crs = dataset.crs or world_files.crs_beside(path)
        return MapGrid(dataset.transform, crs, rpcs=dataset.rpcs)
    if world:
        return world_files.read(world, path, dataset.crs)
    return MapGrid(rpcs=dataset.rpcs) if dataset.rpcs else None


def _has_transform(dataset: Any) -> bool:
    """Where there is none, some drivers return whatever was in memory, and rasterio only warns."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        dataset.read_transform()
    is_missing = any(warning.category is NotGeoreferencedWarning for warning in caught)
    return not is_missing and bool(dataset.crs or not dataset.transform.is_identity)


def _packing(dataset: Any) -> Array | None:
    packing = np.transpose([dataset.scales, dataset.offsets])
    return packing if (packing != (1, 0)).any() else None


def _files(dataset: Any, depth: int = 0) -> Iterator[Path]:
    """GDAL lists a virtual raster's sources, but not theirs."""
    for file in map(Path, dataset.files):
        yield file
        if file.suffix.lower() == ".vrt" and str(file) != dataset.name and depth < 8:
            with _Handle(file, "{}").held() as source:
                yield from _files(source, depth + 1)


def with_sidecars(raster: Raster) -> Raster:
    """Add what only GDAL knows of a file that another library decoded."""
    try:
        with _Handle(raster.path, "{}").held() as dataset:
            return _with_metadata(raster, dataset)
    except RasterioIOError:  # not a format of GDAL's
        world = world_files.beside(raster.path)
        return replace(raster, grid=world_files.read(world, raster.path) if world else None)


def _with_metadata(raster: Raster, dataset: Any) -> Raster:
    # A PNG's no-data value is its transparent colour, which has been masked already.
    if dataset.nodata is not None and dataset.driver != "PNG":
        raster = raster.with_nodata(dataset.nodata)
    is_photograph = raster.axes == ("y", "x", "band") and raster.shape == dataset.shape
    has_mask = dataset.nodata is None and dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]
    if is_photograph and has_mask:
        missing = np.broadcast_to(dataset.read_masks(1)[..., None] == 0, raster.pixels.shape)
        raster = replace(raster, pixels=np.ma.array(np.asanyarray(raster.pixels), mask=missing))
    if dataset.count == raster.sizes.get("band", 1):
        raster = replace(raster, packing=_packing(dataset))
    return replace(raster, grid=_grid(dataset, raster.path), lossy=raster.lossy or _lossy(dataset))
