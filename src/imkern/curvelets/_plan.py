"""What a curvelet plan and its reference share: their settings, and the layout of the result."""

import math
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from .._core.arrays import Array, as_array, check_fits, choice, integer
from ._results import Coefficients, Wedge

if TYPE_CHECKING:
    from scipy.sparse.linalg import LinearOperator

NOT_FINITE = "{} holds NaN or infinity, or overflows the plan's dtype; replace those values"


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
        if np.shape(shape) != (2,):
            raise ValueError(f"shape must be (rows, columns), not {shape!r}")
        rows, columns = (integer(side, "each side of shape", least=32) for side in shape)
        octaves = (min(rows, columns) - 1).bit_length()
        angles = integer(angles, "angles", 4, 4 * min(rows, columns))
        if angles % 4:
            raise ValueError(f"angles must be a multiple of 4, not {angles}")
        try:
            kind = np.dtype(dtype)
        except TypeError:
            kind = np.dtype(object)
        if kind.char not in "fdFD":
            raise TypeError(f"dtype must be float32, float64, complex64 or complex128, not {dtype}")
        # The coefficients and the windows come to about this many samples a pixel.
        check_fits((16, rows, columns), kind, "use a smaller shape")
        vars(self).update(
            shape=(rows, columns),
            scales=octaves - 3 if scales is None else integer(scales, "scales", 2, octaves),
            angles=angles,
            finest=choice(finest, "finest", ("curvelets", "wavelets")),
            dtype=kind.newbyteorder("="),
            workers=None if workers is None else integer(workers, "workers", least=1),
        )
        wedges = self._lay_out(self._build())
        vars(self).update(wedges=wedges, size=wedges[-1][-1].stop)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a plan is immutable; make a new one")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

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
            return self.forward(np.asarray(vector).reshape(self.shape)).data.view(self.dtype)

        def synthesise(vector: Array) -> Array:
            if self._real and vector.dtype.kind == "c":
                return synthesise(vector.real) + 1j * synthesise(vector.imag)
            flat = np.ascontiguousarray(vector, self.dtype).ravel()
            return self.inverse(flat.view(self._complex_dtype)).ravel()

        shape = (self.size * (2 if self._real else 1), math.prod(self.shape))
        return LinearOperator(shape, analyse, synthesise, dtype=self.dtype)

    def noise_levels(self) -> list[Array]:
        """Return, by scale and wedge, the coefficients' root mean square under white noise of 1.

        Examples
        --------
        >>> [len(scale) for scale in ik.Curvelet((64, 64)).noise_levels()]
        [1, 8, 16]
        """
        # An impulse has the flat spectrum that white noise has on average.
        impulse = np.zeros(self.shape, self.dtype)
        impulse[0, 0] = math.sqrt(impulse.size)
        return [
            np.sqrt([np.mean(np.abs(wedge) ** 2, dtype=float) for wedge in scale])
            for scale in self.forward(impulse)
        ]

    def _build(self) -> Iterable[tuple[int, int]]:
        """Make the windows, and return the shape of each wedge."""
        raise NotImplementedError

    @property
    def _real(self) -> bool:
        return self.dtype.kind == "f"

    @property
    def _complex_dtype(self) -> np.dtype[Any]:
        return np.dtype(self.dtype.char.upper())

    @property
    def _directions(self) -> list[int]:
        """The number of wedges round the full circle at each scale: it doubles every second one."""
        counts = [1] + [self.angles << scale // 2 for scale in range(1, self.scales)]
        return [*counts[:-1], 1] if self.finest == "wavelets" else counts

    def _lay_out(self, shapes: Iterable[tuple[int, int]]) -> tuple[tuple[Wedge, ...], ...]:
        remaining, start, scales = iter(shapes), 0, []
        for count in self._directions:
            wedges = []
            for index in range(max(1, count // 2) if self._real else count):
                rows, columns = next(remaining)
                angle = math.nan if count == 1 else _edge_angle(index, count)
                wedges.append(Wedge((rows, columns), angle, start, start + rows * columns))
                start += rows * columns
            scales.append(tuple(wedges))
        return tuple(scales)

    def _check_image(self, image: ArrayLike) -> Array:
        array = as_array(image, "image", "biufc")
        if array.shape != self.shape:
            raise ValueError(f"image must have the plan's shape {self.shape}, not {array.shape}")
        if array.dtype.kind == "c" and self._real:
            raise TypeError("image is complex but the plan is real; make one with a complex dtype")
        with np.errstate(over="ignore"):
            return array.astype(self.dtype, copy=False)

    def _check_coefficients(self, coefficients: Coefficients | ArrayLike) -> Array:
        if isinstance(coefficients, Coefficients):
            if _shapes(coefficients.wedges) != _shapes(self.wedges):
                raise ValueError("coefficients come from a plan with other settings; use that one")
            coefficients = coefficients.data
        data = as_array(coefficients, "coefficients", "biufc")
        if data.shape != (self.size,):
            raise ValueError(
                f"coefficients must be what forward returns, or a flat buffer of {self.size} "
                f"complex numbers, not of shape {data.shape}"
            )
        with np.errstate(over="ignore"):
            return np.ascontiguousarray(data, self._complex_dtype)


def _shapes(wedges: tuple[tuple[Wedge, ...], ...]) -> list[tuple[int, int]]:
    return [wedge.shape for scale in wedges for wedge in scale]


def _edge_angle(index: int, count: int) -> float:
    """The direction at right angles to the frequency in the middle of a wedge."""
    position = (index + 0.5) * 8 / count % 4
    down, right = (-1, position - 1) if position < 2 else (position - 3, 1)
    return math.atan2(right, -down) % math.pi
