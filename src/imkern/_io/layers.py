"""Choosing, among an image's axes, the planes or volumes to measure."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._core.arrays import Array
from .grids import ScannerGrid
from .raster import Block, Raster, Window, both

PLANE = ("y", "x")
_LUMA = (19595, 38470, 7471)  # ITU-R BT.601, in 65536ths


@dataclass(frozen=True)
class Layer:
    """One value for each pixel of a plane or a volume.

    Attributes
    ----------
    space
        The raster's axes that it spans: y and x, after any depth.
    at
        Its index along each of the others. A colour picture's grey has none along "band".
    number
        What --band called it, if anything did.
    """

    raster: Raster
    space: tuple[str, ...]
    at: Mapping[str, int]
    number: int | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.raster.sizes[axis] for axis in self.space)

    def read(self, window: Window = ()) -> Block:
        """Return real values, and where there is data if not everywhere."""
        raster, band = self.raster, self.at.get("band")
        wanted = slice(0, 3) if band is None else slice(band, band + 1)
        bands = slice(0, 1) if raster.has_colour_palette else wanted
        stored, valid = self.stored(bands, window)
        valid = both(
            None if valid is None else raster.has_data(valid), self.visible(stored, window)
        )

        if raster.has_colour_palette:
            channels = raster.shown(stored)[..., wanted]
        elif raster.palette and not raster.palette.for_display:
            channels = raster.shown(stored)
        elif "band" in self.space:
            depths = window[0] if window else slice(None)
            channels = raster.unpacked(stored.swapaxes(0, -1), depths).swapaxes(0, -1)
        else:
            channels = raster.unpacked(stored, bands)
        return Block(channels[..., 0] if channels.shape[-1] == 1 else luma(channels), valid)

    def stored(self, bands: slice, window: Window = ()) -> Block:
        """Return stored values, with a last axis for these bands."""
        parts = {axis: slice(index, index + 1) for axis, index in self.at.items()}
        parts["band"] = bands
        parts |= zip(self.space, window or [slice(None)] * len(self.space), strict=True)
        last = "none" if "band" in self.space else "band"
        return self.raster.stored(parts, (*self.space, last))

    def opacity(self, stored: Array, window: Window = ()) -> Array | None:
        """Return the alpha band, or the palette's alpha for these stored values."""
        alpha, palette = self.raster.alpha, self.raster.palette
        if alpha is not None:
            return self.stored(slice(alpha, alpha + 1), window).values[..., 0]
        if palette is not None and palette.opacity is not None:
            return palette.opacity.take(stored[..., 0], mode="clip")
        return None

    def visible(self, stored: Array, window: Window = ()) -> Array | None:
        opacity = self.opacity(stored, window)
        return None if opacity is None else opacity > 0


def luma(rgb: Array) -> Array:
    if rgb.dtype.kind == "f" or rgb.itemsize > 4:
        return np.asarray(sum(rgb[..., n] * np.float64(w / 65536) for n, w in enumerate(_LUMA)))
    total = sum(rgb[..., channel] * np.int64(weight) for channel, weight in enumerate(_LUMA))
    return np.asarray((total + 32768) >> 16, rgb.dtype)


def choose_layers(
    raster: Raster, bands: str | None = None, at: Iterable[str] = (), volume: bool = False
) -> list[Layer]:
    """Return a layer for each band that is asked for, as --band, --at and --volume have it."""
    fixed = parse_positions(raster, at)
    if not volume:
        refuse_doubtful_axes(raster)
    elif raster.unnamed and len(raster.axes) == 3 and "band" in raster.axes and not raster.grid:
        raster = with_axes(raster, ("z", *PLANE))  # it is a volume as it stands
    open_axes = open_axes_of(raster, fixed)

    # A scanner's volume is one image, unless --band asks for its slices.
    is_scan = isinstance(raster.grid, ScannerGrid) and "z" in open_axes
    space: tuple[str, ...] = PLANE
    if volume or (is_scan and (bands is None or len(open_axes) > 1)):
        space = (_depth_axis(raster, open_axes), *PLANE)
        open_axes.remove(space[0])

    # In a file without bands, --band counts along the one axis that there is, such as its pages.
    # So it does in a stack of colour pictures, each of which is taken as its grey.
    is_picture = raster.has_colour_palette or (raster.colour and len(raster.bands) == 3)
    stacked = [axis for axis in open_axes if axis != "band"]
    has_bands = "band" in open_axes and not is_picture
    counts_pages = space == PLANE and len(stacked) == 1 and not has_bands and not fixed
    along = stacked[0] if counts_pages else "band"
    refuse_left_over(raster, [] if counts_pages else stacked, could_stack=space == PLANE)
    start = first_places(raster, space) | fixed
    if not is_picture and "band" not in space:
        start["band"] = raster.bands[0]

    if along in space:
        if bands is not None:
            raise ValueError(f"{raster.path}: --volume stacks its bands, so leave out --band")
        return [Layer(raster, space, start)]
    if bands is not None:
        indices = _parse_bands(raster, bands, along)
        return [Layer(raster, space, start | {along: index}, index + 1) for index in indices]
    if counts_pages or has_bands:
        count, what = raster.sizes[along], "bands" if along == "band" else f"planes along {along}"
        raise ValueError(
            f"{raster.path}: has {count} {what}; choose with --band 1 to {count}, several or all"
            + (", or use --volume if it is a 3-D image" if len(space) == 2 else "")
        )
    return [Layer(raster, space, start)]


def first_places(raster: Raster, space: tuple[str, ...]) -> dict[str, int]:
    """Index 0 along every axis that is neither in `space` nor the bands'."""
    return {axis: 0 for axis in raster.axes if axis not in (*space, "band")}


def open_axes_of(raster: Raster, fixed: Mapping[str, int]) -> list[str]:
    """The axes, other than y and x, along which there is still a choice."""
    sizes = raster.sizes | {"band": len(raster.bands)}
    return [axis for axis in raster.axes if axis not in (*PLANE, *fixed) and sizes[axis] > 1]


def refuse_left_over(raster: Raster, axes: Sequence[str], could_stack: bool = False) -> None:
    if axes:
        counts = " and ".join(f"{raster.sizes[axis]} along {axis}" for axis in axes)
        example = " ".join(f"--at {axis}=1" for axis in axes)
        stacking = ", or use --volume for a 3-D image" if could_stack else ""
        raise ValueError(f"{raster.path}: has {counts}; choose one, as {example}{stacking}")


def parse_positions(raster: Raster, at: Iterable[str]) -> dict[str, int]:
    """Turn words such as time=3 into indices from 0."""
    choices = {axis.lower(): axis for axis in raster.axes if axis not in (*PLANE, "band")}
    fixed = {}
    for word in (word for text in at for word in text.split(",")):
        name, _, number = (part.strip().lower() for part in word.partition("="))
        if (axis := choices.get(name) or choices.get({"t": "time"}.get(name, ""))) is None:
            has = f"has {', '.join(choices.values())}" if choices else "has no axis for --at"
            raise ValueError(f"{raster.path}: {has}; --at takes AXIS=NUMBER, not {word}")
        if not number.isdecimal() or not 1 <= int(number) <= raster.sizes[axis]:
            raise ValueError(f"{raster.path}: --at {axis} must be from 1 to {raster.sizes[axis]}")
        fixed[axis] = int(number) - 1
    return fixed


def name_axes(raster: Raster, axes: str | None) -> Raster:
    """Give an array the axes of --axes."""
    shape = raster.pixels.shape
    if axes is None:
        return raster
    names = tuple(axes.lower().replace(",", " ").split())
    if not raster.unnamed:
        raise ValueError(
            f"{raster.path}: names its axes {', '.join(raster.axes)}; leave out --axes"
        )
    if not len(shape) == len(names) == len(set(names)) or not set(PLANE) <= set(names):
        raise ValueError(
            f"{raster.path}: has shape {shape}, so --axes needs {len(shape)} names, with y and x "
            "among them"
        )
    return replace(with_axes(raster, names), unnamed=False)


def with_axes(raster: Raster, axes: tuple[str, ...]) -> Raster:
    """Rename an array's axes, and drop what followed from their old names."""
    if axes == raster.axes:
        return raster
    bands = dict(zip(axes, raster.pixels.shape, strict=True)).get("band")
    keeps_plane = all(axes.index(axis) == raster.axes.index(axis) for axis in PLANE)
    colour = bands == 3 and raster.pixels.dtype == np.uint8
    grid = raster.grid if keeps_plane else None
    return replace(raster, axes=axes, colour=colour, alpha=None, grid=grid)


def refuse_doubtful_axes(raster: Raster) -> None:
    """An array whose bands are at its other end would be read as a few long rows or columns."""
    if not raster.unnamed or len(shape := raster.pixels.shape) != 3:
        return
    shortest, middle, _ = sorted(shape)
    if min(raster.shape) == shortest and 8 * shortest <= middle and middle >= 16:
        likely = list(PLANE)
        likely.insert(shape.index(shortest), "band")
        raise ValueError(
            f"{raster.path}: has shape {shape}, and doesn't say which axis has its bands; give "
            f"their order, most likely as --axes {','.join(likely)}"
        )


def _depth_axis(raster: Raster, open_axes: list[str]) -> str:
    stacked = [axis for axis in open_axes if axis != "band"]
    if "z" in stacked or len(stacked) == 1:
        return "z" if "z" in stacked else stacked[0]
    refuse_left_over(raster, stacked[:-1])
    if not open_axes or raster.colour or len(raster.bands) < raster.sizes["band"]:
        raise ValueError(f"{raster.path}: --volume needs a stack of images")
    return "band"


def _parse_bands(raster: Raster, text: str, along: str) -> list[int]:
    """Turn "2", "2,4-6" or "all" into indices from 0."""
    count = raster.sizes.get(along, 1)
    usable = raster.bands if along == "band" else list(range(count))
    if along == "band" and raster.has_colour_palette:
        count, usable = 3, [0, 1, 2]
    indices: list[int] = []
    for word in text.replace(",", " ").lower().split() or [text]:
        if not (
            found := re.fullmatch(r"(\d+)(?:-(\d+))?", f"1-{count}" if word == "all" else word)
        ):
            raise ValueError(f"--band takes numbers such as 4 or 2,5-7, or all; not {word!r}")
        first, last = sorted(int(number) for number in found.groups(found[1]))
        if first < 1 or last > count:
            raise ValueError(
                f"{raster.path}: has no band {last if first else 0}; they are 1 to {count}"
            )
        # A run skips alpha and bad bands, but one that is named is given.
        span = range(first - 1, last)
        indices += span if first == last else [index for index in span if index in usable]
    if not indices:
        raise ValueError(f"{raster.path}: marks every band of {text} as bad")
    return list(dict.fromkeys(indices))
