"""Precision and recall on composed scenes and on the tinted bales, and the time for a photo."""

import csv
import timeit
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks import toys
from benchmarks.accuracy import data_folder
from benchmarks.accuracy.fields import compose, hits
from benchmarks.tables import table
from imkern._core.arrays import Array
from imkern.apps import obstacles

# Parts of the photographs with no obstacle but bales and one shrub, as model-labelled. The
# second has a rough headland.
GROUNDS = {"000024": np.s_[1000:, 800:3300], "000232": np.s_[:2150, 1100:3500]}
SHRUBS = {"000024": [(2570, 1180, 70)], "000232": [(1865, 1510, 70)]}
SIZES = (30, 50, 70, 100)
ALL_SIZES = (16, *SIZES)
SIZE_NAMES = " | ".join(f"{size} px" for size in ALL_SIZES)
METHODS: dict[str, dict[str, Any]] = {"**Default**": {}, "The paper": {"method": "paper", "rng": 0}}
Scene = tuple[Array, float, Array]


def photographs(folder: Path) -> dict[str, tuple[Array, Array]]:
    """Return each photograph, and its bales' rows, columns and diameters."""
    with (folder / "boxes.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    found = {}
    for file in sorted({row["file"] for row in rows}):
        sides = ("ymin", "xmin", "ymax", "xmax")
        boxes = np.array(
            [[int(row[side]) for side in sides] for row in rows if row["file"] == file]
        )
        bales = np.c_[(boxes[:, :2] + boxes[:, 2:]) / 2, (boxes[:, 2:] - boxes[:, :2]).max(axis=1)]
        found[file.split("_")[-2]] = np.asarray(Image.open(folder / file)), bales
    return found


def without_bales(photo: Array, bales: Array) -> Array:
    """Cover each bale and its shadow, to its left, with ground from along the same crop rows."""
    ground, (rows, columns) = photo.copy(), photo.shape[:2]
    for row, column, _ in bales.astype(int):
        y = np.arange(max(0, row - 110), min(rows, row + 110))
        x = np.arange(max(0, column - 240), min(columns, column + 110))
        near = bales[np.abs(bales[:, 1] - column) < 350, 0]
        shifts = (s for n in range(220, 2000, 20) for s in (n, -n) if 110 <= row + s < rows - 110)
        shift = next(s for s in shifts if np.abs(near - row - s).min() > 190)
        fade = np.outer(*(np.minimum(np.minimum(t - t[0], t[-1] - t) / 40, 1) for t in (y, x)))
        old, new = ground[np.ix_(y, x)], photo[np.ix_(y + shift, x)].astype(float)
        ground[np.ix_(y, x)] = old + (new - old) * fade[..., None]
    return ground


def scenes(ground: Array, count: int, repeats: int) -> Iterator[Scene]:
    """Squares of 20 diameters, cut at random and turned by right angles."""
    rng = np.random.default_rng(count)
    for size in SIZES:
        for _ in range(repeats):
            top, left = rng.integers(np.subtract(ground.shape[:2], 20 * size))
            square = np.rot90(ground[top:, left:][: 20 * size, : 20 * size], rng.integers(4))
            scene, objects = compose(square, count, size, rng)
            yield scene, size, objects


def tally(some: Iterator[Scene], **options: Any) -> Array:
    """Return, for each scene, its size, hits, detections and objects."""
    counts = []
    for scene, size, objects in some:
        centers = obstacles.detect(scene, object_size=size, **options).centers
        counts.append([size, hits(centers, objects), len(centers), len(objects)])
    return np.array(counts)


def figures(counts: Array) -> list[str]:
    _, found, called, there = counts.sum(axis=0)
    return [
        f"{x:.2f}" for x in (found / max(called, 1), found / there, 2 * found / (called + there))
    ]


def composed(ground: Array, title: str, methods: list[str]) -> None:
    rows, everything = [], []
    for name in methods:
        for count in (1, 5, 20, 0):
            repeats = 1 if METHODS[name] else 6 if count > 1 else 20
            counts = tally(scenes(ground, count, repeats), **METHODS[name])
            alarms, cells = counts[:, 2] - counts[:, 1], figures(counts) if count else ["–"] * 3
            sums = f"{alarms.mean():.2f}", str(alarms.max())
            rows.append([name, str(count), str(len(counts)), *cells, *sums])
            everything += [] if METHODS[name] else [counts]
    print(
        table(
            f"{title} | Objects | Scenes | Precision | Recall | F1 | False alarms | At most", rows
        )
    )
    counts = np.concatenate(everything)
    recalls = (f"{size} px {figures(counts[counts[:, 0] == size])[1]}" for size in SIZES)
    print("Recall by diameter:", ", ".join(recalls), end="\n\n", flush=True)


def tinted(photos: dict[str, tuple[Array, Array]]) -> Iterator[list[str]]:
    for name, options in METHODS.items():
        some = [(photo, float(np.median(bales[:, 2])), bales) for photo, bales in photos.values()]
        yield [name, *figures(tally(iter(some), **options))]


def seconds(photo: Array, size: float, workers: int) -> float:
    """The least of three runs."""
    call = partial(obstacles.detect, photo, object_size=size, workers=workers)
    return min(timeit.repeat(call, repeat=3, number=1))


def main() -> None:
    photos = photographs(data_folder(__doc__) / "field_bales_tinted")
    photo = photos["000024"][0]
    times = [
        [name, *(f"{seconds(photo, size, workers):.2f} s" for size in ALL_SIZES)]
        for name, workers in [("One worker", 1), ("Two workers", 2)]
    ]
    print(table(f"Size | {SIZE_NAMES}", times), end="\n\n")
    smooth, rough = (
        without_bales(photos[name][0], np.vstack([photos[name][1], SHRUBS[name]]))[part]
        for name, part in GROUNDS.items()
    )
    composed(smooth, "Smoother ground", list(METHODS))
    composed(rough, "Rough ground", list(METHODS)[:1])
    alarms = (
        [name, *(str(len(obstacles.detect(ground, object_size=size).boxes)) for size in ALL_SIZES)]
        for name, ground in (("Smoother", smooth), ("Rough", rough))
    )
    print(table(f"The whole empty ground | {SIZE_NAMES}", alarms), end="\n\n")
    print(table("Tinted bales | Precision | Recall | F1", tinted(photos)), end="\n\n")
    rng = np.random.default_rng(0)
    scene, _ = compose(toys.field(rng, (600, 800), roughness=2), 6, 50, rng)
    steps = (
        found.steps for found in obstacles.trace_paper(scene, object_size=50, threshold=20, rng=0)
    )
    print(table("Window | Points | Clusters | Merged | Kept", ([*map(str, row)] for row in steps)))


if __name__ == "__main__":
    main()
