"""Cutting a layer into chunks, and running them on this machine's threads."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

from ..._core.halos import joined, spans
from ..._io.geotiffs import TILE
from ..._io.layers import Layer
from ..._io.raster import Window

# Calls a function on each window, and yields (window, result) in any order.
Mapper = Callable[[Callable[[Window], Any], Sequence[Window]], Iterator[tuple[Window, Any]]]
_CHUNK_VALUES = 2**23  # of the result


def windows_of(layer: Layer, features: int, window: int) -> list[Window]:
    """Whole tiles of the output: squares, but wide for a file that is stored by rows.

    A volume is cut into slabs.
    """
    pixels = _CHUNK_VALUES // max(features, 4)
    if len(layer.shape) == 3:
        steps: tuple[int, ...] = (
            max(4 * window, pixels // math.prod(layer.shape[1:])),
            *layer.shape[1:],
        )
    else:
        by_rows = getattr(layer.raster.pixels, "by_rows", False)
        tiles, least = pixels // TILE**2, 4 * window // TILE + 1
        height = least if by_rows else max(least, math.isqrt(tiles))
        width = max(least, tiles // height)
        steps = (TILE * height, TILE * width)

    def cuts(side: int, step: int) -> list[slice]:
        # A last piece no longer than a window joins the one before, so each sees whole windows.
        return spans(joined([step] * (side // step) + [side % step], window + 1))

    return list(itertools.product(*map(cuts, layer.shape, steps)))


@contextmanager
def on_threads(threads: int) -> Iterator[Mapper]:
    def mapper(
        function: Callable[[Window], Any], windows: Sequence[Window]
    ) -> Iterator[tuple[Window, Any]]:
        running: deque[tuple[Window, Future[Any]]] = deque()
        waiting = iter(windows)
        while True:
            for window in itertools.islice(waiting, threads + 1 - len(running)):
                running.append((window, pool.submit(function, window)))
            if not running:
                return
            window, future = running.popleft()
            # A signal may reach another thread, and its handler runs only when this one wakes.
            while not wait([future], timeout=0.1).done:
                pass
            yield window, future.result()

    pool = ThreadPoolExecutor(threads)
    try:
        yield mapper
    finally:
        pool.shutdown(cancel_futures=True)
