"""Pictures as the applications take them: grey, RGB or either with alpha, in any usual dtype."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array, split_masked

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# Noise and sharpening push values past white. Up to this many times white, they keep their scale.
_OVERSHOOT = 2
# On a scale with no known white, a few values are strays if they exceed the rest by this factor.
_GAP = 1.1


class Picture(NamedTuple):
    values: Array  # (rows, columns, 1 or 3), as they came, but with wild values reined in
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
        if (from_alpha := _opacity(alpha)) is not None:
            opacity = from_alpha if opacity is None else from_alpha * opacity
    if values.dtype.char in "BH":
        return Picture(values, float(np.iinfo(values.dtype).max), opacity)
    visible = values if opacity is None else values[opacity > 0]
    white = _white(visible)
    return Picture(_reined_in(values, visible, white), white, opacity)


def each_picture(images: Any, name: str) -> Iterable[ArrayLike]:
    """Refuse one picture, or a name, where several pictures belong."""
    shape: tuple[int, ...] = images.shape if isinstance(images, np.ndarray) else ()
    one = len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4)
    if one or isinstance(images, str) or not isinstance(images, Iterable):
        raise TypeError(f"{name} must be a list of pictures; put a single one in brackets")
    return images


def _most_strays(values: Array) -> int:
    """How many values may be hot pixels or fill values, rather than part of the picture.

    That is 1% of those that aren't black. A small picture may have 8 RGB pixels, up to a tenth.
    """
    lit = int(np.count_nonzero(values))
    return max(lit // 100, min(8 * 3, lit // 10))


def _white(values: Array) -> float:
    """1 or 255, if all but a few strays fit that scale. Otherwise the greatest that is no stray."""
    strays = _most_strays(values)
    if np.count_nonzero(values > (_OVERSHOOT if values.dtype.kind == "f" else 1)) <= strays:
        return 1.0
    if np.count_nonzero(values > _OVERSHOOT * 255) <= strays:
        return 255.0
    return _greatest(values)


def _greatest(values: Array) -> float:
    """The greatest value, leaving out a few that are over _GAP times all the rest."""
    first = values.size - 1 - _most_strays(values)
    top = np.sort(np.partition(values, first, axis=None)[first:]).astype(float)
    before_a_gap = top[:-1][top[1:] / _GAP > top[:-1]]
    return float(before_a_gap[0] if len(before_a_gap) else top[-1])


def _reined_in(values: Array, visible: Array, white: float) -> Array:
    """Limit strays to one whole range beyond black and white, so that none outweighs the rest."""
    if float(values.max()) > _OVERSHOOT * white:
        values = np.minimum(values, values.dtype.type(_OVERSHOOT * white))
    # Many values far below 0 are no strays: the picture is signed.
    if float(values.min()) < -white and np.count_nonzero(visible < -white) <= _most_strays(visible):
        values = np.maximum(values, values.dtype.type(-white))
    return values


def _opacity(alpha: Array) -> Array | None:
    """Alpha from 0 to 1, whatever its scale, or None if it is all opaque."""
    if alpha.max() <= 0:
        return np.zeros(alpha.shape, np.float32)
    if alpha.min() == alpha.max():
        return None
    opaque = _greatest(alpha[alpha > 0])
    if alpha.min() >= opaque:
        return None
    return np.divide(alpha.clip(0, alpha.dtype.type(opaque)), opaque, dtype=np.float32)
