"""The granular spectrum: how an image's brightness is shared among grains of each size."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .._core.arrays import Array
from .._core.channels import by_channel
from .._core.runtime import worker_count
from ._api import flat_filter
from ._args import Image, refuse_nan
from ._args_granularity import check_granularity
from ._footprints import clipped_ball
from ._reconstruction import spread


def granularity(
    image: ArrayLike,
    steps: int,
    *,
    labels: ArrayLike | None = None,
    index: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Array:
    """Find the share of the signal that each of a series of openings by reconstruction removes.

    Step n erodes the image n times by a pixel's face neighbours, and reconstructs that under the
    image through the same neighbours. It removes the bright grains about ``2n - 1`` pixels wide.

    Parameters
    ----------
    image : array_like
        Its zero should mean no signal, so remove any background first, as by `white_tophat`.
    steps : int
    labels : array_like of int, optional
        The regions to sum the signal over. The openings are those of the whole image.
    index : array_like of int, optional
        The labels to report; by default 1 to ``labels.max()``.
    mask, channel_axis, workers
        As for `erode`.

    Returns
    -------
    float64 ndarray
        ``(steps,)``, or with `labels` ``(regions, steps)``, after any axis of channels. The shares
        are fractions of the sum of the values, and NaN unless that is above 0.

    References
    ----------
    L. Vincent, "Granulometries and opening trees", 2000.

    Examples
    --------
    >>> ik.granularity([0, 4, 0, 2, 2, 2, 0], 3)
    array([0.4, 0.6, 0. ])
    """
    threads = worker_count(workers)
    source, steps, regions, ids = check_granularity(image, steps, labels, index, mask, channel_axis)
    if source.channel_axis is not None:
        regions = None if regions is None else by_channel(regions, source.channel_axis)
        source = _in_planes(source)
    signal = Signal(refuse_nan(source), regions, ids)
    sums = [signal.sums(opened) for opened in _openings(source, steps, threads)]
    sums += sums[-1:] * (steps + 1 - len(sums))
    shares = shares_removed(np.stack(sums, axis=-1))
    shares = shares[:, 0] if labels is None else shares
    return shares[0] if source.channel_axis is None else shares


def _in_planes(image: Image) -> Image:
    """Put the channels first in memory, once, as every step's sums want them."""
    pixels, valid, axis = image
    if valid is not None:
        valid = by_channel(valid, axis)
        valid = valid if valid.strides[0] == 0 else np.ascontiguousarray(valid)
    return Image(np.ascontiguousarray(by_channel(pixels, axis)), valid, 0)


def _openings(image: Image, steps: int, threads: int) -> Iterator[Array]:
    """Yield the image and then its openings, until they stop changing."""
    faces = image.within_channels(clipped_ball(1, image.sides))
    eroded = opened = image.pixels
    yield opened
    # Gaps can make a path wind through the whole image.
    longest_path = sum(image.sides) if image.valid is None else image.pixels.size
    for _ in range(min(steps, longest_path)):
        eroded = flat_filter(image.holding(eroded), faces, ("erosion",), threads)
        # Each opening lies under the last, which is the closer limit.
        opened = spread(eroded, image.holding(opened), faces, "dilation", threads)
        yield opened


class Signal:
    """Sums the pixels that aren't missing, by channel and by region."""

    def __init__(self, image: Image, labels: Array | None, ids: Array | None) -> None:
        self._axis = image.channel_axis
        channels = len(by_channel(image.pixels, self._axis))
        distinct, self._order = np.unique([1] if ids is None else ids, return_inverse=True)
        self._shape = (channels, len(distinct))
        self._used = None if image.valid is None else by_channel(image.valid, self._axis)
        self._runs = None
        if labels is not None:
            self._runs = _Runs.of(by_channel(labels, self._axis), distinct, self._used)

    def sums(self, pixels: Array) -> Array:
        """Return (channels, regions). With no labels the image is one region."""
        values = by_channel(pixels, self._axis)
        if self._runs is not None:
            sums = self._runs.sums(values, math.prod(self._shape))
            return sums.reshape(self._shape)[:, self._order]
        # In one layout, since the order of a sum changes its rounding.
        values = np.ascontiguousarray(values if self._used is None else _zeroed(values, self._used))
        with np.errstate(over="ignore", invalid="ignore"):
            return np.array([channel.sum(dtype=float) for channel in values]).reshape(self._shape)


class _Runs(NamedTuple):
    """The regions' pixels, in runs that share a bin. A run is summed faster than it is binned."""

    places: Array  # of the pixels, in the flattened image
    starts: Array  # of the runs, among the places
    bins: Array  # of each run: its channel times the number of regions, plus its region

    @classmethod
    def of(cls, labels: Array, ids: Array, valid: Array | None) -> "_Runs":
        """The channels are on the first axis, and `ids` is sorted."""
        reported = np.isin(labels, ids)
        places = np.flatnonzero(reported if valid is None else reported & valid)
        owners, channel_size = labels.take(places), math.prod(labels.shape[1:])
        # The spare last entry is marked for channels that begin after the last place.
        begins = np.zeros(len(places) + 1, bool)
        begins[1:-1] = owners[1:] != owners[:-1]
        begins[np.searchsorted(places, np.arange(len(labels)) * channel_size)] = True
        starts = np.flatnonzero(begins[:-1])
        channels = places[starts] // channel_size
        return cls(places, starts, channels * len(ids) + np.searchsorted(ids, owners[starts]))

    def sums(self, values: Array, bins: int) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            of_runs = np.add.reduceat(values.take(self.places), self.starts, dtype=float)
        return np.bincount(self.bins, of_runs, bins).astype(float)


def _zeroed(values: Array, used: Array) -> Array:
    """Multiplying the bits clears a NaN too, and is faster than choosing."""
    return (values.view(f"u{values.itemsize}") * used).view(values.dtype)


def shares_removed(sums: Array) -> Array:
    """From the sums before the first step and after each, along the last axis."""
    whole = sums[..., :1]
    with np.errstate(invalid="ignore"):
        return (sums[..., :-1] - sums[..., 1:]) / np.where(whole > 0, whole, np.nan)
