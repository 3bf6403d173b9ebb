"""Labels and masks, from an image or from polygons, laid over the image that they belong to."""

import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from .._core.arrays import Array
from .._core.mapped import release_pages
from .errors import explained, require
from .formats import open_raster, split_name
from .grids import MapGrid, ScannerGrid, disagreement
from .layers import PLANE, Layer, first_places, open_axes_of, with_axes
from .raster import Raster, Window, both

_POLYGON_ENDINGS = (".geojson", ".json", ".gpkg", ".shp", ".fgb")
_STRIP_PIXELS = 2**21


class Sheet(NamedTuple):
    """Regions that don't overlap."""

    labels: Array  # above 0 in a region
    numbers: Array  # those that it holds, ascending


class Overlay(Protocol):
    """Whole numbers on a layer's pixels."""

    def covered(self, window: Window = ()) -> Array:
        """Return it as a mask."""

    def sheets(self) -> Iterator[Sheet]:
        """Yield every region once and whole. Only polygons can need more than one sheet."""

    def ids(self, numbers: Array) -> Array:
        """Return what the file calls these regions."""

    def undisputed(self, window: Window) -> Array:
        """Return each pixel's region, which is 0 or less where there is none or more than one."""

    def texts(self) -> list[str]:
        """Return every id, if they are text."""


class Labels(Protocol):
    @property
    def files(self) -> tuple[Path, ...]: ...

    def over(self, image: Layer) -> Overlay:
        """Check that they belong on this layer."""


def open_labels(path: Path, field: str | None = None, as_mask: bool = False) -> Labels:
    """`field` holds the ids of polygons, which a mask doesn't need."""
    file, layer = split_name(path)
    if file.suffix.lower() in _POLYGON_ENDINGS and file.is_file() and not _holds_tiles(file):
        with explained(file):
            require("polygons")
            from .readers import polygons

            return polygons.read(file, layer, field, as_mask)
    if field is not None:
        raise ValueError(f"{path}: isn't a file of polygons, so it has no --field")
    raster = open_raster(path)
    if raster.lossy:
        raise ValueError(
            f"{path}: is compressed by {raster.lossy}, which can change values, so it can't hold "
            "labels or a mask; use PNG or a lossless TIFF"
        )
    return LabelImage(raster)


def _holds_tiles(file: Path) -> bool:
    """A GeoPackage may hold a raster in place of polygons."""
    if file.suffix.lower() != ".gpkg":
        return False
    address = f"{file.absolute().as_uri()}?immutable=1"
    with explained(file), closing(sqlite3.connect(address, uri=True)) as database:
        kinds = {kind for (kind,) in database.execute("SELECT data_type FROM gpkg_contents")}
    return bool(kinds - {"attributes"}) and "features" not in kinds


def read_mask(path: Path, image: Layer) -> Array:
    return open_labels(path, as_mask=True).over(image).covered()


def read_classes(sources: Sequence[Labels], image: Layer) -> tuple[list[Array], dict[int, str]]:
    """Return an image of class ids above 0 for each source.

    Classes that are named in text are numbered from 1, in alphabetical order and alike in every
    source, and their names are returned too.
    """
    overlays = [source.over(image) for source in sources]
    texts = sorted({text for overlay in overlays for text in overlay.texts()})
    images = [_class_image(overlay, image.shape, texts) for overlay in overlays]
    for source, classes in zip(sources, images, strict=True):
        if not classes.any():
            raise ValueError(f"{source.files[0]}: has no label above 0 on {image.raster.path}")
    return images, dict(enumerate(texts, 1))


def _class_image(overlay: Overlay, shape: tuple[int, ...], texts: list[str]) -> Array:
    """Fill it a strip at a time, in the smallest dtype that holds its ids."""
    classes = np.zeros(shape, np.uint8)
    step = max(1, _STRIP_PIXELS // math.prod(shape[1:]))
    for top in range(0, shape[0], step):
        strip = (slice(top, min(top + step, shape[0])), *(slice(0, side) for side in shape[1:]))
        numbers = overlay.undisputed(strip)
        if len(ids := overlay.ids(numbers[numbers > 0])):
            ids = np.searchsorted(texts, ids) + 1 if ids.dtype.kind == "U" else ids.clip(min=0)
            needed = np.promote_types(classes.dtype, np.min_scalar_type(ids.max()))
            classes = classes.astype(needed, copy=False)
            classes[strip][numbers > 0] = ids
    return classes


@dataclass(frozen=True)
class LabelImage:
    raster: Raster

    @property
    def files(self) -> tuple[Path, ...]:
        return self.raster.files

    def over(self, image: Layer) -> "Painted":
        raster = _with_axes_of(image, self.raster)
        if difference := disagreement(image.raster.grid, raster.grid, image.raster.sizes):
            raise ValueError(
                f"{raster.path}: is not on the grid of {image.raster.path}: {difference}; resample "
                "it to that grid, by nearest neighbour"
            )
        _refuse_upside_down(image, raster)
        followed = _followed(image, raster)
        stacked = [a for a in open_axes_of(raster, followed) if a != "band" or not raster.colour]
        space = (*stacked, *PLANE)
        layer = Layer(raster, space, first_places(raster, space) | followed)
        if layer.shape != image.shape:
            raise ValueError(_mismatch(layer, image))
        return Painted(layer)


def _with_axes_of(image: Layer, labels: Raster) -> Raster:
    """A bare array of labels has its axes in the order of its image's."""
    scans = [isinstance(raster.grid, ScannerGrid) for raster in (image.raster, labels)]
    is_mixed = (scans[0] and labels.unnamed) or (scans[1] and image.raster.unnamed)
    # NiBabel gives a scan as x, y, z and ITK as z, y, x, so only the shape can tell them apart.
    if is_mixed and image.shape == image.shape[::-1]:
        raise ValueError(
            f"{labels.path}: an array of shape {image.shape} could lie either way round in a scan; "
            f"save it and {image.raster.path} in one format"
        )
    if not labels.unnamed or len(labels.axes) != len(image.space):
        return labels
    if scans[0]:
        is_reversed = labels.pixels.shape == image.shape[::-1]
        return with_axes(labels, image.space[::-1] if is_reversed else image.space)
    stored = tuple(axis for axis in image.raster.axes if axis in image.space)
    return with_axes(labels, stored if labels.grid is None else labels.axes)


def _refuse_upside_down(image: Layer, labels: Raster) -> None:
    """A picture has north at the top, but a NetCDF's rows often start from the south."""
    grid = image.raster.grid
    is_south_up = isinstance(grid, MapGrid) and grid.crs and grid.transform and grid.transform.e > 0
    if is_south_up and labels.grid is None and not labels.unnamed:
        raise ValueError(
            f"{labels.path}: its orientation is unknown, and the rows of {image.raster.path} run "
            "from south to north; georeference it, or save it as .npy in that order"
        )


def _followed(image: Layer, labels: Raster) -> dict[str, int]:
    """Labels that have the image's slices or dates follow its choice among them."""
    sizes = image.raster.sizes
    chosen = {axis: index for axis, index in image.at.items() if axis != "band"}
    followed = {a: index for a, index in chosen.items() if labels.sizes.get(a) == sizes[a]}
    if image.space == PLANE and "page" in open_axes_of(labels, followed):
        alike = [axis for axis in chosen if sizes[axis] == labels.sizes["page"]]
        followed |= {"page": chosen[alike[0]]} if len(alike) == 1 else {}
    return followed


def _mismatch(labels: Layer, image: Layer) -> str:
    stored, name = image.raster.pixels.shape, image.raster.path
    if "band" in labels.space and labels.shape[1:] == image.shape:
        return f"{labels.raster.path}: has {labels.shape[0]} bands; save it as one band of integers"
    message = f"{labels.raster.path}: has shape {labels.shape}, but {name} has {image.shape}"
    if image.raster.unnamed and labels.shape == stored[1:]:
        return f"{message}; if that has its bands first, give their order as --axes band,y,x"
    if labels.shape == image.shape[::-1]:
        return f"{message}; its orientation differs, so turn or transpose it"
    return message


@dataclass(frozen=True)
class Painted:
    """An image of labels. A palette's indices are the labels, and no data is 0."""

    layer: Layer

    def read(self, window: Window = ()) -> Array:
        layer, raster = self.layer, self.layer.raster
        bands = slice(0, 3) if raster.colour else slice(raster.bands[0], raster.bands[0] + 1)
        stored, valid = layer.stored(bands, window)
        valid = None if valid is None else raster.has_data(valid)
        if raster.alpha is not None:
            valid = both(valid, layer.visible(stored, window))
        if valid is not None:
            stored = np.where(valid[..., None], stored, stored.dtype.type(0))
        if raster.colour and (stored != stored[..., :1]).any():
            raise ValueError(
                f"{raster.path}: is in colour; save it as one band of integers or a palette"
            )
        if raster.packing is not None:
            stored = raster.unpacked(stored, bands) * (1 if valid is None else valid[..., None])
        return _whole_numbers(stored[..., 0], raster)

    def covered(self, window: Window = ()) -> Array:
        return self.read(window) != 0

    def sheets(self) -> Iterator[Sheet]:
        labels = self.read()
        if not len(numbers := np.unique(labels[labels > 0])):
            raise ValueError(f"{self.layer.raster.path}: has no label above 0")
        yield Sheet(labels, numbers)

    def ids(self, numbers: Array) -> Array:
        return numbers

    def undisputed(self, window: Window) -> Array:
        numbers = np.array(self.read(window))
        release_pages(self.layer.raster.pixels)
        return numbers

    def texts(self) -> list[str]:
        return []


def _whole_numbers(values: Array, raster: Raster) -> Array:
    if values.dtype.kind != "f":
        return values.astype(np.uint8) if values.dtype == bool else values
    whole = np.rint(values)
    # NIfTI may store labels with a scale, which leaves them slightly off.
    slack = 0 if raster.packing is None else min(np.abs(raster.packing[:, 0]).max(), 0.25)
    if (np.abs(values - whole) > slack).any() or np.abs(whole).max() >= 2**63:
        raise ValueError(f"{raster.path}: holds values that are not integers")
    return whole.astype(np.int64)
