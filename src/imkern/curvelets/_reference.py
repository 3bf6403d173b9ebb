"""The curvelet transform by wrapping, straight from its definition."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core._reference import check_workers
from .._core.arrays import Array
from ._args import check_coefficients, check_image, check_result
from ._plan import Plan
from ._results import Coefficients, Wedge

_NOT_FINITE = "{} holds NaN or infinity, or overflows the plan's dtype; replace those values"


class _Window(NamedTuple):
    """The signed frequencies at which a window is not zero, its values, and its wedge's shape."""

    y: Array
    x: Array
    values: Array
    shape: tuple[int, int]

    def wrapped_to(self, shape: tuple[int, int]) -> tuple[Array, Array]:
        return self.y % shape[0], self.x % shape[1]


class Curvelet(Plan):
    """The reference for `imkern.Curvelet`. It computes in double precision whatever its dtype."""

    _windows: list[_Window]

    def forward(self, image: ArrayLike, *, workers: int | None = None) -> Coefficients:
        check_workers(workers)
        pixels = check_image(image, self)
        if not np.isfinite(pixels).all():
            raise ValueError(_NOT_FINITE.format("image"))
        unit = _unit_for(pixels)
        spectrum = np.fft.fft2(pixels.astype(complex) / unit, norm="ortho")
        blocks = []
        for window in self._windows:
            wedge = np.zeros(window.shape, complex)
            wedge[window.wrapped_to(window.shape)] = (
                window.values * spectrum[window.wrapped_to(self.shape)]
            )
            blocks.append(np.fft.ifft2(wedge, norm="ortho").ravel())
        with np.errstate(over="ignore"):
            data = (np.concatenate(blocks) * unit).astype(self._complex_dtype)
        return Coefficients(check_result(data, "image"), self.wedges)

    def inverse(
        self, coefficients: Coefficients | ArrayLike, *, workers: int | None = None
    ) -> Array:
        check_workers(workers)
        data = check_coefficients(coefficients, self).astype(complex)
        if not np.isfinite(data).all():
            raise ValueError(_NOT_FINITE.format("coefficients"))
        spectrum, unit = np.zeros(self.shape, complex), _unit_for(data)
        blocks = itertools.chain(*Coefficients(data / unit, self.wedges))
        for window, block in zip(self._windows, blocks, strict=True):
            wedge = np.fft.fft2(block, norm="ortho")[window.wrapped_to(window.shape)]
            np.add.at(spectrum, window.wrapped_to(self.shape), window.values * wedge)
        image = np.fft.ifft2(spectrum, norm="ortho")
        with np.errstate(over="ignore"):
            image = ((image.real if self._real else image) * unit).astype(self.dtype)
        return check_result(image, "coefficients")

    def noise_levels(self) -> list[Array]:
        """White noise has a flat spectrum, so a wedge gets the energy of its window."""
        windows = iter(self._windows)
        return [
            np.sqrt([np.sum(next(windows).values ** 2) / math.prod(w.shape) for w in scale])
            for scale in self.wedges
        ]

    def _build(self) -> tuple[tuple[Wedge, ...], ...]:
        windows, wedges, start = [], [], 0
        for scale in range(self.scales):
            own = []
            for index, window in enumerate(self._windows_at(scale)):
                size, angle = math.prod(window.shape), _angle(index, self._count_at(scale))
                own.append(Wedge(window.shape, angle, start, start + size))
                windows.append(window)
                start += size
            wedges.append(tuple(own))
        vars(self).update(_windows=windows)
        return tuple(wedges)

    def _count_at(self, scale: int) -> int:
        """The number of wedges round the full circle."""
        if scale == 0 or (scale == self.scales - 1 and self.finest == "wavelets"):
            return 1
        return self.angles * 2 ** math.ceil((scale - 1) / 2)

    def _windows_at(self, scale: int) -> Iterator[_Window]:
        rows, columns = self.shape
        cutoff = 2.0 ** (scale + 1 - self.scales) / 3
        count = self._count_at(scale)

        def lowpass(y: Array, x: Array, cutoff: float) -> Array:
            return _rise(2 - abs(y) / (rows * cutoff)) * _rise(2 - abs(x) / (columns * cutoff))

        if scale > 0 and count == 1:
            y, x = np.mgrid[-(rows // 2) : (rows + 1) // 2, -(columns // 2) : (columns + 1) // 2]
            yield _Window(y, x, np.sqrt(1 - lowpass(y, x, cutoff / 2) ** 2), self.shape)
            return

        # The finest ring reaches past the Nyquist frequency, into the periodic spectrum.
        down, across = int(2 * cutoff * rows), int(2 * cutoff * columns)
        y, x = np.mgrid[-down : down + 1, -across : across + 1]
        ring = lowpass(y, x, cutoff)
        if scale == 0:
            yield _wrap(y, x, ring, upright=True)
            return
        ring *= np.sqrt(1 - lowpass(y, x, cutoff / 2) ** 2) * (np.sqrt(2) if self._real else 1)
        y, x, ring = y[ring > 0], x[ring > 0], ring[ring > 0]

        # The distance along the edge of a square, clockwise from its top left corner, 2 to a side,
        # then counted in wedges from the middle of the first.
        v, u = y * columns, x * rows
        upright = abs(v) >= abs(u)
        slope = np.where(upright, -u, v) / np.where(upright, v, u)
        position = (np.where(upright, 1, 3) + slope) * count / 8 - 0.5
        past = position % 1
        before = (position // 1 + np.where(upright, v > 0, u < 0) * (count // 2)) % count
        falling, rising = _rise(1 - past), _rise(past)
        for index in range(count // 2 if self._real else count):
            angular = falling * (before == index) + rising * (before == (index - 1) % count)
            yield _wrap(y, x, ring * angular, upright=index % (count // 2) < count // 4)


def _unit_for(values: Array) -> float:
    """A power of two, so that dividing by it is exact, in which no sum of the values overflows."""
    largest = float(max(np.abs(values.real).max(), np.abs(values.imag).max()))
    return 2.0 ** max(math.frexp(largest)[1] - 1, 0)


def _angle(index: int, count: int) -> float:
    """An edge runs at right angles to the frequency in the middle of its wedge."""
    if count == 1:
        return math.nan
    # The wedges divide the edge of a square evenly, clockwise from its top left corner.
    along = 4 * (index + 0.5) / count
    y = np.interp(along, range(5), [-1, -1, 1, 1, -1])
    x = np.interp(along, range(5), [-1, 1, 1, -1, -1])
    return (math.atan2(y, x) + math.pi / 2) % math.pi


def _rise(t: Array) -> Array:
    """Meyer's window: 0 up to t = 0 and 1 from t = 1, with rise(t)² + rise(1 - t)² = 1."""
    t = np.clip(t, 0, 1)
    return np.sin(np.pi / 2 * t**4 * (35 - 84 * t + 70 * t**2 - 20 * t**3))


def _wrap(y: Array, x: Array, values: Array, upright: bool) -> _Window:
    """Fit a rectangle as long as the window's support, and as wide as its widest cross-section."""
    y, x, values = y[values != 0], x[values != 0], values[values != 0]
    if not len(values):
        return _Window(y, x, values, (1, 1))
    along, across = (y - y.min(), x) if upright else (x - x.min(), y)
    first, last = np.full(along.max() + 1, across.max()), np.full(along.max() + 1, across.min())
    np.minimum.at(first, along, across)
    np.maximum.at(last, along, across)
    length, width = _next_5_smooth(len(first)), _next_5_smooth(int((last - first).max()) + 1)
    return _Window(y, x, values, (length, width) if upright else (width, length))


def _next_5_smooth(n: int) -> int:
    return next(size for size in itertools.count(n) if pow(30, 64, size) == 0)
