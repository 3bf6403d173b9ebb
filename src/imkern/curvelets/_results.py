"""Curvelet coefficients, and their layout."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array
from ._results_picture import lay_out


class Wedge(NamedTuple):
    """One block of curvelet coefficients.

    Attributes
    ----------
    shape : (int, int)
        Coefficient ``[i, j]`` lies at row ``i / shape[0]`` and column ``j / shape[1]``, as
        fractions of the image.
    angle : float
        The direction of the edges that it responds to: radians in [0, π) from the rows' direction,
        with rows growing downward. NaN for the coarsest scale and for wavelets.
    start, stop : int
        Where it lies in the flat buffer.
    """

    shape: tuple[int, int]
    angle: float
    start: int
    stop: int


class _Blocks(Sequence[Array]):
    """The wedges of one scale. Assigning to one writes into the flat buffer."""

    def __init__(self, data: Array, wedges: tuple[Wedge, ...]) -> None:
        self._data, self._wedges = data, wedges

    def __len__(self) -> int:
        return len(self._wedges)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(self)[index]
        wedge = self._wedges[index]
        return self._data[wedge.start : wedge.stop].reshape(wedge.shape)

    def __setitem__(self, index: int, values: ArrayLike) -> None:
        self[operator.index(index)][...] = values

    def __repr__(self) -> str:
        return repr(list(self))


class Coefficients(Sequence[_Blocks]):
    """Curvelet coefficients: ``c[scale][wedge]`` is a 2-D view into the flat buffer ``c.data``."""

    __slots__ = ("_data", "wedges")

    def __init__(self, data: Array, wedges: tuple[tuple[Wedge, ...], ...]) -> None:
        self._data = data
        self.wedges = wedges

    @property
    def data(self) -> Array:
        """All the coefficients, coarsest scale first. Assigning to it keeps the views valid."""
        return self._data

    @data.setter
    def data(self, values: ArrayLike) -> None:
        self._data[...] = values

    def picture(self) -> Array:
        """Draw the magnitudes in one image, with each block where its wedge lies in the spectrum.

        The coarsest scale is in the middle. Each scale is divided by its own largest magnitude, and
        the space between the blocks is NaN, which Matplotlib leaves blank.

        Examples
        --------
        >>> picture = ik.Curvelet((41, 41)).forward(ik.disk(20)).picture()
        >>> float(np.nanmax(picture))
        1.0
        """
        # A real plan has no opposite wedges, which would share an angle, so it fills two sides.
        angles = [wedge.angle for wedge in self.wedges[1]]
        return lay_out(self, sides=4 if any(np.diff(sorted(angles)) < 1e-9) else 2)

    def __len__(self) -> int:
        return len(self.wedges)

    def __getitem__(self, scale: Any) -> Any:
        if isinstance(scale, slice):
            return list(self)[scale]
        return _Blocks(self._data, self.wedges[scale])

    def __repr__(self) -> str:
        counts = [len(scale) for scale in self.wedges]
        return f"<Coefficients: {self._data.size} {self._data.dtype} in {counts} wedges>"
