"""Accuracy on blurred photographs of codes, with no scene on both sides of a split."""

import csv
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

import imkern as ik
from benchmarks.accuracy import data_folder
from benchmarks.tables import table
from imkern._core.arrays import Array
from imkern.apps import blur
from imkern.apps._progress import tracked
from imkern.apps.blur import _cepstrum as cepstrum, _training as training
from imkern.apps.blur._model import describe

SEEDS = 5
BATCHES = 6  # of training examples from each photograph, as `train` would make from 140
BOTH = "cepstrum+curvelets"
VARIANTS = {
    "The paper": "paper",
    "**Default**": "cepstrum",
    "Default with the curvelet features": BOTH,
}


class Photo(NamedTuple):
    """Features, by whether they are the paper's."""

    training: dict[bool, tuple[Array, Array]]
    tests: dict[bool, Array]  # sharp, then each blurred kind twice clean and twice after JPEG 75
    errors: list[list[float]]  # of length, degrees and radius, for the first clean one of each kind


TRUTH = np.array(["sharp", *blur.KINDS[1:] * 4])


def measure(file: Path, rng: np.random.Generator) -> Photo:
    grey = np.asarray(Image.open(file).convert("L"))
    window = training.prepare(grey, BOTH)
    batches = [training.examples(window, BOTH, rng) for _ in range(BATCHES)]
    features, cases = (np.concatenate(part) for part in zip(*batches, strict=True))
    blurs = [blur.Blur.draw(kind, rng) for kind in TRUTH[1:]]
    tests = [grey] + [
        blur.synthesize(grey, one, quality=75 if number >= 6 else None, rng=rng)
        for number, one in enumerate(blurs)
    ]
    return Photo(
        {False: (features, cases), True: training.examples(grey, "paper", rng)},
        {
            paper: np.array([describe(x, "paper" if paper else BOTH) for x in tests])
            for paper in (False, True)
        },
        [size_errors(*pair) for pair in zip(tests[1:4], blurs, strict=False)],
    )


def size_errors(picture: Array, truth: blur.Blur) -> list[float]:
    evidence = cepstrum.Evidence(picture)
    length, angle = evidence.motion(defocused=truth.radius > 0)
    degrees = (np.degrees(angle - truth.angle) + 90) % 180 - 90
    return [length - truth.length, degrees, evidence.radius() - truth.radius]


def held_out(scenes: Array, rng: np.random.Generator) -> Array:
    """Whole scenes, as near to 30% of the photographs as a random order of them comes."""
    order = rng.permutation(np.unique(scenes))
    shares = np.cumsum([np.mean(scenes == scene) for scene in order])
    return np.isin(scenes, order[: np.abs(shares - 0.3).argmin() + 1])


def trial(photos: list[Photo], test: Array, real: Array, method: str, seed: int) -> list[float]:
    paper, columns = method == "paper", slice(blur.model.METHODS[method])
    seen = [photo.training[paper] for photo, held in zip(photos, test, strict=True) if not held]
    features, cases = (np.concatenate(part) for part in zip(*seen, strict=True))
    model = training.fit(features[:, columns], cases, method, np.random.default_rng(seed))
    kinds = np.array(model.kinds)
    odds = model.probabilities(np.array([photo.tests[paper] for photo in photos])[test, :, columns])
    right, sure = kinds[odds.argmax(axis=2)] == TRUTH, odds.max(axis=2) >= 0.9
    shares = [right[:, 1:7].mean(), right[:, 7:].mean(), right[:, 0].mean(), sure.mean()]
    called_sharp = np.sum(kinds[model.probabilities(real[:, columns]).argmax(axis=1)] == "sharp")
    return [*np.multiply(shares, 100), 100 * right[sure].sum() / max(sure.sum(), 1), called_sharp]


def rows(photos: list[Photo], scenes: Array, real: Array) -> Iterator[list[str]]:
    splits = [held_out(scenes, np.random.default_rng(seed)) for seed in range(SEEDS)]
    for name, method in VARIANTS.items():
        results = np.array([trial(photos, test, real, method, n) for n, test in enumerate(splits)])
        mean, spread = results.mean(axis=0), results.std(axis=0, ddof=1)
        cells = [f"{m:.1f} ± {s:.1f}" for m, s in zip(mean[:3], spread, strict=False)]
        sharp = [
            cells[2],
            f"{mean[5]:.1f} ({results[:, 5].min():.0f} to {results[:, 5].max():.0f})",
        ]
        sure = f"{mean[4]:.1f} of {mean[3]:.0f}"
        yield [name, *cells[:2], *(["–"] * 3 if method == "paper" else [*sharp, sure])]


def size_rows(photos: list[Photo]) -> Iterator[list[str]]:
    errors = np.abs([photo.errors for photo in photos])
    for kind, (length, degrees, radius) in zip(
        blur.KINDS[1:], errors.transpose(1, 2, 0), strict=True
    ):
        near = [(length <= 1) & (degrees <= 3), (length <= 2) & (degrees <= 10), radius <= 0.5]
        applies = [kind != "defocus"] * 2 + [kind != "motion"]
        yield [
            kind,
            *(f"{100 * x.mean():.0f}" if a else "–" for x, a in zip(near, applies, strict=True)),
        ]


def main() -> None:
    data = data_folder(__doc__)
    blurred = sorted((data / "qr_codes/really_blurred").iterdir())
    real = np.array([describe(np.asarray(Image.open(file).convert("L")), BOTH) for file in blurred])
    for title, folder, scene in [("1-D", "barcodes_1d", "text"), ("QR", "qr_codes", "category")]:
        with (data / folder / "index.csv").open(encoding="utf-8", newline="") as stream:
            index = list(csv.DictReader(stream))
        tasks = [
            (data / folder / "images" / row["file"], np.random.default_rng([1, n]))
            for n, row in enumerate(index)
        ]
        photos = tracked(lambda task: measure(*task), tasks, "", None, ik.info()["workers"])
        header = f"{title}, % | Clean | JPEG 75 | Sharp | Real blur called sharp | Right, when sure"
        print(
            table(header, rows(photos, np.array([row[scene] for row in index]), real)), end="\n\n"
        )
        header = f"{title}, % | 1 px and 3° | 2 px and 10° | Radius, 0.5 px"
        print(table(header, size_rows(photos)), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
