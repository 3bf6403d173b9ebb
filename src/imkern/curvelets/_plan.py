"""What `Curvelet` and its reference share: a plan's manners, and none of the transform."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .._core.arrays import Array
from ._args import check_settings
from ._results import Coefficients, Wedge

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

_SETTINGS = ("shape", "scales", "angles", "finest", "dtype", "workers")


class Plan:
    shape: tuple[int, int]
    scales: int
    angles: int
    finest: str
    dtype: np.dtype[Any]
    workers: int | None
    wedges: tuple[tuple[Wedge, ...], ...]
    size: int

    def __init__(
        self,
        shape: tuple[int, int],
        *,
        scales: int | None = None,
        angles: int = 16,
        finest: str = "curvelets",
        dtype: DTypeLike = "float64",
        workers: int | None = None,
    ) -> None:
        vars(self).update(check_settings(shape, scales, angles, finest, dtype, workers))
        wedges = self._build()
        vars(self).update(wedges=wedges, size=wedges[-1][-1].stop)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a plan is immutable; make a new one")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the settings alone, so that it doesn't depend on how windows are kept."""
        return {name: vars(self)[name] for name in _SETTINGS}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Plan.__init__(self, **{name: state[name] for name in _SETTINGS})

    def __repr__(self) -> str:
        return (
            f"Curvelet({self.shape}, scales={self.scales}, angles={self.angles}, "
            f"finest={self.finest!r}, dtype={self.dtype.name!r})"
        )

    def forward(self, image: ArrayLike, *, workers: int | None = None) -> Coefficients:
        raise NotImplementedError

    def inverse(
        self, coefficients: Coefficients | ArrayLike, *, workers: int | None = None
    ) -> Array:
        raise NotImplementedError

    def as_operator(self) -> "LinearOperator":
        """Return `forward` as a SciPy LinearOperator on flat images; its adjoint is `inverse`.

        A real plan is linear over the reals alone, so its operator gives ``c.data.view(dtype)``.

        Examples
        --------
        >>> operator = ik.Curvelet((32, 40)).as_operator()
        >>> np.allclose(operator.H @ (operator @ np.arange(1280)), np.arange(1280))
        True
        """
        from scipy.sparse.linalg import LinearOperator

        def analyse(vector: Array) -> Array:
            if self._real and vector.dtype.kind == "c":
                return analyse(vector.real) + 1j * analyse(vector.imag)
            return self.forward(vector.reshape(self.shape)).data.view(self.dtype)

        def synthesise(vector: Array) -> Array:
            if self._real and vector.dtype.kind == "c":
                return synthesise(vector.real) + 1j * synthesise(vector.imag)
            return self.inverse(vector.ravel()).ravel()

        shape = (self.size * (2 if self._real else 1), math.prod(self.shape))
        return LinearOperator(shape, analyse, synthesise, dtype=self.dtype)

    def _build(self) -> tuple[tuple[Wedge, ...], ...]:
        """Make the windows, and return the wedges of each scale."""
        raise NotImplementedError

    @property
    def _real(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def _complex_dtype(self) -> np.dtype[Any]:
        return np.dtype(self.dtype.char.upper())
