"""An image from a file, and the views of it that commands need."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from .._checks.arrays import Array

_LUMA = (19595, 38470, 7471)  # ITU-R BT.601, in 65536ths


@dataclass(frozen=True)
class Raster:
    path: Path
    pixels: Array  # (rows, columns, bands), upright
    valid: Array | None = None  # of the same shape, or with one band for all
    # "grey" and "rgb" may have alpha after their colours. An "array" may be a volume as it stands.
    kind: Literal["grey", "rgb", "bands", "array"] = "bands"
    georeferencing: dict[str, Any] = field(default_factory=dict)

    @property
    def bands(self) -> int:
        return self.pixels.shape[2]

    @property
    def is_colour(self) -> bool:
        looks_so = self.kind == "array" and self.bands == 3 and self.pixels.dtype == np.uint8
        return self.kind == "rgb" or looks_so

    def grey(self, band: int | None = None, volume: bool = False) -> tuple[Array, Array | None]:
        """Return one value a pixel, and where there is data if not everywhere."""
        valid = None if self.valid is None else np.broadcast_to(self.valid, self.pixels.shape)
        if volume:
            if band is not None or self.kind in ("grey", "rgb") or self.bands == 1:
                raise ValueError(
                    f"{self.path}: --volume needs a stack of grey images, and no --band"
                )
            axes = (0, 1, 2) if self.kind == "array" else (2, 0, 1)
            values, valid = (
                self.pixels.transpose(axes),
                None if valid is None else valid.transpose(axes),
            )
        elif band is None and self.is_colour:
            # A pure colour may have a channel that equals the no-data value.
            values, valid = (
                _luma(self.pixels),
                None if valid is None else valid[..., :3].max(axis=2),
            )
        else:
            index = self._choose(band)
            values, valid = self.pixels[..., index], None if valid is None else valid[..., index]
        if values.dtype.kind == "f":
            valid = np.isfinite(values) if valid is None else valid & np.isfinite(values)
        return values, None if valid is None or valid.all() else valid

    def picture(self) -> Array:
        """Return grey or RGB, with any alpha after it, masked where there is no data."""
        if self.bands > 4 or (self.kind == "bands" and self.bands % 2 == 0):
            raise ValueError(
                f"{self.path}: has {self.bands} bands or pages; save it as grey or RGB"
            )
        if self.valid is None or self.valid.all() or self.bands % 2 == 0:
            return self.pixels
        # A pure colour may have a channel that equals the no-data value.
        missing = ~self.valid.any(axis=2, keepdims=True)
        return np.ma.array(self.pixels, mask=np.broadcast_to(missing, self.pixels.shape))

    def cube(self) -> Array:
        """Return every band but alpha, masked where there is no data."""
        bands = slice({"grey": 1, "rgb": 3}.get(self.kind))
        if self.valid is None:
            return self.pixels[..., bands]
        return np.ma.array(self.pixels, mask=np.broadcast_to(~self.valid, self.pixels.shape))[
            ..., bands
        ]

    def check_aligned(self, other: "Raster", shape: tuple[int, ...]) -> None:
        """Refuse a raster that is georeferenced to another grid."""
        own, theirs = self.georeferencing, other.georeferencing
        if "transform" not in own or "transform" not in theirs:
            return
        rows, columns = shape
        corners = np.array([(0, 0, 1), (columns, 0, 1), (0, rows, 1)]).T
        grids = np.reshape([tuple(own["transform"]), tuple(theirs["transform"])], (2, 3, 3))
        shifted = np.abs(np.linalg.solve(*grids) @ corners - corners).max() > 0.1
        if shifted or (own["crs"] and theirs["crs"] and own["crs"] != theirs["crs"]):
            raise ValueError(
                f"{other.path}: not on the map grid of {self.path}; resample it to that"
            )

    def _choose(self, band: int | None) -> int:
        if band is None and self.bands > 1 and self.kind != "grey":
            raise ValueError(
                f"{self.path}: has {self.bands} bands or pages; choose one with --band 1 to "
                f"{self.bands}, or use --volume if it is a 3-D image"
            )
        if band is not None and band > self.bands:
            raise ValueError(f"{self.path}: has no band {band}; its last is {self.bands}")
        return (band or 1) - 1


def _luma(rgb: Array) -> Array:
    if rgb.dtype.kind == "f" or rgb.itemsize > 4:
        return rgb[..., :3] @ (np.array(_LUMA) / 65536)
    total = sum(rgb[..., channel] * np.int64(weight) for channel, weight in enumerate(_LUMA))
    return np.asarray((total + 32768) >> 16, rgb.dtype)
