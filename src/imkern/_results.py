"""What the kernels and their references return, other than arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from numpy.typing import ArrayLike

from ._checks.arrays import Array


@dataclass(frozen=True, eq=False)
class KMeansResult:
    """A clustering.

    Attributes
    ----------
    centers : (k, d) float64 ndarray
    labels : (n,) int32 ndarray
        Each point's nearest centre.
    inertia : float
        The weighted sum of the squared distances from the points to their centres.
    n_iter : int
        How many times the centres were moved.
    """

    centers: Array
    labels: Array
    inertia: float
    n_iter: int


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


class Coefficients:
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

    def __len__(self) -> int:
        return len(self.wedges)

    def __getitem__(self, scale: int | slice) -> tuple[Array, ...]:
        if isinstance(scale, slice):
            return tuple(self)[scale]  # type: ignore[return-value]
        return tuple(self._data[w.start : w.stop].reshape(w.shape) for w in self.wedges[scale])

    def __iter__(self) -> Iterator[tuple[Array, ...]]:
        return (self[scale] for scale in range(len(self)))

    def __repr__(self) -> str:
        counts = [len(scale) for scale in self.wedges]
        return f"<Coefficients: {self._data.size} {self._data.dtype} in {counts} wedges>"
