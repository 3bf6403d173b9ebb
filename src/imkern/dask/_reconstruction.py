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

from .._core.arrays import Array, dtype_limits
from ..morphology import _api as kernels
from ..morphology._args import check_connectivity, check_reconstruct
from ._chunks import Lazy, at_least, map_halos, meta, specimen, threads
from ._morphology import lazy_image

Index = tuple[int, ...]
Borders = dict[Index, Array]  # by the side, -1, 0 or 1 along each axis, on which they lie
_STEPS_AT_ONCE = 64


def reconstruct(
    seed: ArrayLike,
    mask: ArrayLike,
    *,
    method: str = "dilation",
    footprint: ArrayLike | None = None,
    steps: int | None = None,
    workers: int | None = None,
) -> Lazy:
    """`imkern.reconstruct`. The call finds the values on the chunks' borders; the rest is lazy.

    With `steps` all of it is lazy.

    Examples
    --------
    >>> reconstruct(da.from_array(np.array([0, 4, 0, 0, 0]), 2), [3, 5, 5, 2, 7]).compute()
    array([3, 4, 4, 2, 2])
    """
    low, high = lazy_image(seed, "seed"), lazy_image(mask, "mask")
    if low.shape != high.shape:
        raise ValueError(f"seed and mask must have one shape, not {low.shape} and {high.shape}")
    common, _, _, steps = check_reconstruct(specimen(low), specimen(high), method, footprint, steps)
    neighbours = np.array(check_connectivity(footprint, low.shape))
    reach = [side // 2 for side in neighbours.shape]
    kernel = partial(
        kernels.reconstruct, method=method, footprint=neighbours, workers=threads(workers)
    )
    chunks = (low if hasattr(seed, "chunks") else high).chunks
    low = low.rechunk(chunks)

    if steps is not None and steps < low.size:
        for done in range(0, max(steps, 1), _STEPS_AT_ONCE):
            count = min(steps - done, _STEPS_AT_ONCE)
            low = map_halos(
                partial(kernel, steps=count), [low, high], [count * r for r in reach], common.dtype
            )
        return low

    low = at_least(low, reach)
    high, job = high.rechunk(low.chunks), _Job(kernel, method, reach, low.numblocks)
    halos = _settle(job, low, high)
    name = f"reconstruct-{uuid4().hex}"
    tasks = {(name, *i): _task(job.solve, i, halos, low, high) for i in np.ndindex(low.numblocks)}
    graph = HighLevelGraph.from_collections(name, tasks, [low, high])
    return da.Array(graph, name, low.chunks, meta=meta(low, common.dtype)).rechunk(chunks)


class _Job(NamedTuple):
    kernel: Callable[..., Array]
    method: str
    reach: list[int]
    blocks: Index

    def solve(self, index: Index, halo: Borders, seed: Array, mask: Array) -> Array:
        """Reconstruct one chunk within a frame of its neighbours' values, which can't change."""
        if not halo:
            return self.kernel(seed, mask)
        seed, mask, _, _ = check_reconstruct(seed, mask, self.method, None, None)
        nothing = np.array(dtype_limits(seed.dtype)[self.method == "erosion"], seed.dtype)
        framed = [
            np.pad(x, np.c_[self.reach, self.reach], constant_values=nothing) for x in (seed, mask)
        ]
        for side, values in halo.items():
            framed[0][self._frame(side)] = framed[1][self._frame(side)] = values
        return self.kernel(*framed)[self._frame((0,) * len(index))].copy()

    def borders(self, index: Index, halo: Borders, seed: Array, mask: Array) -> Borders:
        """Return the parts of the chunk's result that each neighbour can reach."""
        result, found = self.solve(index, halo, seed, mask), {}
        choices = (
            [step for step in (-1, 0, 1) if not step or (reach and 0 <= number + step < count)]
            for number, count, reach in zip(index, self.blocks, self.reach, strict=True)
        )
        for side in filter(any, itertools.product(*choices)):
            box = (
                [slice(r), slice(None), slice(-r, None)][s + 1]
                for s, r in zip(side, self.reach, strict=True)
            )
            found[side] = result[*box].copy()
        return found

    def _frame(self, side: Index) -> tuple[slice, ...]:
        pairs = zip(side, self.reach, strict=True)
        return tuple([slice(r), slice(r, -r or None), slice(-r, None)][s + 1] for s, r in pairs)


def _settle(job: _Job, seed: Lazy, mask: Lazy) -> dict[Index, Borders]:
    """Return each chunk's final halo. A round visits the chunks whose halos have changed."""
    halos: dict[Index, Borders] = defaultdict(dict)
    waiting = list(np.ndindex(seed.numblocks)) if seed.npartitions > 1 else []
    while waiting:
        changed = set()
        for index, borders in zip(waiting, _visit(job, waiting, halos, seed, mask), strict=True):
            for side, values in borders.items():
                neighbour = tuple(np.add(index, side).tolist())
                facing = tuple(-step for step in side)
                if not np.array_equal(halos[neighbour].get(facing, ()), values):
                    halos[neighbour][facing] = values
                    changed.add(neighbour)
        waiting = sorted(changed)
    return halos


def _visit(
    job: _Job, indices: Iterable[Index], halos: dict[Index, Borders], seed: Lazy, mask: Lazy
) -> list[Borders]:
    name = f"borders-{uuid4().hex}"
    tasks: dict[object, object] = {
        (name, *i): _task(job.borders, i, halos, seed, mask) for i in indices
    }
    tasks[f"all-{name}"] = (list, list(tasks))
    graph = HighLevelGraph.from_collections(name, tasks, [seed, mask])
    return Delayed(f"all-{name}", graph, layer=name).compute()


def _task(
    function: Callable[..., object], index: Index, halos: dict[Index, Borders], *arrays: Lazy
) -> tuple[object, ...]:
    return (
        partial(function, index, dict(halos[index])),
        *((array.name, *index) for array in arrays),
    )
