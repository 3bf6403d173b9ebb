"""Where an image's pixels lie, on a map or in a scanner, and whether two images agree."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
from rasterio.crs import CRS

from .._core.arrays import Array

TOLERANCE = 0.1  # of a pixel; files round their coordinates


@dataclass(frozen=True)
class MapGrid:
    """Georeferencing, under rasterio's names: a transform or control points, and any RPCs."""

    transform: Any = None
    crs: Any = None
    gcps: Any = None
    rpcs: Any = None

    def profile(self) -> dict[str, Any]:
        """The keywords that give a new file this georeferencing."""
        return {key: value for key, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class ScannerGrid:
    """A medical image's place, if its file gives one.

    `affine` takes (column, row, slice, 1) to the patient's left, posterior and superior.
    `spacing` is a pixel's size along x, y and any z, which a file gives even without a place.
    """

    affine: Array | None
    spacing: tuple[float, ...]


Grid = MapGrid | ScannerGrid


def pixel_sizes(grid: Grid | None) -> dict[str, float]:
    """Along those of x, y and z that the grid gives: in millimetres, or in a map's units."""
    if isinstance(grid, ScannerGrid):
        return dict(zip("xyz", grid.spacing, strict=False))
    if grid is None or grid.transform is None:
        return {}
    steps = np.reshape(tuple(grid.transform), (3, 3))[:2, :2]
    return dict(zip("xy", np.linalg.norm(steps, axis=0).tolist(), strict=True))


def disagreement(image: Grid | None, other: Grid | None, sizes: dict[str, int]) -> str | None:
    """Say how `other` differs from an image of these sizes. A file without a grid fits any."""
    if isinstance(image, ScannerGrid) and isinstance(other, ScannerGrid):
        if image.affine is None or other.affine is None:
            return None
        if (own := _orientation(image.affine)) != (theirs := _orientation(other.affine)):
            return f"its orientation is {theirs}, not {own}"
        return _offset(image.affine, other.affine, [sizes.get(axis, 1) - 1 for axis in "xyz"])
    if isinstance(image, MapGrid) and isinstance(other, MapGrid):
        if image.transform is None or other.transform is None:
            return None
        if image.crs and other.crs and not same_on_the_ground(image.crs, other.crs):
            return f"its CRS is {_name(other.crs)}, not {_name(image.crs)}"
        matrices = (np.reshape(tuple(grid.transform), (3, 3)) for grid in (image, other))
        return _offset(next(matrices), next(matrices), [sizes["x"], sizes["y"]])
    return None


def _orientation(affine: Array) -> str:
    """The way that each axis runs, such as LPS."""
    steps = affine[:3, :3].T
    nearest = np.abs(steps).argmax(axis=1)
    return "".join(
        ("RL", "AP", "IS")[axis][int(step[axis] > 0)]
        for step, axis in zip(steps, nearest, strict=True)
    )


def _offset(image: Array, other: Array, ends: list[int]) -> str | None:
    to_image = np.linalg.solve(image, other)
    if (np.diag(to_image) < TOLERANCE**2).any():
        return "its orientation differs: its rows or columns run another way"
    corners = np.array([(*corner, 1) for corner in itertools.product(*((0, n) for n in ends))]).T
    shift = np.abs(to_image @ corners - corners).max()
    return f"its pixels lie up to {shift:.3g} pixels away" if shift > TOLERANCE else None


def same_on_the_ground(first: CRS, second: CRS) -> bool:
    """Heights, names and the declared order of axes don't move a pixel."""
    first, second = _horizontal(first), _horizontal(second)
    if first == second or first.to_dict() == second.to_dict() != {}:
        return True
    return first.to_authority() is not None and first.to_authority() == second.to_authority()


def _horizontal(crs: CRS) -> CRS:
    parts = crs.to_dict(projjson=True).get("components")
    return CRS.from_dict(parts[0]) if parts else crs


def _name(crs: CRS) -> str:
    authority = crs.to_authority()
    return ":".join(authority) if authority else crs.to_proj4() or "a local one"
