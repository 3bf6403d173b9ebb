"""`imkern texture`."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from rich.console import Console
from rich.progress import track

import imkern as ik

from .._checks.arrays import Array, check_fits
from .._checks.features import check_wanted, mean_of_present
from .._checks.texture import DIRECTIONS
from .reading import read, read_integers
from .writing import check_output, write_maps, write_table

Step = TypeVar("Step")


class Settings(NamedTuple):
    features: list[str] | None
    window: int
    distance: int
    levels: int
    range: tuple[float, float] | None
    band: int | None
    volume: bool
    workers: int | None


def run(
    image: Path, labels: Path | None, mask: Path | None, output: Path | None, settings: Settings
) -> None:
    check_wanted(settings.features, 0, None)
    if not labels and (settings.window % 2 == 0 or settings.window <= settings.distance):
        raise ValueError(f"--window must be odd and more than --distance, not {settings.window}")
    raster = read(image)
    suffixes = [".csv"] if labels else [".npz"] if settings.volume else [".tif", ".tiff", ".npz"]
    output = output or Path(f"{raster.path.stem}_texture{suffixes[0]}")
    check_output(output, suffixes, [p for p in (raster.path, labels, mask) if p])

    values, valid = raster.grey(settings.band, settings.volume)
    if mask:
        wanted = read_integers(mask, raster, values.shape) != 0
        valid = wanted if valid is None else valid & wanted
    if valid is not None and not valid.any():
        raise ValueError(f"{image}: every pixel is masked, transparent or without data")
    used = values if valid is None else values[valid]
    low, high = settings.range or (used.min().item(), used.max().item())
    grey = ik.quantize(
        values, settings.levels, range=settings.range, mask=valid, workers=settings.workers
    )
    offsets = DIRECTIONS[grey.ndim][:, -grey.ndim :] * min(settings.distance, max(grey.shape))

    if labels:
        regions = read_integers(labels, raster, grey.shape)
        if regions.max() <= 0:
            raise ValueError(f"{labels}: has no label above 0")
        table = _measure(grey, valid, regions, offsets, settings)
        write_table(output, table)
        summary = f"{len(table) - 2} features of {len(table['label'])} labels"
    else:
        maps = _map(grey, valid, offsets, settings)
        write_maps(output, maps, raster.georeferencing)
        summary = f"{len(maps)} maps in a window of {settings.window}"
    print(f"{output}: {summary}, at {settings.levels} levels from {low:g} to {high:g}")


def _map(grey: Array, valid: Array | None, offsets: Array, settings: Settings) -> dict[str, Array]:
    """Work in strips, each with the margin that its windows reach."""
    reach, length = settings.window // 2, len(grey)
    step = max(8 * settings.window, length // 50, 2**19 // grey[0].size)
    maps: dict[str, Array] = {}
    for start in _progress(range(0, length, step)):
        around = slice(max(0, start - reach), start + step + reach)
        found = ik.texture_map(
            grey[around],
            settings.window,
            offsets,
            levels=settings.levels,
            mask=None if valid is None else valid[around],
            features=settings.features,
            workers=settings.workers,
        )
        if not maps:
            check_fits((2, len(found), *grey.shape), np.float32, "ask for fewer --features")
            maps = {name: np.empty(grey.shape, np.float32) for name in found}
        for name, strip in found.items():
            maps[name][start : start + step] = strip[start - around.start :][:step]
    return maps


def _measure(
    grey: Array, valid: Array | None, labels: Array, offsets: Array, settings: Settings
) -> dict[str, Array]:
    inside = labels > 0
    index = np.unique(labels[inside]).astype(np.uint64)
    counted = labels[inside if valid is None else inside & valid].astype(np.uint64)
    found = [
        ik.haralick(
            grey,
            offset,
            levels=settings.levels,
            mask=valid,
            labels=labels,
            index=index,
            features=settings.features,
            workers=settings.workers,
        )
        for offset in _progress(list(offsets))
    ]
    means = {name: mean_of_present(np.hstack([one[name] for one in found]), 1) for name in found[0]}
    pixels = np.bincount(np.searchsorted(index, counted), minlength=len(index))
    return {"label": index, "pixels": pixels, **means}


def _progress(steps: Sequence[Step]) -> Iterable[Step]:
    return track(steps, "Texture", console=Console(stderr=True))
