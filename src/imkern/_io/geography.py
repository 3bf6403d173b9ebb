"""From a raster's pixels to places on the Earth."""

import numpy as np
import rasterio.transform
import rasterio.warp

from .._core.arrays import Array
from .grids import MapGrid
from .raster import Raster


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
    return degrees.reshape(*np.shape(rows), 2)


def metres_per_pixel(raster: Raster) -> Array:
    """On the ground at the middle, down and across. A map's own units can be far from that."""
    rows, columns = np.add(np.divide(raster.shape, 2)[:, None], [[0, 1, 0], [0, 0, 1]])
    degrees = to_degrees(raster, rows, columns)
    points = np.transpose(rasterio.warp.transform("EPSG:4326", "EPSG:4978", *degrees.T, [0] * 3))
    return np.linalg.norm(points[1:] - points[0], axis=1)
