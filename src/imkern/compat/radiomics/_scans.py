"""An image and its mask as arrays that know where they lie, and the checks on a region."""

import os
import sys
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array, as_array, split_whole, without_half
from ._settings import Settings

Box = tuple[slice, ...]


class Scan(NamedTuple):
    """The pixels' axes are (z, y, x). The rest is in SimpleITK's order, (x, y, z)."""

    pixels: Array
    spacing: Array
    origin: Array
    direction: Array  # a column for each axis

    @classmethod
    def of_image(cls, image: Any) -> "Scan":
        direction = np.reshape(image.GetDirection(), (image.GetDimension(), -1))
        spacing, origin = np.array(image.GetSpacing()), np.array(image.GetOrigin())
        return cls(simpleitk("an image").GetArrayFromImage(image), spacing, origin, direction)

    def as_image(self, purpose: str) -> Any:
        pixels = self.pixels.view(np.uint8) if self.pixels.dtype == bool else self.pixels
        image = simpleitk(purpose).GetImageFromArray(pixels, isVector=False)
        image.SetSpacing(self.spacing.tolist())
        image.SetOrigin(self.origin.tolist())
        image.SetDirection(self.direction.ravel().tolist())
        return image

    @property
    def size(self) -> Array:
        return np.array(self.pixels.shape[::-1])


def simpleitk(purpose: str) -> Any:
    if not find_spec("SimpleITK"):
        raise ImportError(f"{purpose} needs SimpleITK; run `pip install SimpleITK`")
    import SimpleITK

    return SimpleITK


def read_scans(image: Any, mask: Any, settings: Settings) -> tuple[Scan, Scan]:
    """Return the image, and the region of the label as bool."""
    scan, labels = _placed(image, "image"), _placed(mask, "mask")
    if settings.pixelSpacing is not None and (scan or labels):
        raise ValueError("pixelSpacing is for two arrays; an image has its own, so leave it out")
    if scan and scan.pixels.ndim > len(scan.spacing):
        raise ValueError("image has several components; pick one with VectorIndexSelectionCast")
    values = without_half(as_array(scan.pixels if scan else image, "image"))
    if values.ndim not in (2, 3):
        raise ValueError(f"image must be 2-D or 3-D, not of shape {values.shape}")

    inside = _of_label(_channel_of(labels, settings) if labels else mask, settings.label)
    if inside.ndim != values.ndim or (inside.shape != values.shape and not (scan and labels)):
        raise ValueError(f"mask must have the image's shape {values.shape}, not {inside.shape}")
    place = scan or labels or _at_the_origin(values, settings.pixelSpacing)
    return place._replace(pixels=values), (labels or place)._replace(pixels=inside)


def _placed(source: Any, name: str) -> Scan | None:
    """Return None for an array."""
    if isinstance(source, str | os.PathLike):
        try:
            source = simpleitk("reading a file").ReadImage(os.fspath(source))
        except RuntimeError as error:
            cause = str(error).strip().splitlines()[-1]
            raise ValueError(f"{name} can't be read from {source}: {cause}") from None
    # Nobody holds one of its images without having imported it.
    sitk = sys.modules.get("SimpleITK")
    return Scan.of_image(source) if sitk and isinstance(source, sitk.Image) else None


def _at_the_origin(values: Array, spacing: tuple[float, ...] | None) -> Scan:
    if spacing is not None and len(spacing) != values.ndim:
        raise ValueError(f"pixelSpacing must have {values.ndim} numbers, not {len(spacing)}")
    sizes = np.array(spacing or [1] * values.ndim, float)
    return Scan(values, sizes, np.zeros(values.ndim), np.eye(values.ndim))


def _channel_of(labels: Scan, settings: Settings) -> Array:
    """A segmentation whose regions overlap has a component for each layer of them."""
    if labels.pixels.ndim == len(labels.spacing):
        return labels.pixels
    if settings.label_channel >= (channels := labels.pixels.shape[-1]):
        raise ValueError(f"label_channel must be below {channels}, which is how many mask has")
    return labels.pixels[..., settings.label_channel]


def _of_label(mask: Any, label: int) -> Array:
    labels = split_whole(as_array(mask, "mask"), "mask")[0]
    if not (inside := np.asarray(labels == label)).any():
        present = np.unique(labels[labels != 0]).astype(int)[:30].tolist()
        raise ValueError(f"label {label} is not in mask, whose labels are {present}")
    return inside


def disagreement(image: Scan, mask: Scan, tolerance: float) -> str | None:
    """Say how the mask's grid differs. As in ITK, lengths are in the image's first pixel size."""
    length = tolerance * image.spacing[0]
    slack = {"size": 0, "spacing": length, "origin": length, "direction": tolerance}
    for name, most in slack.items():
        ours, theirs = getattr(image, name), getattr(mask, name)
        if np.abs(ours - theirs).max() > most:
            return f"its {name} is {theirs.ravel().tolist()}, not {ours.ravel().tolist()}"
    return None


def box_of(inside: Array) -> Box:
    """Return the smallest box round a region that isn't empty."""
    box = []
    for axis in range(inside.ndim):
        places = np.flatnonzero(inside.any(axis=tuple(set(range(inside.ndim)) - {axis})))
        box.append(slice(int(places[0]), int(places[-1]) + 1))
        inside = inside[(slice(None),) * axis + (box[-1],)]
    return tuple(box)


def check_region(inside: Array, settings: Settings, where: str = "") -> Box:
    """Return the region's box, if the region is large enough."""
    if (voxels := np.count_nonzero(inside)) < 2:
        found = "only one voxel" if voxels else "no voxel"
        raise ValueError(
            f"mask has {found} of label {settings.label}{where}, and pyradiomics's features need "
            "two; texture_table takes any region"
        )
    box = box_of(inside)
    if (spanned := sum(part.stop - part.start > 1 for part in box)) < settings.minimumROIDimensions:
        raise ValueError(
            f"mask's region{where} has too few dimensions: it spans {spanned}, and "
            f"minimumROIDimensions is {settings.minimumROIDimensions}"
        )
    if voxels <= (settings.minimumROISize or 0):
        raise ValueError(
            f"mask's region{where} is too small: it has {voxels} voxels, and must have more than "
            f"minimumROISize, {settings.minimumROISize}"
        )
    return box
