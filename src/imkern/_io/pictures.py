"""A whole raster as the applications take it: a picture, or a cube of spectra."""

from collections.abc import Iterable

import numpy as np

from .._core.arrays import Array
from .layers import (
    PLANE,
    Layer,
    first_places,
    open_axes_of,
    parse_positions,
    refuse_doubtful_axes,
    refuse_left_over,
)
from .raster import Raster, Window, both


def plane_of(raster: Raster, at: dict[str, int] | None = None) -> Layer:
    """The raster's plane, with every band."""
    return Layer(raster, PLANE, first_places(raster, PLANE) | (at or {}))


def picture_of(raster: Raster) -> Array:
    """Return grey or RGB, with any alpha after it, masked where there is no data."""
    bands = [0, 1, 2] if raster.colour else raster.bands
    # An array's second or fourth channel is alpha, as it is in Python.
    allowed = (1, 2, 3, 4) if raster.unnamed else (1, 3)
    for axis in open_axes_of(raster, {}):
        if axis != "band" or len(bands) not in allowed:
            what = "bands" if axis == "band" else f"planes along {axis}"
            raise ValueError(
                f"{raster.path}: has {raster.sizes[axis]} {what}; save it as grey or RGB"
            )
    plane = plane_of(raster)
    stored, valid = plane.stored(slice(None))
    opacity = plane.opacity(stored)
    values = raster.shown(stored) if raster.palette else raster.unpacked(stored, slice(None))
    if not raster.palette or raster.palette.shades.ndim == 1:
        values = _only(values, bands)
    if opacity is not None and (opacity.min() < opacity.max() or opacity.max() == 0):
        values = np.dstack([values, opacity])
    return _masked(values, None if valid is None else raster.has_data(valid[..., bands])[..., None])


def cube_of(raster: Raster, at: Iterable[str] = (), window: Window = ()) -> tuple[Array, Layer]:
    """Return (rows, columns, bands) masked where there is no data, and the plane that it covers.

    Alpha and bad bands are left out. A file without bands gives its pages or dates as bands.
    """
    refuse_doubtful_axes(raster)
    fixed = parse_positions(raster, at)
    plane, open_axes = plane_of(raster, fixed), open_axes_of(raster, fixed)
    if len(open_axes) == 1 and open_axes != ["band"]:
        pages = range(raster.sizes[open_axes[0]])
        first = {**plane.at, "band": raster.bands[0]}
        layers = [Layer(raster, PLANE, {**first, open_axes[0]: page}) for page in pages]
        return np.ma.dstack([_masked(*layer.read(window)) for layer in layers]), plane
    refuse_left_over(raster, [axis for axis in open_axes if axis != "band"])

    stored, valid = plane.stored(slice(None), window)
    visible = plane.visible(stored, window)
    is_coded = raster.palette and not raster.palette.for_display
    values = raster.shown(stored) if is_coded else raster.unpacked(stored, slice(None))
    if not raster.has_colour_palette:
        values = _only(values, raster.bands)
    valid = None if valid is None else _only(valid, raster.bands)
    return _masked(values, both(valid, None if visible is None else visible[..., None])), plane


def _only(array: Array, bands: list[int]) -> Array:
    """Without a copy, where they are the first."""
    return array[..., : len(bands)] if bands == list(range(len(bands))) else array[..., bands]


def _masked(values: Array, valid: Array | None) -> Array:
    if valid is None or valid.all():
        return values
    return np.ma.array(values, mask=np.broadcast_to(~valid, values.shape))
