"""The features of a scene's labelled regions.

A first pass counts the chunks that each label is in. In the second, a region that lies in one chunk
is described there. Any other hands on the non-zero cells of its matrices, which are added up as
neighbouring blocks of chunks are joined, and become features as soon as the block holds the whole
region. So only regions that cross a block's edge keep their cells, and no matrix is ever dense.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Alias, List, Task, TaskRef

from .. import _imkern_native as native
from .._core.arrays import Array, TooLargeError, split_whole
from ..texture._aggregation import Aggregation, as_sums, describe_regions
from ..texture._api import within_regions
from ..texture._args import Pixels
from ..texture._args_features import Wanted, check_ids
from ..texture._textures import Texture, read_texture
from ._chunks import Lazy
from ._range import read_after
from ._stacks import settings_of, signed_parts, with_pair_halos
from ._tallies import Tally, run_starts


class Job(NamedTuple):
    settings: Pixels
    wanted: Wanted
    aggregation: Aggregation
    ids: Array | None  # the labels to report, or None for all above 0
    slices: int  # how many have matrices of their own
    workers: int

    def cell_axes(self, census: Tally, channels: int) -> tuple[int, ...]:
        """A cell's key is its flat index in (regions, channels, groups, slices, levels²)."""
        groups = self.aggregation.groups(self.settings.offsets)
        shape = (len(census.keys), channels, groups, self.slices, self.settings.levels**2)
        if math.prod(shape) >= 2**63:
            raise TooLargeError("there are too many matrices; use fewer levels, or an index")
        return shape


class Progress(NamedTuple):
    """Of a block of chunks. A region is known by its place in the census."""

    done: list[tuple[Array, Array]]  # regions, and their (channels, features, regions, ...)
    seen: Tally  # the other regions that it has, and in how many of its chunks
    cells: Tally


class Layer:
    """Tasks that lead to one array."""

    def __init__(self, name: str, *inputs: Any) -> None:
        self.name = f"{name}-{tokenize(*inputs)}"
        self.tasks: dict[Any, Any] = {}

    def add(self, function: Callable[..., Any], *arguments: Any) -> TaskRef:
        key = (f"part-of-{self.name}", len(self.tasks))
        self.tasks[key] = Task(key, function, *arguments)
        return TaskRef(key)

    def join(self, parts: Array, function: Callable[..., Any], *shared: Any) -> Any:
        """Join a grid of parts by halves, so that neighbours meet soonest."""
        if parts.size == 1:
            return parts.item()
        halves = np.array_split(parts, 2, np.argmax(parts.shape))
        return self.add(function, *shared, List(*(self.join(h, function, *shared) for h in halves)))

    def array(self, blocks: list[TaskRef], chunks: Any, dtype: Any, inputs: Sequence[Lazy]) -> Lazy:
        """The blocks follow one another along the first axis."""
        for number, block in enumerate(blocks):
            key = (self.name, number, *[0] * (len(chunks) - 1))
            self.tasks[key] = Alias(key, block.key)
        given = [array for array in inputs if array is not None]
        graph = HighLevelGraph.from_collections(self.name, self.tasks, given)
        return da.Array(graph, self.name, chunks, meta=np.empty((0,) * len(chunks), dtype))


def _chunk(array: Lazy, number: int, *at: int) -> TaskRef | None:
    """An array that the channels share has one chunk along the first axis for them all."""
    return None if array is None else TaskRef((array.name, number % array.numblocks[0], *at))


def region_features(
    pixels: Pixels,
    labels: Lazy,
    ids: Array | None,
    count: float,
    wanted: Wanted,
    aggregation: Aggregation,
    workers: int,
) -> Lazy:
    """Return (channels, features, regions) and any axis of offsets.

    The arrays are (channels, planes, rows, columns). `count` is that of the regions, or NaN.
    """
    slices = max(1, pixels.sides[0]) if aggregation.by_slice else 1
    job = Job(settings_of(pixels), wanted, aggregation, ids, slices, workers)
    chunks, arrays = with_pair_halos(pixels, labels)
    censuses = _censuses(job, arrays[-1])
    arrays = read_after(censuses, *arrays)
    first_planes = np.cumsum([0, *chunks[1]]).tolist()

    layer = Layer("regions", job, chunks, *arrays)
    every_census = List(*(_chunk(censuses, number) for number in range(len(censuses))))
    reported = layer.add(partial(_reported, job), every_census)
    tables = []
    for number, channels in enumerate(chunks[0]):
        census = _chunk(censuses, number)
        parts = np.empty(arrays[0].numblocks[1:], object)
        for at in np.ndindex(parts.shape):
            own = [lengths[n] for lengths, n in zip(chunks[1:], at, strict=True)]
            measure = partial(_measure, job, own, first_planes[at[0]])
            parts[at] = layer.add(measure, census, *(_chunk(a, number, *at) for a in arrays))
        whole = layer.join(parts, partial(_join, job, channels), census)
        tables.append(layer.add(partial(_table, job, channels), census, whole, reported))

    columns = () if aggregation.average else (len(pixels.offsets),)
    shape = (len(wanted.names), count, *columns)
    table_chunks = (chunks[0], *((side,) for side in shape))
    return layer.array(tables, table_chunks, np.float64, [censuses, *arrays])


def _censuses(job: Job, labels: Lazy) -> Lazy:
    """For each chunk of channels, a tally of the labels, as int64, by the chunks that have them."""
    layer, totals = Layer("census", job.ids, labels), []
    for number in range(labels.numblocks[0]):
        parts = np.empty(labels.numblocks[1:], object)
        for at in np.ndindex(parts.shape):
            parts[at] = layer.add(partial(_labels_present, job.ids), _chunk(labels, number, *at))
        totals.append(layer.join(parts, Tally.total))
    return layer.array(totals, ((1,) * len(totals),), object, [labels])


def _labels_present(ids: Array | None, block: Array) -> Tally:
    labels, used = split_whole(block, "labels")
    values = labels.ravel() if used is None else labels[used]
    present = np.unique(values[run_starts(values)])
    present = present[present > 0 if ids is None else np.isin(present, ids)]
    return Tally(np.sort(present.astype(np.int64)), np.ones(len(present), np.int64))


def _measure(
    job: Job,
    own: list[int],
    first_plane: int,
    census: Tally,
    image: Array,
    mask: Array | None,
    block: Array,
) -> Progress:
    present = _labels_present(job.ids, block).keys
    labels, used = split_whole(block, "labels")
    pixels = within_regions(job.settings.holding(image, mask), labels, used, job.ids)
    texture = read_texture(pixels, job.workers, job.wanted.first_level)
    places = np.searchsorted(census.keys, present)
    inside, crossing = places[census.counts[places] == 1], places[census.counts[places] > 1]
    values = describe_regions(
        texture, labels, census.keys[inside], job.wanted, job.aggregation, job.workers
    )

    axes = job.cell_axes(census, len(image))
    cells = [(places[:0], places[:0])]
    for sign, box, part in signed_parts(texture, own) if len(crossing) else ():
        plane = first_plane + box[1].start if job.aggregation.by_slice else 0
        for channel in range(len(image)):
            owners = labels[box][channel % len(labels)]
            listed = _cells(job, part.channel(channel), owners, census.keys[crossing])
            region, group, z, place, count = listed.T
            keys = np.ravel_multi_index((crossing[region], channel, group, plane + z, place), axes)
            cells.append((keys, sign * count))
    seen = Tally(crossing, np.ones_like(crossing))
    return Progress([(inside, job.aggregation.finish(values))], seen, Tally.total(cells))


def _cells(job: Job, texture: Texture, labels: Array, ids: Array) -> Array:
    """Return a row for each cell: its region, group, slice, place in the matrix and count."""
    by_slice, merge = job.aggregation.by_slice, job.aggregation.merge
    matrices = len(ids) * job.aggregation.groups(texture.offsets)
    matrices *= len(texture.image) if by_slice else 1
    pairs = np.count_nonzero(np.isin(labels.astype(np.int64, copy=False), ids)) * len(
        texture.offsets
    )
    room = min(int(pairs), matrices * math.comb(texture.levels + 1, 2))
    listed = np.empty((room, 5), np.int64)
    return listed[: native.region_cells(texture, labels, ids, by_slice, merge, listed, job.workers)]


def _join(job: Job, channels: int, census: Tally, halves: list[Progress]) -> Progress:
    seen = Tally.total([half.seen for half in halves])
    cells = Tally.total([half.cells for half in halves])
    done = [item for half in halves for item in half.done]
    is_whole = seen.counts == census.counts[seen.keys]
    if not is_whole.any():
        return Progress(done, seen, cells)
    axes, whole = job.cell_axes(census, channels), seen.keys[is_whole]
    finished = np.isin(cells.keys // math.prod(axes[1:]), whole)
    done.append((whole, _describe_cells(job, axes, whole, cells.where(finished))))
    return Progress(done, seen.where(~is_whole), cells.where(~finished))


def _describe_cells(job: Job, axes: tuple[int, ...], regions: Array, cells: Tally) -> Array:
    """Return these regions' (channels, features, regions, ...), from all their cells."""
    matrices, places = np.divmod(cells.keys, axes[-1])
    starts = run_starts(matrices)
    found = np.empty((len(job.wanted.names), len(starts)))
    bounds = np.append(starts, len(places))
    native.cell_features(
        places, cells.counts, bounds, job.settings.levels, job.wanted, found, job.workers
    )

    region, channel, group, _ = np.unravel_index(matrices[starts], axes[:-1])
    where: Any = (channel, slice(None), np.searchsorted(regions, region), group)
    values = np.zeros((axes[1], job.aggregation.rows(job.wanted), len(regions), axes[2]))
    if job.aggregation.by_slice:
        np.add.at(values, where, as_sums(found, axis=0).T)  # in the slices' order
    else:
        values[...] = np.nan
        values[where] = found.T
    return job.aggregation.finish(values)


def _reported(job: Job, censuses: list[Tally]) -> Array:
    greatest = max(int(census.keys.view(np.uint64).max(initial=0)) for census in censuses)
    return check_ids(job.ids, greatest, job.settings, job.wanted).astype(np.int64)


def _table(job: Job, channels: int, census: Tally, whole: Progress, ids: Array) -> Array:
    """Put the regions in the order of the ids, with NaN for those that are absent."""
    columns = () if job.aggregation.average else (len(job.settings.offsets),)
    absent = len(census.keys)
    values = np.full((channels, len(job.wanted.names), absent + 1, *columns), np.nan)
    for regions, found in whole.done:
        values[:, :, regions] = found
    places = np.where(np.isin(ids, census.keys), np.searchsorted(census.keys, ids), absent)
    return values.take(places, axis=2)
