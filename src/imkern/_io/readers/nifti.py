"""NIfTI and Analyze. By NiBabel, since ITK turns their NaN to 0 and pads a short file with 0."""

import gzip
from pathlib import Path
from typing import Any

import nibabel
import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from ..errors import Refused, check_memory
from ..grids import ScannerGrid
from ..raster import Raster

_AXES = ("x", "y", "z", "time", "band", "sixth", "seventh")
_RAS_TO_LPS = np.diag([-1, -1, 1, 1])
_SPACE_UNIT_BITS = 0b111
_MILLIMETRES = {1: 1000, 3: 0.001}  # by NIfTI's codes for the metre and the micron


def read(path: Path) -> Raster:
    if not path.name.lower().endswith((".nii", ".nii.gz", ".hdr", ".img")):
        raise Refused("is NIfTI, so its name must end in .nii")
    if path.suffix.lower() == ".gz":
        # NiBabel stops short of the checksum.
        with gzip.open(path) as stream:
            while stream.read(2**24):
                pass
    image: Any = nibabel.load(path)
    if not isinstance(image, nibabel.analyze.AnalyzeImage) or len(image.shape) < 2:
        raise Refused("holds no image of two or more axes")
    stored: Any = image.dataobj
    check_memory(image.shape, image.get_data_dtype())
    pixels, axes = np.asarray(stored.get_unscaled()), _AXES[: len(image.shape)]
    if colour := pixels.dtype.names is not None:
        pixels, axes = structured_to_unstructured(pixels)[..., :3], (*axes, "band")
    packing = np.array([[stored.slope, stored.inter]], np.float64)
    # Without either code, the file doesn't say where it lies.
    is_placed = image.header.get("sform_code", 0) or image.header.get("qform_code", 0)
    return Raster(
        path,
        pixels,
        axes,
        colour=colour,
        packing=packing if (packing != (1, 0)).any() else None,
        grid=ScannerGrid(_RAS_TO_LPS @ image.affine if is_placed else None, _spacing(image.header)),
    )


def _spacing(header: Any) -> tuple[float, ...]:
    """In millimetres, which Analyze and a file without a unit are taken to mean."""
    unit = int(header.get("xyzt_units", 0)) & _SPACE_UNIT_BITS
    return tuple(float(side) * _MILLIMETRES.get(unit, 1) for side in header.get_zooms()[:3])
