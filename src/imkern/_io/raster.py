"""An image as its file describes it: stored values with named axes, and what they mean."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np

from .._core.arrays import Array
from .errors import Refused, check_memory, explained
from .grids import Grid

Window = tuple[slice, ...]


class Pixels(Protocol):
    """An array, or something that reads one from its file as it is sliced."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    @property
    def dtype(self) -> np.dtype[Any]: ...

    def __getitem__(self, window: Window, /) -> Array:
        """Return part of it, as a masked array if the file marks pixels as missing."""


class Palette(NamedTuple):
    """What each stored value looks like."""

    shades: Array  # (values,) of greys, or (values, 3) of colours
    # If so, the stored values are the measurements, and the shades only a way to look at them.
    for_display: bool = False
    opacity: Array | None = None  # (values,)

    @classmethod
    def of_colours(
        cls, colours: Array, for_display: bool = False, opacity: Array | None = None
    ) -> "Palette":
        """A smooth ramp of colours is for display too: no photograph's palette is one."""
        steps = np.diff(colours.astype(int), axis=0)
        steps = steps[steps.any(axis=1)]
        # Along a ramp each step is like the last. A photograph's colours jump about.
        bends = np.abs(np.diff(steps, axis=0)).max(axis=1, initial=0)
        is_ramp = len(steps) >= 100 and np.quantile(bends, 0.75) <= 2
        is_grey = not np.ptp(colours, axis=1).any()
        return cls(colours, for_display or bool(is_ramp and not is_grey), opacity)


class Block(NamedTuple):
    values: Array
    valid: Array | None  # of the same shape; None if every value is there


@dataclass(frozen=True, eq=False)
class Raster:
    """One image of a file.

    Attributes
    ----------
    path
        As the user named it, for messages.
    axes
        A name for each axis of `pixels`. "y" and "x" are always among them, "band" is for channels,
        and "z" for depth. Others, such as "time" and "page", are named as the file has it.
    unnamed
        The file doesn't say what its axes are, so `axes` is only our default.
    colour
        The first three bands are red, green and blue.
    alpha
        The index of the band that holds opacity.
    packing
        (bands or 1, 2): the scale and offset that turn stored values into real ones.
    nodata
        Stored values that stand for no data, beyond what `pixels` masks.
    lossy
        The name of its compression, if that changes values.
    files
        The other files that it is read from.
    """

    path: Path
    pixels: Pixels
    axes: tuple[str, ...]
    unnamed: bool = False
    colour: bool = False
    alpha: int | None = None
    palette: Palette | None = None
    packing: Array | None = None
    nodata: tuple[float, ...] = ()
    bad_bands: frozenset[int] = frozenset()
    grid: Grid | None = None
    lossy: str | None = None
    files: tuple[Path, ...] = ()

    def __post_init__(self) -> None:
        if self.pixels.dtype.kind == "c":
            raise Refused("holds complex numbers; save their magnitude")
        if self.pixels.dtype.kind not in "biuf" or 0 in self.pixels.shape:
            raise Refused(f"holds {self.pixels.dtype} of shape {self.pixels.shape}, not an image")

    @property
    def sizes(self) -> dict[str, int]:
        return dict(zip(self.axes, self.pixels.shape, strict=True))

    @property
    def shape(self) -> tuple[int, int]:
        return self.sizes["y"], self.sizes["x"]

    @property
    def bands(self) -> list[int]:
        """The indices of the bands that hold data."""
        left_out = {self.alpha, *self.bad_bands}
        return [band for band in range(self.sizes.get("band", 1)) if band not in left_out]

    @property
    def has_colour_palette(self) -> bool:
        """Whether its stored values stand for colours, and not for measurements."""
        palette = self.palette
        return palette is not None and not palette.for_display and palette.shades.ndim == 2

    def with_nodata(self, value: float | None) -> "Raster":
        return self if value is None else replace(self, nodata=(*self.nodata, value))

    def stored(self, parts: Mapping[str, slice], order: Sequence[str]) -> Block:
        """Return a slice along every axis, transposed to `order`. Other axes must have length 1."""
        window = tuple(slice(*parts[axis].indices(size)[:2]) for axis, size in self.sizes.items())
        with explained(self.path):
            check_memory(tuple(part.stop - part.start for part in window), self.pixels.dtype)
            read = self.pixels[window]
        values = np.asarray(read, read.dtype.newbyteorder("="))
        valid = ~np.ma.getmaskarray(read) if np.ma.is_masked(read) else None
        for value in self.nodata:
            valid = both(valid, ~_equals(values, value))
        if values.dtype.kind == "f":
            valid = both(valid, np.isfinite(values))

        places = [self.axes.index(axis) for axis in order if axis in self.axes]
        shape = [values.shape[self.axes.index(axis)] if axis in self.axes else 1 for axis in order]

        def arranged(array: Array) -> Array:
            return np.moveaxis(array, places, range(len(places))).reshape(shape)

        return Block(arranged(values), None if valid is None else arranged(valid))

    def has_data(self, valid: Array) -> Array:
        """Join the masks of a pixel's channels, which are on the last axis.

        In a picture of unsigned values, one channel of a pure colour may equal the no-data value.
        """
        return np.asarray((np.any if self.pixels.dtype.kind == "u" else np.all)(valid, axis=-1))

    def shown(self, stored: Array) -> Array:
        """Look up values, with their bands last, in the palette."""
        if self.palette is None:
            return stored
        shades = self.palette.shades
        return shades.take(stored if shades.ndim == 1 else stored[..., 0], axis=0, mode="clip")

    def unpacked(self, stored: Array, bands: slice) -> Array:
        """Apply the scale and offset to values whose last axis is these bands."""
        if self.packing is None:
            return stored
        scales, offsets = (self.packing[bands] if len(self.packing) > 1 else self.packing).T
        return stored * scales + offsets


def _equals(values: Array, nodata: float) -> Array:
    with np.errstate(over="ignore"):
        # A value near the end of float32 is printed, and so typed, with only some of its digits.
        if values.dtype.kind == "f" and 1e30 < abs(nodata) < np.inf:
            return np.abs(values / np.float64(nodata) - 1) < 1e-4
        return values == nodata


def both(first: Array | None, second: Array | None) -> Array | None:
    """Return where two masks are True. None is True everywhere."""
    if first is not None and second is not None:
        return first & second
    only = second if first is None else first
    return None if only is None or only.all() else only


def unnamed_array(path: Path, pixels: Pixels) -> Raster:
    """An array whose file doesn't name its axes is taken to have any bands last."""
    defaults = {2: ("y", "x"), 3: ("y", "x", "band"), 4: ("z", "y", "x", "band")}
    if len(pixels.shape) < 2:
        raise Refused(f"holds an array of shape {pixels.shape}, not an image of 2-D or more")
    leading = tuple(f"axis{number}" for number in range(1, len(pixels.shape) - 3))
    axes = defaults.get(len(pixels.shape), leading + defaults[4])
    colour = pixels.shape[2:][-1:] == (3,) and pixels.dtype == np.uint8
    return Raster(path, pixels, axes, unnamed=True, colour=colour)


def holds_opacity(band: Array) -> bool:
    """Tell alpha from a fourth band of data, which GDAL and tifffile label as alpha by default.

    Most of what isn't clear in a picture is fully opaque. Few of a measurement's values are its
    greatest, and integers that stop at 1 are a flag.
    """
    visible = band[band > 0]
    if not len(visible) or (band.dtype.kind != "f" and visible.max() == 1):
        return False
    return bool(np.mean(visible == visible.max()) >= 0.5)


def upright(raster: Raster, orientation: int | None) -> Raster:
    """Undo an EXIF orientation. A georeferenced image stays as its grid describes it."""
    if raster.grid or orientation not in range(2, 9):
        return raster
    y, x = raster.axes.index("y"), raster.axes.index("x")
    pixels = np.asanyarray(raster.pixels)
    pixels = np.flip(pixels, y) if orientation in (3, 4, 6, 7) else pixels
    pixels = np.flip(pixels, x) if orientation in (2, 3, 7, 8) else pixels
    return replace(raster, pixels=pixels.swapaxes(y, x) if orientation in (5, 6, 7, 8) else pixels)
