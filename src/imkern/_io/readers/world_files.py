"""World files and the .prj beside them. GDAL reads a mistyped number in one as 0, or ignores it."""

from pathlib import Path

import affine
from rasterio.crs import CRS

from ..errors import Refused
from ..grids import MapGrid


def beside(image: Path) -> Path | None:
    """For a.png that is a.pgw, a.pngw or a.wld."""
    ending = image.suffix
    return _first(image, [f"{ending[:2]}{ending[-1]}w", f"{ending}w", ".wld"]) if ending else None


def read(file: Path, image: Path, crs: CRS | None = None) -> MapGrid:
    """Return the grid that a world file gives its image."""
    try:
        transform = affine.loadsw(file.read_text("utf-8-sig").replace(",", "."))
    except ValueError:
        raise Refused(f"its world file {file.name} must be six lines of plain numbers") from None
    if transform.is_degenerate:
        raise Refused(f"its world file {file.name} gives its pixels no size")
    return MapGrid(transform, crs or crs_beside(image))


def crs_beside(image: Path) -> CRS | None:
    if (file := _first(image, [".prj"])) is None:
        return None
    try:
        return CRS.from_user_input(file.read_text("utf-8-sig").strip())
    except ValueError:
        raise Refused(f"{file.name} beside it doesn't hold a CRS as WKT in UTF-8") from None


def _first(image: Path, endings: list[str]) -> Path | None:
    files = (
        image.with_suffix(case(ending)) for ending in endings for case in (str.lower, str.upper)
    )
    return next((file for file in files if file.is_file()), None)
