"""The range of a whole scene's values, found lazily, and reading the scene again afterwards."""

from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from dask._task_spec import convert_legacy_graph
from dask.base import tokenize
from dask.core import flatten
from dask.highlevelgraph import HighLevelGraph
from dask.task_spec import Alias, DataNode, Task, TaskRef

from .._core.arrays import Array, as_mask, split_masked, without_half
from .._core.extrema import extrema_on
from ._chunks import Lazy, meta


def data_range(array: Lazy, *masks: Lazy, workers: int) -> tuple[Lazy, list[Lazy]]:
    """Return the least and greatest value in use, and the arrays to read once those are known.

    The first has no axes, and its `item()` is an array of two values or of none. Were the same
    tasks to feed both passes, Dask would hold the whole scene in memory from one to the other.
    """
    parts = da.map_blocks(
        partial(_extrema, workers=workers),
        array,
        *masks,
        chunks=(1,) * array.ndim,
        meta=meta(array, object),
    )
    ends = da.reduction(parts, _identity, _join_extrema, dtype=object, meta=np.empty((), object))
    return ends, read_after(ends, array, *masks)


def read_after(earlier: Lazy, *arrays: Lazy) -> list[Lazy]:
    """Return arrays, or None, whose chunks are made afresh once `earlier` has been computed.

    Dask's own `bind` does this only for some layers: not for slices, nor for rechunking.
    """
    given = [array for array in arrays if array is not None]
    token = tokenize(earlier.name, [array.name for array in given])
    graph = dict(HighLevelGraph.merge(*(array.dask for array in given)))
    # Data and futures are in memory already, and serve both readings.
    tasks = {k: t for k, t in convert_legacy_graph(graph).items() if not isinstance(t, DataNode)}
    renamed = {key: _renamed(key, token) for key in tasks}

    gate = f"gate-{token}"
    layer = {key: value for key, value in graph.items() if key not in tasks}
    layer[gate] = Task(gate, _first, None, *map(TaskRef, flatten(earlier.__dask_keys__())))
    for key, task in tasks.items():
        copy = task.substitute(renamed, key=renamed[key])
        is_source = not any(needed in tasks for needed in task.dependencies)
        layer[renamed[key]] = Task(renamed[key], _first, copy, TaskRef(gate)) if is_source else copy
    again = HighLevelGraph.from_collections(gate, layer, [earlier])

    def reread(array: Lazy) -> Lazy:
        name = f"reread-{tokenize(array.name, token)}"
        keys = flatten(array.__dask_keys__())
        chunks = {(name, *key[1:]): Alias((name, *key[1:]), renamed.get(key, key)) for key in keys}
        layers = HighLevelGraph(
            {**again.layers, name: chunks}, {**again.dependencies, name: {gate}}
        )
        return da.Array(layers, name, array.chunks, meta=array._meta)

    return [None if array is None else reread(array) for array in arrays]


def _renamed(key: Any, token: str) -> Any:
    return (f"{key[0]}-{token}", *key[1:]) if isinstance(key, tuple) else f"{key}-{token}"


def _first(value: Any, *awaited: Any) -> Any:
    return value


def _extrema(
    block: Array, mask: Array | None = None, weights: Array | None = None, *, workers: int
) -> Array:
    values, used = split_masked(block, "a")
    weighted = None if weights is None else split_masked(weights, "weights", "biufc")[1]
    found = extrema_on(workers)(without_half(values), as_mask(mask, values.shape, used, weighted))
    return _boxed(found.astype(values.dtype), (1,) * values.ndim)


def _join_extrema(boxes: Array, axis: Any, keepdims: bool) -> Array:
    values = np.concatenate(list(boxes.flat))
    ends = np.array([values.min(), values.max()]) if len(values) else values
    return _boxed(ends, (1,) * boxes.ndim if keepdims else ())


def _identity(boxes: Array, axis: Any, keepdims: bool) -> Array:
    return boxes


def _boxed(value: Array, shape: tuple[int, ...]) -> Array:
    box = np.empty(1, object)
    box[0] = value
    return box.reshape(shape)
