"""Reconstruction across chunks, by exchanging their borders until none changes.

A chunk's result follows from its seed, its mask and the final values just outside it. So only those
borders are kept between rounds, and the scene is never in memory.
"""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple
from uuid import uuid4

import dask.array as da
import numpy as np
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph
from numpy.typing import ArrayLike

from .._core.arrays import Array, dtype_limits, masked_like
from ..morphology import _reconstruction as kernels
from ..morphology._args import Image, check_seed_and_mask, check_spreading
from ..morphology._args_footprints import Footprint, check_connectivity
from ._chunks import Lazy, at_least, is_masked, lazy_mask, map_halos, meta, specimen, threads
from ._scene import as_scene

Index = tuple[int, ...]
Borders = dict[Index, Array]  # by the side, -1, 0 or 1 along each axis, on which they lie
_STEPS_AT_ONCE = 64


def reconstruct(
    seed: ArrayLike,
    mask: ArrayLike,
    *,
    method: str = "dilation",
    footprint: Footprint | None = None,
    steps: int | None = None,
    valid: ArrayLike | None = None,
    channel_axis: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.reconstruct`. The call finds the values on the chunks' borders; the rest is lazy.

    With `steps` all of it is lazy.

    Examples
    --------
    >>> reconstruct(da.from_array(np.array([0, 4, 0, 0, 0]), 2), [3, 5, 5, 2, 7]).compute()
    array([3, 4, 4, 2, 2])
    """
    low, _, axis = scene = as_scene(seed, None, channel_axis, "seed")
    high = as_scene(mask, None, channel_axis, "mask").pixels
    if low.shape != high.shape:
        raise ValueError(f"seed and mask must have one shape, not {low.shape} and {high.shape}")
    dtype = check_seed_and_mask(specimen(low), specimen(high), None, axis)[0].pixels.dtype
    steps = check_spreading(method, steps)
    neighbours = np.array(check_connectivity(footprint, scene.outline))
    reach = [side // 2 for side in neighbours.shape]
    kernel = partial(_reconstruct_chunk, method, neighbours, threads(workers))
    chunks = (low if hasattr(seed, "chunks") else high).chunks
    low, masked = low.rechunk(chunks), is_masked(low, high)
    used = lazy_mask(valid, low, axis, "valid")

    if steps is not None and steps < low.size:
        for done in range(0, max(steps, 1), _STEPS_AT_ONCE):
            count = min(steps - done, _STEPS_AT_ONCE)
            depths = [count * r for r in reach]
            low = map_halos(
                partial(kernel, steps=count), [low, high, used], depths, dtype, masked=masked
            )
        return low

    low = at_least(low, reach)
    arrays = [array.rechunk(low.chunks) for array in (low, high, used) if array is not None]
    job = _Job(kernel, method, reach, low.numblocks)
    halos = _settle(job, arrays)
    name = f"reconstruct-{uuid4().hex}"
    tasks = {(name, *i): _task(job.solve, i, halos, *arrays) for i in np.ndindex(low.numblocks)}
    graph = HighLevelGraph.from_collections(name, tasks, arrays)
    return da.Array(graph, name, low.chunks, meta=meta(low, dtype, masked=masked)).rechunk(chunks)


def _reconstruct_chunk(
    method: str,
    footprint: Array,
    workers: int,
    seed: Array,
    mask: Array,
    valid: Array | None = None,
    steps: int | None = None,
) -> Array:
    return kernels.reconstruct(
        seed, mask, method=method, footprint=footprint, steps=steps, valid=valid, workers=workers
    )


class _Job(NamedTuple):
    kernel: Callable[..., Array]
    method: str
    reach: list[int]
    blocks: Index

    def solve(
        self, index: Index, halo: Borders, seed: Array, mask: Array, valid: Array | None = None
    ) -> Array:
        """Return one chunk of the result."""
        low, high = check_seed_and_mask(seed, mask, valid, None)
        return masked_like(self._within_frame(halo, low, high), seed, mask)

    def _within_frame(self, halo: Borders, seed: Image, mask: Image) -> Array:
        """Reconstruct one chunk within a frame of its neighbours' values, which can't change."""
        if not halo:
            return self.kernel(seed.pixels, mask.pixels, seed.valid)
        widths, nothing = np.c_[self.reach, self.reach], self._nothing(seed)
        low, high = (np.pad(x.pixels, widths, constant_values=nothing) for x in (seed, mask))
        valid = None if seed.valid is None else np.pad(seed.valid, widths, constant_values=True)
        for side, values in halo.items():
            low[self._frame(side)] = high[self._frame(side)] = values
        return self.kernel(low, high, valid)[self._frame((0,) * len(self.reach))].copy()

    def _nothing(self, image: Image) -> Array:
        """The value that changes no other."""
        dtype = image.pixels.dtype
        return np.array(dtype_limits(dtype)[self.method == "erosion"], dtype)

    def borders(
        self, index: Index, halo: Borders, seed: Array, mask: Array, valid: Array | None = None
    ) -> Borders:
        """Return the parts of the chunk's result that each neighbour can reach."""
        low, high = check_seed_and_mask(seed, mask, valid, None)
        result, found = self._within_frame(halo, low, high), {}
        choices = (
            [step for step in (-1, 0, 1) if not step or (reach and 0 <= number + step < count)]
            for number, count, reach in zip(index, self.blocks, self.reach, strict=True)
        )
        for side in filter(any, itertools.product(*choices)):
            box = tuple(
                [slice(r), slice(None), slice(-r, None)][s + 1]
                for s, r in zip(side, self.reach, strict=True)
            )
            present = True if low.valid is None else low.valid[box]
            found[side] = np.where(present, result[box], self._nothing(low))
        return found

    def _frame(self, side: Index) -> tuple[slice, ...]:
        pairs = zip(side, self.reach, strict=True)
        return tuple([slice(r), slice(r, -r or None), slice(-r, None)][s + 1] for s, r in pairs)


def _settle(job: _Job, arrays: list[Lazy]) -> dict[Index, Borders]:
    """Return each chunk's final halo. A round visits the chunks whose halos have changed."""
    halos: dict[Index, Borders] = defaultdict(dict)
    waiting = list(np.ndindex(job.blocks)) if max(job.blocks) > 1 else []
    while waiting:
        changed = set()
        for index, borders in zip(waiting, _visit(job, waiting, halos, arrays), strict=True):
            for side, values in borders.items():
                neighbour = tuple(np.add(index, side).tolist())
                facing = tuple(-step for step in side)
                if not np.array_equal(halos[neighbour].get(facing, ()), values):
                    halos[neighbour][facing] = values
                    changed.add(neighbour)
        waiting = sorted(changed)
    return halos


def _visit(
    job: _Job, indices: Iterable[Index], halos: dict[Index, Borders], arrays: list[Lazy]
) -> list[Borders]:
    name = f"borders-{uuid4().hex}"
    tasks: dict[object, object] = {
        (name, *i): _task(job.borders, i, halos, *arrays) for i in indices
    }
    tasks[f"all-{name}"] = (list, list(tasks))
    graph = HighLevelGraph.from_collections(name, tasks, arrays)
    return Delayed(f"all-{name}", graph, layer=name).compute()


def _task(
    function: Callable[..., object], index: Index, halos: dict[Index, Borders], *arrays: Lazy
) -> tuple[object, ...]:
    return (
        partial(function, index, dict(halos[index])),
        *((array.name, *index) for array in arrays),
    )
