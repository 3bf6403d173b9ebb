"""Pictures as the applications take them: grey, RGB or either with alpha, in any usual dtype."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, split_masked

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class Picture(NamedTuple):
    values: Array  # (rows, columns, 1 or 3), as they came
    white: float
    opacity: Array | None  # (rows, columns) from 0 to 1, or None if all of it is there

    def scaled(self) -> Array:
        """Return the channels as float32 from 0 to 255."""
        return np.multiply(self.values, 255 / self.white, dtype=np.float32, casting="unsafe")

    def grey(self) -> Array:
        channels = self.scaled()
        return channels[..., 0] if channels.shape[2] == 1 else channels @ _LUMA

    def rgb(self) -> Array:
        """Return three channels of uint8."""
        exact = self.values.dtype == np.uint8
        channels = self.values if exact else self.scaled().round().clip(0, 255).astype(np.uint8)
        return np.broadcast_to(channels, (*channels.shape[:2], 3))

    @property
    def present(self) -> Array | None:
        return None if self.opacity is None else self.opacity >= 0.5


def check_picture(image: ArrayLike, name: str, least: int = 1) -> Picture:
    """Masked, transparent and NaN pixels are not there."""
    array, used = split_masked(image, name)
    if array.ndim not in (2, 3) or not 1 <= np.atleast_3d(array).shape[2] <= 4:
        raise ValueError(
            f"{name} must be grey (rows, columns), or have RGB or RGBA on a third axis, not shape "
            f"{array.shape}"
        )
    if min(array.shape[:2]) < least:
        raise ValueError(f"{name} must be at least {least}×{least} pixels, not {array.shape[:2]}")
    if array.dtype.kind == "f":
        used = np.isfinite(array) if used is None else used & np.isfinite(array)
    opacity: Any = None
    if used is not None and not used.all():
        opacity = np.atleast_3d(used).all(axis=2).astype(np.float32)
        array = np.where(used, array, array.dtype.type(0))
    values = np.atleast_3d(array)
    if values.shape[2] % 2 == 0:
        values, alpha = values[..., :-1], values[..., -1]
        if alpha.min() < (most := alpha.max()) or most <= 0:
            opacity = np.divide(alpha, most or 1, dtype=np.float32) * (
                1 if opacity is None else opacity
            )
    return Picture(values, _white(values), opacity)


def each_picture(images: Any, name: str) -> Iterable[ArrayLike]:
    """Refuse one picture, or a name, where several pictures belong."""
    shape: tuple[int, ...] = images.shape if isinstance(images, np.ndarray) else ()
    one = len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4)
    if one or isinstance(images, str) or not isinstance(images, Iterable):
        raise TypeError(f"{name} must be a list of pictures; put a single one in brackets")
    return images


def _white(values: Array) -> float:
    """uint8 and uint16 span their dtype. Others go to about 1, about 255, or their greatest."""
    if values.dtype.char in "BH":
        return float(np.iinfo(values.dtype).max)
    most = float(values.max())
    return 1.0 if most <= (2 if values.dtype.kind == "f" else 1) else 255.0 if most <= 510 else most
