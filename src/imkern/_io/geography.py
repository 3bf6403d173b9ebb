"""From a raster's pixels to places on the Earth."""

from itertools import pairwise
from typing import Any

import numpy as np
import rasterio.transform
import rasterio.warp

from .._core.arrays import Array
from .grids import MapGrid
from .raster import Raster

_DECIMALS = 8  # of a degree: about a millimetre


def is_placed(raster: Raster) -> bool:
    crs = raster.grid.crs if isinstance(raster.grid, MapGrid) else None
    return bool(crs and (crs.is_projected or crs.is_geographic))


def to_degrees(raster: Raster, rows: Array, columns: Array) -> Array:
    """Return (..., 2) longitudes and latitudes in WGS 84. A pixel's top left corner is whole."""
    where = raster.grid
    if not (isinstance(where, MapGrid) and is_placed(raster)):
        raise ValueError(f"{raster.path}: has no place on the Earth; it needs a grid and a CRS")
    if not np.size(rows):
        return np.empty((*np.shape(rows), 2))
    grid = where.gcps or where.transform
    x, y = rasterio.transform.xy(grid, np.ravel(rows), np.ravel(columns), offset="ul")
    try:
        degrees = np.transpose(rasterio.warp.transform(where.crs, "EPSG:4326", x, y))
    except Exception as error:  # rasterio keeps the classes of PROJ's errors private
        raise ValueError(f"{raster.path}: its place can't be found in WGS 84 ({error})") from None
    if not (np.abs(degrees[:, 1]) <= 90).all():
        raise ValueError(f"{raster.path}: its grid lies off the Earth; is its CRS right?")
    beyond = np.abs(degrees[:, 0]) > 180  # as on a grid that runs from 0° to 360°
    degrees[beyond, 0] = (degrees[beyond, 0] + 180) % 360 - 180
    return degrees.reshape(*np.shape(rows), 2)


def geojson_polygon(ring: Array) -> dict[str, Any]:
    """Return the GeoJSON geometry within a small closed ring of longitudes and latitudes.

    As RFC 7946 asks, it runs anticlockwise, and is cut in two where it crosses the antimeridian.
    """
    longitudes = np.unwrap(ring[:, 0], period=360)
    if abs(longitudes[-1] - longitudes[0]) > 180:
        ring = _polar_cap(ring[:-1])
    else:
        ring = np.c_[longitudes.round(_DECIMALS), ring[:, 1]]
    if _signed_area(ring) < 0:
        ring = ring[::-1]

    parts = [ring]
    if np.abs(ring[:, 0]).max() > 180:
        # Its longitudes run on past 180° or -180°, and what lies beyond belongs at the other side.
        side = np.sign(ring[np.abs(ring[:, 0]).argmax(), 0])
        near, far = (_cut(ring, 180 * side, keep) for keep in (-side, side))
        parts = [part for part in (near, far - [360 * side, 0]) if len(part)]
    polygons = [[part.round(_DECIMALS).tolist()] for part in parts]
    if len(polygons) == 1:
        return {"type": "Polygon", "coordinates": polygons[0]}
    return {"type": "MultiPolygon", "coordinates": polygons}


def _polar_cap(corners: Array) -> Array:
    """Return the ring from corners that go round a pole, to the antimeridian and that pole."""
    corners = corners[np.argsort(corners[:, 0])]
    longitudes, latitudes = corners.T
    crossing = np.interp(180, longitudes, latitudes, period=360)
    pole = np.copysign(90, crossing)
    seam = [[180, crossing], [180, pole], [-180, pole], [-180, crossing]]
    return np.vstack([corners, seam, corners[0]])


def _signed_area(ring: Array) -> float:
    """Positive if the ring runs anticlockwise."""
    x, y = (ring - ring[0]).T
    return float(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def _cut(ring: Array, meridian: float, keep: float) -> Array:
    """Return the part of a ring to the east of a meridian if `keep` is 1, or the west if -1."""
    if (keep * (ring[:, 0] - meridian)).max() <= 0:
        return np.empty((0, 2))
    points = []
    for start, end in pairwise(ring):
        before, after = keep * (start[0] - meridian), keep * (end[0] - meridian)
        if before >= 0:
            points.append(start)
        if before * after < 0:
            latitude = start[1] + (end[1] - start[1]) * before / (before - after)
            points.append([meridian, latitude])
    return np.array([*points, points[0]])


def metres_per_pixel(raster: Raster) -> Array:
    """On the ground at the middle, down and across. A map's own units can be far from that."""
    rows, columns = np.add(np.divide(raster.shape, 2)[:, None], [[0, 1, 0], [0, 0, 1]])
    degrees = to_degrees(raster, rows, columns)
    points = np.transpose(rasterio.warp.transform("EPSG:4326", "EPSG:4978", *degrees.T, [0] * 3))
    return np.linalg.norm(points[1:] - points[0], axis=1)
