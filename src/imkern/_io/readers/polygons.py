"""Labels as polygons, in GeoJSON, GeoPackage and other vector formats. By pyogrio."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyogrio
import rasterio.features
import rasterio.warp
import shapely
from rasterio import Affine
from rasterio.crs import CRS

from ..._core.arrays import Array
from ..errors import Refused, listed
from ..grids import MapGrid, same_on_the_ground
from ..labels import Sheet
from ..layers import PLANE, Layer
from ..names import in_utf8
from ..raster import Window

_AREAS = (shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON)
_FEATURE_NUMBER = "fid"


def read(path: Path, layer: str, field: str | None, as_mask: bool) -> "Polygons":
    with in_utf8(path) as file:
        layers = [name for name, geometry in pyogrio.list_layers(file) if geometry is not None]
        if not layers:
            raise Refused("holds no polygons")
        if layer not in layers and (layer or len(layers) > 1):
            raise Refused(f"its layers are {listed(layers)}; choose one, as {path}:{layers[0]}")
        about, fids, outlines, columns = pyogrio.raw.read(
            file, layer=layer or layers[0], return_fids=True, force_2d=True, datetime_as_string=True
        )
    shapes = shapely.from_wkb(outlines)
    drawn = ~(shapely.is_missing(shapes) | shapely.is_empty(shapes))
    if not drawn.any():
        raise Refused("holds no polygons")
    if len(others := shapes[drawn & ~np.isin(shapely.get_type_id(shapes), _AREAS)]):
        raise Refused(f"holds a {others[0].geom_type}; labels and masks must be polygons")

    fields = {_FEATURE_NUMBER: fids} | dict(zip(about["fields"], columns, strict=True))
    values = np.ones(len(shapes), int) if as_mask else _column(fields, field)
    # An id that is null, blank or NaN leaves its polygon unlabelled.
    named = np.array(
        [
            value is not None and value == value and bool(str(value).strip())
            for value in values.tolist()
        ]
    )
    if not named.any():
        raise Refused(f"its field {field} is empty")
    names, numbers = np.unique(_as_ids(values[named], field), return_inverse=True)
    crs = CRS.from_user_input(about["crs"]) if about["crs"] else None
    return Polygons(path, shapes[named & drawn], numbers[drawn[named]] + 1, names, crs)


def _column(fields: dict[str, Array], field: str | None) -> Array:
    if field is None and len(fields) == 1:
        numbers = fields[_FEATURE_NUMBER]
        return numbers + (numbers.min() == 0)  # from 1, since 0 is no class
    matches = [name for name in fields if field is not None and name.lower() == field.lower()]
    if not matches:
        has = f"has no field {field}" if field else "needs --field, to say which holds the ids"
        raise Refused(f"{has}; its fields are {listed(fields)}")
    return fields[field if field in fields else matches[-1]]


def _as_ids(values: Array, field: str | None) -> Array:
    if values.dtype.kind not in "biuf":
        return np.array([str(value) for value in values])
    if (values != np.floor(values)).any():
        raise Refused(f"its field {field} has fractions, so it can't hold ids")
    return values.astype(np.int64)


@dataclass(frozen=True)
class Polygons:
    """Shape i belongs to region `numbers[i]`, from 1, whose id is `names[numbers[i] - 1]`."""

    path: Path
    shapes: Array
    numbers: Array
    names: Array
    crs: CRS | None

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.path,)

    def over(self, image: Layer) -> "Drawn":
        name, grid = image.raster.path, image.raster.grid
        if image.space != PLANE:
            raise ValueError(f"{self.path}: polygons can't label a volume")
        # GeoJSON is in degrees by its standard, but is often saved in a map's units or in pixels.
        west, south, east, north = shapely.total_bounds(self.shapes)
        in_degrees = max(-west, east) <= 360 and max(-south, north) <= 90
        crs = None if self.crs and self.crs.is_geographic and not in_degrees else self.crs

        if isinstance(grid, MapGrid) and grid.transform is not None:
            shapes = self._in_pixels(crs, grid)
            is_degrees = grid.crs.is_geographic if grid.crs else crs and crs.is_geographic
            if is_degrees and in_degrees and west < 0:
                # A grid may count longitude from 0 to 360, so the west is drawn there too.
                turn = 360 / grid.transform.a
                shapes = np.r_[shapes, shapely.transform(shapes, lambda xy: np.add(xy, (turn, 0)))]
        elif grid is None and crs is None:
            shapes = self.shapes
        else:
            raise ValueError(f"{self.path}: is on a map, but {name} has no georeferenced grid")
        touching = _near(shapes, _whole(image.shape))
        if not touching.any():
            raise ValueError(f"{self.path}: no polygon lies on {name}; is the CRS of each right?")
        return Drawn(
            shapes[touching],
            np.resize(self.numbers, len(shapes))[touching],
            self.names,
            image.shape,
        )

    def _in_pixels(self, crs: CRS | None, grid: MapGrid) -> Array:
        def moved(points: Array) -> Array:
            x, y = points.T
            if crs and grid.crs and not same_on_the_ground(crs, grid.crs):
                try:
                    x, y = np.array(rasterio.warp.transform(crs, grid.crs, x, y))
                except Exception as error:  # rasterio keeps the classes of PROJ's errors private
                    raise ValueError(
                        f"{self.path}: can't be placed in the image's CRS ({error})"
                    ) from None
            a, b, c, d, e, f = tuple(~grid.transform)[:6]
            return np.column_stack([a * x + b * y + c, d * x + e * y + f])

        return shapely.transform(self.shapes, moved)


@dataclass(frozen=True)
class Drawn:
    """Polygons in pixels. A pixel is inside one if its middle is."""

    shapes: Array
    numbers: Array
    names: Array
    shape: tuple[int, ...]

    def covered(self, window: Window = ()) -> Array:
        window = window or _whole(self.shape)
        return self._paint(np.flatnonzero(_near(self.shapes, window)), window) > 0

    def sheets(self) -> Iterator[Sheet]:
        everything = np.arange(1, len(self.names) + 1)
        ascending = np.argsort(self.numbers)
        # Where regions overlap, the order of painting shows.
        if np.array_equal(labels := self._paint(ascending), self._paint(ascending[::-1])):
            yield Sheet(labels, everything)
            return
        sheet_of = self._separate()
        for sheet in np.unique(sheet_of[everything]):
            labels = self._paint(np.flatnonzero(sheet_of[self.numbers] == sheet))
            yield Sheet(labels, everything[sheet_of[everything] == sheet])

    def ids(self, numbers: Array) -> Array:
        return self.names[numbers - 1]

    def undisputed(self, window: Window) -> Array:
        near = np.flatnonzero(_near(self.shapes, window))
        ascending = near[np.argsort(self.numbers[near])]
        highest, lowest = (self._paint(order, window) for order in (ascending, ascending[::-1]))
        return highest * (highest == lowest)

    def texts(self) -> list[str]:
        return self.names.tolist() if self.names.dtype.kind == "U" else []

    def _paint(self, which: Array, window: Window = ()) -> Array:
        rows, columns = window or _whole(self.shape)
        labels = np.zeros((rows.stop - rows.start, columns.stop - columns.start), np.int32)
        if len(which):
            pairs: Any = zip(self.shapes[which], self.numbers[which].tolist(), strict=True)
            corner = Affine.translation(columns.start, rows.start)
            rasterio.features.rasterize(pairs, out=labels, transform=corner)
        return labels

    def _separate(self) -> Array:
        """Give each region the first sheet that has none whose bounding box meets its own."""
        neighbours: list[list[int]] = [[] for _ in range(len(self.names) + 1)]
        for first, second in self.numbers[shapely.STRtree(self.shapes).query(self.shapes)].T:
            if second < first:
                neighbours[first].append(second)
        sheet_of = np.zeros(len(neighbours), int)
        for number, earlier in enumerate(neighbours):
            taken = set(sheet_of[earlier].tolist())
            sheet_of[number] = min(set(range(len(taken) + 1)) - taken)
        return sheet_of


def _whole(shape: tuple[int, ...]) -> Window:
    return tuple(slice(0, side) for side in shape)


def _near(shapes: Array, window: Window) -> Array:
    """Return which shapes have a bounding box that meets the window."""
    rows, columns = window
    frame = shapely.box(columns.start, rows.start, columns.stop, rows.stop)
    return shapely.intersects(shapely.envelope(shapes), frame)
