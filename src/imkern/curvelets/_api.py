"""The fast discrete curvelet transform by wrapping.

US patent 7,840,625 covers this transform, and is reported to run until July 2029. No other kernel
depends on this module; denoising and the curvelet features of blur do.
"""

import math
from collections.abc import Callable
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.runtime import worker_count
from ._args import check_coefficients, check_image
from ._plan import Plan
from ._results import Coefficients, Wedge

Item = TypeVar("Item")


class Curvelet(Plan):
    """A plan for the curvelet transform of images of one shape.

    The transform is a tight frame: the coefficients have the image's energy, and `inverse` is both
    the inverse and the adjoint of `forward`. A plan is immutable, and threads may share it.

    Parameters
    ----------
    shape : (int, int)
        Any sides of 8 or more.
    scales : int, optional
        From 2 to ``ceil(log2(min(shape)))``; by default 3 fewer than that, and at least 2.
    angles : int
        The wedges at the second coarsest scale, a multiple of 4. They double every second scale.
    finest : {"curvelets", "wavelets"}
        Wavelets make the finest scale one block of the image's shape, without direction.
    dtype : {"float64", "float32", "complex128", "complex64"}
        That of the images. A real plan keeps the first of each pair of opposite wedges, times √2.
    workers : int, optional
        The default for `forward` and `inverse`.

    Attributes
    ----------
    wedges : tuple of tuples of Wedge
        ``wedges[scale][wedge]`` gives a block's `shape` and `angle`. Scales run from the coarsest,
        and wedges clockwise from the top left of the centred spectrum.
    size : int
        The number of coefficients.

    References
    ----------
    E. Candès, L. Demanet, D. Donoho and L. Ying, "Fast discrete curvelet transforms", 2006.

    Examples
    --------
    >>> image = np.random.default_rng(0).random((100, 150))
    >>> plan = ik.Curvelet(image.shape)
    >>> c = plan.forward(image)
    >>> [len(scale) for scale in c]
    [1, 8, 16, 16]
    >>> np.allclose(plan.inverse(c), image)
    True
    """

    _native: native.CurveletPlan

    def forward(self, image: ArrayLike, *, workers: int | None = None) -> Coefficients:
        """Return the coefficients: ``c[scale][wedge]`` are views into the buffer ``c.data``."""
        threads, pixels = self._threads(workers), check_image(image, self)
        data = np.empty(self.size, self._complex_dtype)
        self._native.forward(_as_reals(pixels), _as_reals(data), threads)
        return Coefficients(data, self.wedges)

    def inverse(
        self, coefficients: Coefficients | ArrayLike, *, workers: int | None = None
    ) -> Array:
        """Return the image, from what `forward` or the operator returns, or from ``c.data``."""
        threads, data = self._threads(workers), check_coefficients(coefficients, self)
        image = np.empty(self.shape, self.dtype)
        self._native.inverse(_as_reals(data), _as_reals(image), threads)
        return image

    def noise_levels(self) -> list[Array]:
        """Return, by scale and wedge, the coefficients' root mean square under white noise of 1.

        Examples
        --------
        >>> [len(scale) for scale in ik.Curvelet((64, 64)).noise_levels()]
        [1, 8, 16]
        """
        return [np.array(scale) for scale in self._by_scale(itemgetter("noise_level"))]

    def _build(self) -> tuple[tuple[Wedge, ...], ...]:
        settings = (self.shape, self.scales, self.angles, self.finest, self.dtype.char)
        vars(self).update(_native=native.CurveletPlan(*settings))
        return self._by_scale(_wedge_of)

    def _by_scale(self, read: Callable[[dict[str, Any]], Item]) -> tuple[tuple[Item, ...], ...]:
        scales = groupby(self._native.blocks(), itemgetter("scale"))
        return tuple(tuple(map(read, blocks)) for _, blocks in scales)

    def _threads(self, workers: int | None) -> int:
        return worker_count(self.workers if workers is None else workers)


def _wedge_of(block: dict[str, Any]) -> Wedge:
    rows, columns, start = block["rows"], block["columns"], block["start"]
    # NaN equals only its own object, so sharing one lets equal layouts compare equal.
    angle = math.nan if math.isnan(block["angle"]) else block["angle"]
    return Wedge((rows, columns), angle, start, start + rows * columns)


def _as_reals(array: Array) -> Array:
    """The kernels see a complex number as a pair, on a last axis."""
    return array[..., None].view(array.real.dtype) if array.dtype.kind == "c" else array
