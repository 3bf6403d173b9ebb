"""Accuracy of naming aircraft on real ground, beside edge correlation, and of "unknown"."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from benchmarks.accuracy import data_folder
from benchmarks.accuracy.aircraft_baseline import correlations
from benchmarks.accuracy.poses import apron, widened
from benchmarks.tables import table
from imkern._core.arrays import Array
from imkern.apps import aircraft
from imkern.apps._pictures import check_picture
from imkern.apps.aircraft._training import Lesson, Recipe

SETS = ["aircraft_on_ground", "aircraft/on-ground"]
LIMITS = [1.2, 1.6, 2.0]
DEFAULT = Recipe.checked("auto", None, None)
Answers = tuple[tuple[str, float], ...]  # for each picture, the nearest type and its mismatch


class Fleet:
    """Named pictures. Each is studied once, as `train` would, and then used in many models."""

    def __init__(self, pictures: list[Array], types: Array) -> None:
        self.pictures, self.types = pictures, types
        self.lessons = [study(picture) for picture in pictures]

    def model(self, used: Array) -> aircraft.Model:
        lessons = [self.lessons[number] for number in np.flatnonzero(used)]
        return DEFAULT.train(lessons, self.types[used], np.random.default_rng(0))

    def leaving_out(self, groups: Array, *versions: list[Array]) -> list[Answers]:
        """Ask about each picture, in each of its versions, with a model that lacks its group."""
        answers = {}
        for group in np.unique(groups):
            model = self.model(groups != group)
            for number in np.flatnonzero(groups == group):
                answers[number] = [nearest(model, pictures[number]) for pictures in versions]
        return list(zip(*(answers[number] for number in sorted(answers)), strict=True))

    def one_left_out(self, *versions: list[Array]) -> list[Answers]:
        return self.leaving_out(np.arange(len(self.types)), *versions)

    def right(self, answers: Answers, limit: float = 2) -> str:
        names, mismatches = map(np.array, zip(*answers, strict=True))
        return share((names == self.types) & (mismatches <= limit))

    def baseline(self) -> str:
        fits = correlations(self.pictures)
        np.fill_diagonal(fits, -np.inf)
        return share(self.types[fits.argmax(axis=1)] == self.types)


def study(picture: Array) -> Lesson:
    return DEFAULT.study(check_picture(picture, "picture"))


def nearest(model: aircraft.Model, picture: Array) -> tuple[str, float]:
    answer = model.identify(picture, limit=np.inf, workers=1)
    return answer.name, np.inf if answer.mismatch is None else answer.mismatch


def share(hits: Any) -> str:
    return f"{100 * np.mean(hits):.1f}"


def photographs(folder: Path) -> list[Path]:
    return sorted(folder.glob("*/*"))


def read(file: Path, mode: str = "RGB") -> Array:
    return np.asarray(Image.open(file).convert(mode))


def empty_grounds(data: Path, rng: np.random.Generator) -> list[Array]:
    """60 squares of real fields, craters and all, and 40 synthetic aprons."""
    files = [*(data / "shell_craters").glob("*.jpg"), *(data / "field_bales_tinted").glob("*.JPG")]
    squares = []
    for number in rng.integers(len(files), size=60):
        field = read(sorted(files)[number])
        side = int(min(field.shape[:2]) * rng.uniform(0.2, 0.6))
        top, left = rng.integers(np.array(field.shape[:2]) - side)
        squares.append(field[top : top + side, left : left + side].copy())
    return squares + [apron(rng) for _ in range(40)]


def on_ground(fleet: Fleet, empty: list[Array], rng: np.random.Generator) -> Iterator[str]:
    wide = Fleet([widened(x, empty[rng.integers(60)], rng) for x in fleet.pictures], fleet.types)
    answers, wide_answers = fleet.one_left_out(fleet.pictures, wide.pictures)
    rows = [
        ["As they are", fleet.right(answers), fleet.baseline()],
        ["All widened", wide.right(wide.one_left_out(wide.pictures)[0]), wide.baseline()],
        ["Only the tested one widened", fleet.right(wide_answers), "–"],
    ]
    yield table("Right, % | Default | Edge correlation", rows)

    whole, start = fleet.model(np.ones(len(fleet.types), bool)), time.process_time()
    grounds = tuple(nearest(whole, ground) for ground in empty)
    seconds = (time.process_time() - start) / len(empty)
    rows = [["Right", *(fleet.right(answers, limit) for limit in LIMITS)]]
    for title, found in {
        "Unknown: a trained type": answers,
        "Unknown: a type left out": fleet.leaving_out(fleet.types, fleet.pictures)[0],
        "Unknown: empty ground": grounds,
    }.items():
        rows.append([title, *(share([x > limit for _, x in found]) for limit in LIMITS)])
    yield table(" | ".join(["%, at a limit of", *map(str, LIMITS)]), rows)
    yield f"{seconds:.2f} s of CPU time a picture, against {len(fleet.types)} known ones"
    yield f"Training: {remarks(fleet.lessons)}"


def remarks(lessons: list[Lesson]) -> str:
    refused = sum(not lesson.usable for lesson in lessons)
    doubted = sum(bool(lesson.remark) for lesson in lessons) - refused
    return f"of {len(lessons)}, {refused} are refused and {doubted} get a warning"


def mixed(data: Path, fleet: Fleet) -> str:
    """Each photograph has a cut-out, and both are left out together."""
    folder = data / "aircraft/no-background"
    files = [folder / x.parent.name / f"{x.stem}.png" for x in photographs(data / SETS[1])]
    cutouts = Fleet([read(file, "RGBA") for file in files], fleet.types)
    pairs = zip(fleet.pictures, cutouts.pictures, strict=True)
    both = Fleet([pair[number % 2] for number, pair in enumerate(pairs)], fleet.types)
    rows = [
        [title, *map(known.right, known.one_left_out(fleet.pictures, cutouts.pictures))]
        for title, known in {"On the ground": fleet, "Cut-outs": cutouts, "Half each": both}.items()
    ]
    return table("Right, %, trained on | Asked on the ground | Asked cut out", rows)


def main() -> None:
    data, rng = data_folder(__doc__), np.random.default_rng(0)
    empty = empty_grounds(data, rng)
    print(f"Training on empty ground: {remarks([study(ground) for ground in empty])}", end="\n\n")
    for name in SETS:
        files = photographs(data / name)
        fleet = Fleet([read(file) for file in files], np.array([x.parent.name for x in files]))
        print(name, *on_ground(fleet, empty, rng), sep="\n\n", end="\n\n", flush=True)
    print(mixed(data, fleet))


if __name__ == "__main__":
    main()
