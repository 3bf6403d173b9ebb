"""Finding real craters, beside a plain baseline, and how that depends on the constants."""

import csv
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial.distance import cdist

from benchmarks.accuracy import data_folder
from benchmarks.tables import table
from imkern._core.arrays import Array
from imkern.apps import obstacles

SIZE = 16
REACH = 0.6 * SIZE  # of a hit
CROWDED = 1.5 * SIZE  # to the nearest other crater
SETS = ("shell_craters", "mars_craters")
BASELINE_SETTINGS = list(product((0.25, 0.3, 0.35), (4, 4.5, 5, 5.5)))  # its width and its bar
CONSTANTS = {
    "Spots: the bar": ("_spots._BAR", 2.35, 2.85),
    "Spots: the power of roundness": ("_spots._ROUNDNESS_POWER", 1.25, 1.75),
    "Spots: the gain for looking alike": ("_spots._KIN_BONUS", 0.3, 0.7),
    "Spots: the local share of the level": ("_spots._LOCAL_SHARE", 0.5, 0.9),
    "Spots: the greatest contrast": ("_spots._GREATEST_CONTRAST", 9, 18),
    "Spots: the weight of texture": ("_spots._TEXTURE_WEIGHT", 0.1, 0.4),
    "Relief: the bar": ("_relief._BAR", 2.9, 3.5),
    "Relief: the weight of the rims": ("_relief._RIM_WEIGHT", 0.2, 0.6),
}
# From a picture and a size to centres, the surest first.
Finder = Callable[[Array, float], Array]


class Labelled(NamedTuple):
    picture: Array
    centers: Array
    diameters: Array
    is_ignored: Array


class Tally(NamedTuple):
    found: int
    false_alarms: int
    craters: int
    crowded_found: int
    crowded: int

    @property
    def precision(self) -> float:
        return self.found / max(self.found + self.false_alarms, 1)

    @property
    def recall(self) -> float:
        return self.found / self.craters

    @property
    def f1(self) -> float:
        return 2 * self.found / (self.found + self.false_alarms + self.craters)

    @property
    def crowded_recall(self) -> float:
        return self.crowded_found / max(self.crowded, 1)


def load(folder: Path) -> list[Labelled]:
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as stream:
        rows = list(csv.DictReader(stream))
    pictures = []
    for file in sorted({row["file"] for row in rows}):
        own = [row for row in rows if row["file"] == file]
        centers = np.array([[float(row["y"]), float(row["x"])] for row in own])
        diameters = np.array([float(row["diameter"] or SIZE) for row in own])
        is_ignored = np.array([row.get("ignore") == "1" for row in own])
        pictures.append(
            Labelled(np.asarray(Image.open(folder / file)), centers, diameters, is_ignored)
        )
    return pictures


def match(centers: Array, labels: Labelled) -> Tally:
    """Pair each centre in turn with the nearest free crater. An ignored one excuses any number."""
    is_free, false_alarms = ~labels.is_ignored, 0
    excused_within = np.where(labels.is_ignored, 0.6 * np.maximum(labels.diameters, SIZE), -1)
    for gaps in cdist(centers, labels.centers):
        free_gaps = np.where(is_free, gaps, np.inf)
        if free_gaps.min() <= REACH:
            is_free[free_gaps.argmin()] = False
        elif not (gaps <= excused_within).any():
            false_alarms += 1
    counted = ~labels.is_ignored
    found = counted & ~is_free
    crowded = counted & ((cdist(labels.centers, labels.centers) <= CROWDED).sum(axis=1) > 1)
    return Tally(found.sum(), false_alarms, counted.sum(), (found & crowded).sum(), crowded.sum())


def tally(find: Finder, pictures: list[Labelled], size: float = SIZE) -> Tally:
    tallies = [match(find(labels.picture, size), labels) for labels in pictures]
    return Tally(*np.sum(tallies, axis=0).tolist())


def default(picture: Array, size: float) -> Array:
    return obstacles.detect(picture, object_size=size).centers


def paper(picture: Array, size: float) -> Array:
    return obstacles.detect(picture, object_size=size, method="paper", rng=0).centers


def baseline(width: float, bar: float) -> Finder:
    """Dark spots: the peaks of a Laplacian of Gaussian, over its mean magnitude nearby."""

    def find(picture: Array, size: float) -> Array:
        grey = np.atleast_3d(picture).mean(axis=2, dtype=np.float32)
        laplacian = ndimage.gaussian_laplace(grey, width * size)
        scores = laplacian / ndimage.uniform_filter(np.abs(laplacian), round(8 * size))
        is_peak = (scores == ndimage.maximum_filter(scores, round(size))) & (scores > bar)
        return np.argwhere(is_peak)[np.argsort(-scores[is_peak])] + 0.5

    return find


def methods(sets: dict[str, list[Labelled]]) -> Iterator[list[str]]:
    """The baseline is given the settings that suit each set best."""
    for name, pictures in sets.items():
        f1 = {setting: tally(baseline(*setting), pictures).f1 for setting in BASELINE_SETTINGS}
        best = max(f1, key=f1.__getitem__)
        finders = {"**Default**": default, f"Baseline {best}": baseline(*best), "The paper": paper}
        for method, find in finders.items():
            got = tally(find, pictures)
            figures = got.precision, got.recall, got.f1, got.crowded_recall
            yield [name, method, *(f"{figure:.2f}" for figure in figures)]


def wrong_sizes(sets: dict[str, list[Labelled]]) -> Iterator[list[str]]:
    for name, pictures in sets.items():
        tallies = [tally(default, pictures, SIZE * factor) for factor in (0.7, 1, 1.4)]
        yield [name, *(f"{got.recall:.2f} ({got.f1:.2f})" for got in tallies)]


def other_constants(sets: dict[str, list[Labelled]]) -> Iterator[list[str]]:
    for title, (name, *values) in CONSTANTS.items():
        pictures, scores = sets[SETS[name.startswith("_relief")]], []
        for value in values:
            with patch(f"imkern.apps.obstacles.{name}", value):
                scores.append(f"{tally(default, pictures).f1:.2f}")
        yield [title, ", ".join(map(str, values)), ", ".join(scores)]


def main() -> None:
    folder = data_folder(__doc__)
    sets = {name: load(folder / name) for name in SETS}
    for header, rows in {
        "Data | Method | Precision | Recall | F1 | Recall if crowded": methods(sets),
        "Recall (F1) | 0.7 times | The true size | 1.4 times": wrong_sizes(sets),
        "Constant | Values | F1": other_constants(sets),
    }.items():
        print(table(header, rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
