"""`imkern texture`."""

from pathlib import Path

import numpy as np

import imkern as ik

from .._checks.arrays import Array, check_fits
from .._checks.features import check_wanted, mean_of_present
from .._checks.texture import DIRECTIONS
from .console import track
from .reading import Tiff, read, read_integers, split_variable
from .texture_settings import Settings, no_pixels
from .texture_stream import Scene, stream
from .writing import check_output, write_maps, write_table


def run(
    image: Path,
    labels: Path | None,
    mask: Path | None,
    output: Path | None,
    settings: Settings,
    scheduler: str | None,
) -> None:
    check_wanted(settings.features, 0, None)
    if not labels and (settings.window % 2 == 0 or settings.window <= settings.distance):
        raise ValueError(f"--window must be odd and more than --distance, not {settings.window}")
    suffixes = [".csv"] if labels else [".npz"] if settings.volume else [".tif", ".tiff", ".npz"]
    output = output or Path(f"{split_variable(image)[0].stem}_texture{suffixes[0]}")
    check_output(output, suffixes, [path for path in (image, labels, mask) if path])

    source = Tiff.open(image) if output.suffix.lower() in (".tif", ".tiff") else None
    cover = Tiff.open(mask, indices=True) if source and mask else None
    if source and (cover or not mask):
        count, (low, high) = stream(Scene(source, cover, settings), output, scheduler)
        summary = f"{count} maps in a window of {settings.window}"
    elif scheduler:
        raise ValueError(
            "--scheduler is for maps from TIFF to TIFF: IMAGE, any mask and the output must each "
            "be one, of a single page"
        )
    else:
        summary, low, high = _in_memory(image, labels, mask, output, settings)
    print(f"{output}: {summary}, at {settings.levels} levels from {low:g} to {high:g}")


def _in_memory(
    image: Path, labels: Path | None, mask: Path | None, output: Path, settings: Settings
) -> tuple[str, float, float]:
    raster = read(image)
    values, valid = raster.grey(settings.band, settings.volume)
    if mask:
        wanted = read_integers(mask, raster, values.shape) != 0
        valid = wanted if valid is None else valid & wanted
    if valid is not None and not valid.any():
        raise no_pixels(image)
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
    return summary, low, high


def _map(grey: Array, valid: Array | None, offsets: Array, settings: Settings) -> dict[str, Array]:
    """Work in strips, each with the margin that its windows reach."""
    reach, length = settings.window // 2, len(grey)
    step = max(8 * settings.window, length // 50, 2**19 // grey[0].size)
    maps: dict[str, Array] = {}
    for start in track(starts := range(0, length, step), len(starts), "Texture"):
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
        for offset in track(offsets, len(offsets), "Texture")
    ]
    means = {name: mean_of_present(np.hstack([one[name] for one in found]), 1) for name in found[0]}
    pixels = np.bincount(np.searchsorted(index, counted), minlength=len(index))
    return {"label": index, "pixels": pixels, **means}
