"""Texture maps from one TIFF to another, a chunk at a time, here or on a Dask cluster."""

import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import imkern as ik

from .._checks.arrays import Array
from .._checks.features import check_map_features
from .._checks.texture import DIRECTIONS, check_pixels
from .._runtime import worker_count
from .console import track
from .reading import Tiff, Window, integers_of
from .texture_settings import Settings, no_pixels
from .writing import TILE, streaming_maps

# Calls a function on each window, and yields (window, result) in any order.
Mapper = Callable[[Callable[[Window], Any], Sequence[Window]], Iterator[tuple[Window, Any]]]
_CHUNK_VALUES = 2**23  # of the result


class Scene(NamedTuple):
    """All that a worker needs to read a chunk for itself."""

    image: Tiff
    mask: Tiff | None
    settings: Settings

    def grey(self, window: Window) -> tuple[Array, Array | None]:
        values, valid = self.image.read(window).grey(self.settings.band)
        if self.mask is None:
            return values, valid
        wanted = integers_of(self.mask.read(window), 2) != 0
        return values, wanted if valid is None else valid & wanted

    def extrema(self, window: Window) -> list[float]:
        values, valid = self.grey(window)
        used = values if valid is None else values[valid]
        return [used.min().item(), used.max().item()] if used.size else []

    def maps(self, window: Window) -> Array:
        settings, reach = self.settings, self.settings.window // 2
        around = tuple(
            slice(max(0, part.start - reach), min(part.stop + reach, side))
            for part, side in zip(window, self.image.shape, strict=True)
        )
        values, valid = self.grey(around)
        assert settings.range is not None
        flat = settings.range[0] == settings.range[1]
        found = ik.texture_map(
            np.zeros(values.shape, np.uint8) if flat else values,
            settings.window,
            DIRECTIONS[2][:, 1:] * min(settings.distance, max(self.image.shape)),
            levels=settings.levels,
            range=None if flat else settings.range,
            mask=valid,
            features=settings.features,
            workers=settings.workers,
        )
        own = [
            slice(a.start - b.start, a.stop - b.start) for a, b in zip(window, around, strict=True)
        ]
        return np.stack([layer[*own] for layer in found.values()])


def stream(scene: Scene, output: Path, scheduler: str | None) -> tuple[int, tuple[float, float]]:
    """Write the maps. Return how many there are, and the range of the levels."""
    image, settings = scene.image, scene.settings
    corner = image.read((slice(0, 1), slice(0, 1)))
    corner.grey(settings.band)
    if scene.mask:
        corner.check_aligned(scene.mask.read((slice(0, 1), slice(0, 1))), image.shape)
        if scene.mask.shape != image.shape:
            shapes = f"has shape {scene.mask.shape}, but {image.path} has {image.shape}"
            raise ValueError(f"{scene.mask.path}: {shapes}")
    pixels = check_pixels([[0]], None, settings.levels, settings.range, None)
    names = list(check_map_features(settings.features, pixels))
    windows, threads = _windows(image, len(names), settings.window), worker_count(settings.workers)
    # There is a chunk on each core, so a chunk gets more threads only if there are few.
    each = (settings.workers or 1) if scheduler else max(1, threads // len(windows))
    settings = settings._replace(workers=each)

    with _on_cluster(scheduler) if scheduler else _here(threads) as mapper:
        found = track(mapper(scene.extrema, windows), len(windows), "Range")
        if not (ends := [value for _, pair in found for value in pair]):
            raise no_pixels(image.path)
        limits = settings.range or (min(ends), max(ends))
        scene = scene._replace(settings=settings._replace(range=limits))
        with streaming_maps(output, names, image.shape, corner.georeferencing) as write:
            for window, maps in track(mapper(scene.maps, windows), len(windows), "Texture"):
                write(window, maps)
    return len(names), limits


def _windows(image: Tiff, features: int, window: int) -> list[Window]:
    """Whole tiles of the output: squares, but wide for a file that is stored by rows."""
    tiles = _CHUNK_VALUES // max(features, 4) // TILE**2
    least = 4 * window // TILE + 1
    height = least if image.by_rows else max(least, math.isqrt(tiles))
    width = max(least, tiles // height * (2 if image.by_rows else 1))

    def cuts(side: int, step: int) -> list[slice]:
        # A last piece shorter than a window joins the one before, so each sees whole windows.
        edges = [*range(0, max(side - window, 1), step), side]
        return list(itertools.starmap(slice, itertools.pairwise(edges)))

    return list(itertools.product(*map(cuts, image.shape, (TILE * height, TILE * width))))


@contextmanager
def _here(threads: int) -> Iterator[Mapper]:
    def mapper(
        function: Callable[[Window], Any], windows: Sequence[Window]
    ) -> Iterator[tuple[Window, Any]]:
        running: deque[tuple[Window, Future[Any]]] = deque()
        waiting = iter(windows)
        while True:
            for window in itertools.islice(waiting, threads + 2 - len(running)):
                running.append((window, pool.submit(function, window)))
            if not running:
                return
            window, future = running.popleft()
            yield window, future.result()

    pool = ThreadPoolExecutor(threads)
    try:
        yield mapper
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _on_cluster(address: str) -> Iterator[Mapper]:
    if not find_spec("distributed"):
        raise ValueError('--scheduler needs the dask extra; run `pip install ".[dask]"` in a clone')
    from distributed import Client, KilledWorker, as_completed

    def mapper(
        function: Callable[[Window], Any], windows: Sequence[Window]
    ) -> Iterator[tuple[Window, Any]]:
        # Results wait on the workers until they are written, so only a few may be under way.
        waiting, running = iter(windows), as_completed(loop=client.loop)
        places: dict[str, Window] = {}
        while True:
            room = 2 * max(1, sum(client.nthreads().values())) - len(places)
            for window in itertools.islice(waiting, max(room, 0)):
                running.add(future := client.submit(_attempt, function, window, pure=False))
                places[future.key] = window
            if not places:
                return
            future = next(running)
            if isinstance(result := future.result(), ValueError):
                raise result
            yield places.pop(future.key), result
            future.release()

    try:
        client = Client(address, set_as_default=False, direct_to_workers=True)
    except (OSError, ValueError) as error:
        raise ValueError(f"no Dask scheduler answers at {address} ({error})") from None
    with client:
        try:
            yield mapper
        except (KilledWorker, CancelledError) as error:
            raise ValueError(f"the cluster could not finish a chunk: {error}") from None


def _attempt(function: Callable[[Window], Any], window: Window) -> Any:
    """Return a refusal, less the chain of GDAL's errors behind it, which can't be pickled."""
    try:
        return function(window)
    except (ValueError, TypeError) as error:
        return ValueError(str(error))
