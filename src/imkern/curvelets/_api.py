"""The fast discrete curvelet transform by wrapping.

US patent 7,840,625 covers this transform, and is reported to run until July 2029. No other kernel
depends on this module; denoising and the curvelet features of blur do.
"""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import groupby
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .. import _imkern_native as native
from .._core.arrays import Array
from .._core.runtime import worker_count
from .._core.threads import parallel_for
from ._args import NOT_FINITE, check_coefficients, check_image, check_result
from ._plan import Plan
from ._results import Coefficients, Wedge

_TASK_BYTES = 1 << 18  # a task is wrapped and transformed while it is in the cache
_PIXELS_PER_WORKER = 30_000


class _Task(NamedTuple):
    """Consecutive wedges."""

    start: int
    stop: int
    runs: Array
    stacks: tuple[tuple[int, int, int], ...]  # wedges of one shape take one call of the FFT

    def transform(self, fft2: Callable[..., Array], part: Array) -> None:
        """Apply a unitary 2-D FFT, in place, to each wedge in this task's part of a buffer."""
        for shape in self.stacks:
            size = math.prod(shape)
            block, part = part[:size].reshape(shape), part[size:]
            _store(fft2(block, norm="ortho", overwrite_x=True, workers=1), block)


class Curvelet(Plan):
    """A plan for the curvelet transform of images of one shape.

    The transform is a tight frame: the coefficients have the image's energy, and `inverse` is both
    the inverse and the adjoint of `forward`. A plan is immutable, and threads may share it.

    Parameters
    ----------
    shape : (int, int)
        Any sides of 32 or more.
    scales : int, optional
        From 2 to ``ceil(log2(min(shape)))``; by default 3 fewer than that.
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

    _window: Array
    _tasks: tuple[_Task, ...]

    def forward(self, image: ArrayLike, *, workers: int | None = None) -> Coefficients:
        """Return the coefficients: ``c[scale][wedge]`` are views into the buffer ``c.data``."""
        analyse = partial(self._analyse, threads=self._threads(workers))
        data = _without_overflow(analyse, check_image(image, self), "image")
        return Coefficients(data, self.wedges)

    def inverse(
        self, coefficients: Coefficients | ArrayLike, *, workers: int | None = None
    ) -> Array:
        """Return the image, from what `forward` returns or from a flat buffer like its `data`."""
        synthesise = partial(self._synthesise, threads=self._threads(workers))
        data = check_coefficients(coefficients, self)
        return _without_overflow(synthesise, data, "coefficients")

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

    def _analyse(self, pixels: Array, threads: int) -> Array | None:
        """Return the flat coefficients, or None if they might overflow."""
        from scipy import fft

        spectrum = np.empty(self._spectrum_shape, self._complex_dtype)
        _transform_lines(fft.rfft if self._real else fft.fft, pixels, 1, spectrum, threads)
        _transform_lines(fft.fft, spectrum, 0, spectrum, threads)
        if not _has_headroom(self._pairs(spectrum)):
            return None
        data = np.empty(self.size, self._complex_dtype)
        source = self._pairs(spectrum)

        def transform(task: _Task) -> None:
            part = data[task.start : task.stop]
            native.wrap(source, task.runs, self._window, task.start, self._pairs(part))
            task.transform(fft.ifft2, part)

        parallel_for(transform, self._tasks, threads)
        return data

    def _synthesise(self, data: Array, threads: int) -> Array | None:
        """Return the image, or None if it may have overflowed."""
        from scipy import fft

        spectrum = np.zeros(self._spectrum_shape, self._complex_dtype)
        target = self._pairs(spectrum)
        ready: dict[int, Array] = {}
        lock, added = Lock(), 0

        def transform(number: int) -> None:
            nonlocal added
            task = self._tasks[number]
            part = data[task.start : task.stop].copy()
            task.transform(fft.fft2, part)
            ready[number] = self._pairs(part)
            # Wedges overlap, so they are added in one order, whichever thread gets there.
            with lock:
                while added in ready:
                    task = self._tasks[added]
                    native.unwrap(target, task.runs, self._window, task.start, ready.pop(added))
                    added += 1

        parallel_for(transform, range(len(self._tasks)), threads)
        if self._real:
            # irfft counts every column twice but the first and the Nyquist one.
            spectrum[:, 1 : (self.shape[1] + 1) // 2].view(self.dtype)[...] *= 0.5
        image = np.empty(self.shape, self.dtype)
        _transform_lines(fft.ifft, spectrum, 0, spectrum, threads)
        _transform_lines(fft.irfft if self._real else fft.ifft, spectrum, 1, image, threads)
        return image if _has_headroom(self._pairs(image)) else None

    def _build(self) -> tuple[tuple[Wedge, ...], ...]:
        wedges, runs, window = native.tile_spectrum(*self.shape, self._directions, self._real)
        table = np.frombuffer(wedges, np.int64).reshape(-1, 3).tolist()
        remaining = np.frombuffer(runs, np.int64).reshape(-1, 4)
        tasks, shapes, start, stop, count = [], [], 0, 0, 0
        for number, (rows, columns, own_runs) in enumerate(table, 1):
            shapes.append((rows, columns))
            stop, count = stop + rows * columns, count + own_runs
            if (stop - start) * self._complex_dtype.itemsize >= _TASK_BYTES or number == len(table):
                stacks = tuple((len(list(same)), *shape) for shape, same in groupby(shapes))
                tasks.append(_Task(start, stop, remaining[:count], stacks))
                shapes, start, count, remaining = [], stop, 0, remaining[count:]
        vars(self).update(
            _window=np.frombuffer(window).astype(self.dtype.char.lower(), copy=False),
            _tasks=tuple(tasks),
        )
        return self._lay_out((rows, columns) for rows, columns, _ in table)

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

    @property
    def _spectrum_shape(self) -> tuple[int, int]:
        return (self.shape[0], self.shape[1] // 2 + 1) if self._real else self.shape

    def _pairs(self, array: Array) -> Array:
        return array.view(self._window.dtype)

    def _threads(self, workers: int | None) -> int:
        allowed = worker_count(self.workers if workers is None else workers)
        return max(1, min(allowed, self.shape[0] * self.shape[1] // _PIXELS_PER_WORKER))


def _has_headroom(values: Array) -> bool:
    """Whether real values are finite, and leave a quarter of the exponent's range for sums."""
    limit = 2.0 ** (np.finfo(values.dtype).maxexp * 3 // 4)
    return bool(-limit < values.min() and values.max() < limit)


def _without_overflow(
    transform: Callable[[Array], Array | None], values: Array, name: str
) -> Array:
    """Apply a linear transform, and if it runs out of range, apply it again in a larger unit.

    An FFT divides its sums only at the end, so they can overflow where its result would not.
    """
    if (result := transform(values)) is not None:
        return result
    unit = 2.0 ** (np.finfo(values.dtype).maxexp // 2)
    if not np.isfinite(values).all() or (result := transform(values / unit)) is None:
        raise ValueError(NOT_FINITE.format(name))
    with np.errstate(over="ignore"):
        return check_result(result * unit, name)


def _edge_angle(index: int, count: int) -> float:
    """The direction at right angles to the frequency in the middle of a wedge."""
    position = (index + 0.5) * 8 / count % 4
    down, right = (-1, position - 1) if position < 2 else (position - 3, 1)
    return math.atan2(right, -down) % math.pi


def _transform_lines(
    transform: Callable[..., Array], source: Array, axis: int, out: Array, workers: int
) -> None:
    """Apply a 1-D FFT along `axis`, in bands whose size depends on the arrays alone."""
    length, lines = max(source.shape[axis], out.shape[axis]), out.shape[1 - axis]
    step = max(16, _TASK_BYTES // (length * out.itemsize) // 16 * 16)

    def band(start: int) -> None:
        where = np.s_[start : start + step, :] if axis else np.s_[:, start : start + step]
        result = transform(source[where], length, axis, "ortho", source is out, workers=1)
        _store(result, out[where])

    parallel_for(band, range(0, lines, step), workers)


def _store(result: Array, out: Array) -> None:
    """SciPy may or may not have worked in place."""
    if not np.may_share_memory(result, out):
        out[...] = result
