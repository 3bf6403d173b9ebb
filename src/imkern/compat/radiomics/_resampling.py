"""Moving an image or a mask to another grid, as pyradiomics does. By SimpleITK."""

import itertools
from typing import Any

import numpy as np

from ..._core.arrays import Array, check_fits
from ._scans import Scan, box_of, simpleitk
from ._settings import Settings

_INTERPOLATORS = """sitkNearestNeighbor sitkLinear sitkBSpline sitkGaussian sitkLabelGaussian
    sitkHammingWindowedSinc sitkCosineWindowedSinc sitkWelchWindowedSinc sitkLanczosWindowedSinc
    sitkBlackmanWindowedSinc"""
_OVERHANG = 1e-3  # of a pixel: how far a region may reach beyond the image


def resampled(image: Scan, mask: Scan, settings: Settings) -> tuple[Scan, Scan]:
    """Return both on a grid that starts from the mask's corner, and covers the padded region.

    The image keeps its dtype, so SimpleITK cuts the fractions off interpolated integers.
    """
    purpose = "resampledPixelSpacing"
    interpolator = _check_interpolator(settings.interpolator, simpleitk(purpose))
    if len(wanted := np.array(settings.resampledPixelSpacing, float)) != mask.pixels.ndim:
        raise ValueError(f"{purpose} must have {mask.pixels.ndim} numbers, not {len(wanted)}")
    starts, stops = _check_within(mask, image)
    # A region in a single slice is not resampled across it.
    spacing = np.where((wanted == 0) | (stops - starts == 1), mask.spacing, wanted)
    if np.allclose(spacing, mask.spacing) and np.allclose(spacing, image.spacing):
        return image, mask

    ratio = mask.spacing / spacing
    first = np.floor((starts - 0.5) * ratio - settings.padDistance).clip(min=0)
    last = np.ceil((stops - 0.5) * ratio + settings.padDistance)
    last = np.minimum(last, np.ceil(mask.size * ratio) - 1)
    size = [int(side) for side in last - first + 1]
    check_fits((2, *size), float, f"use a larger {purpose}")
    # Pixels of both sizes start from one corner, so their middles are apart by half the difference.
    first_middle = 0.5 * (spacing - mask.spacing) / mask.spacing + first / ratio

    region = mask.as_image(purpose)
    origin = region.TransformContinuousIndexToPhysicalPoint(first_middle.tolist())
    grid = Scan(np.broadcast_to(False, size[::-1]), spacing, np.array(origin), mask.direction)
    return _onto(grid, image.as_image(purpose), interpolator), _mask_onto(grid, region)


def corrected(mask: Scan, image: Scan) -> Scan:
    """Return the mask on the image's grid."""
    _check_within(mask, image)
    return _mask_onto(image, mask.as_image("correctMask"))


def _mask_onto(grid: Scan, mask: Any) -> Scan:
    moved = _onto(grid, mask, simpleitk("resampling").sitkNearestNeighbor)
    return moved._replace(pixels=moved.pixels.view(bool))


def _onto(grid: Scan, image: Any, interpolator: int) -> Scan:
    moved = simpleitk("resampling").Resample(
        image,
        size=grid.size.tolist(),
        interpolator=interpolator,
        outputOrigin=grid.origin.tolist(),
        outputSpacing=grid.spacing.tolist(),
        outputDirection=grid.direction.ravel().tolist(),
    )
    return Scan.of_image(moved)


def _check_interpolator(interpolator: str | int | None, sitk: Any) -> int:
    known = {name: getattr(sitk, name) for name in _INTERPOLATORS.split()}
    for name, number in known.items():
        if interpolator in (name, number):
            return number
    raise ValueError(f"interpolator must be one of {', '.join(known)}; not {interpolator!r}")


def _check_within(mask: Scan, image: Scan) -> tuple[Array, Array]:
    """Return where the region's box starts and stops, as (x, y, z), if it lies in the image."""
    starts, stops = np.array([(part.start, part.stop) for part in box_of(mask.pixels)[::-1]]).T
    corners = np.array(list(itertools.product(*zip(starts, stops, strict=True)))) - 0.5
    points = mask.origin + (corners * mask.spacing) @ mask.direction.T
    indices = np.linalg.solve(image.direction * image.spacing, (points - image.origin).T).T
    if (np.abs(indices + 0.5 - image.size / 2) > image.size / 2 + _OVERHANG).any():
        raise ValueError("mask's region reaches beyond the image; are they of the same scan?")
    return starts, stops
