"""Accuracy on really blurred photographs, and on blurred photographs of codes."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

import numpy as np

import imkern as ik
from benchmarks.accuracy import blur_codes as codes, blur_real as real, data_folder
from benchmarks.accuracy.blur_codes import Photo, Test
from benchmarks.tables import table
from imkern._core.arrays import Array
from imkern.apps import blur
from imkern.apps._progress import tracked
from imkern.apps.blur._scales import Look
from imkern.apps.blur._training import Batch, batch_counts, fit

SEEDS = 5
CONFIDENCES = [0, 0.6, 0.8, 0.9, 0.97, 1]  # the edges of the bins
Task = TypeVar("Task")
Result = TypeVar("Result")
Trial = tuple[blur.Model, list[Test]]  # a model, and tests on scenes that it hasn't seen


def each(function: Callable[[Task], Result], tasks: Sequence[Task]) -> list[Result]:
    return tracked(function, tasks, "", None, ik.info()["workers"])


def held_out(scenes: Array, rng: np.random.Generator) -> Array:
    """Whole scenes, as near to 30% of the photographs as a random order of them comes."""
    order = rng.permutation(np.unique(scenes))
    shares = np.cumsum([np.mean(scenes == scene) for scene in order])
    return np.isin(scenes, order[: np.abs(shares - 0.3).argmin() + 1])


def trials(
    photos: list[Photo],
    batches: list[list[Batch]],
    scenes: list[Batch],
    tests: list[list[Test]],
    method: str,
) -> Iterator[Trial]:
    for seed in range(SEEDS):
        held = held_out(np.array([photo.scene for photo in photos]), np.random.default_rng(seed))
        numbers = np.array([photo.number for photo in photos])
        seen = [batch for number in numbers[~held] for batch in batches[number]]
        model = fit(seen + scenes, method, np.random.default_rng(seed))
        yield model, [test for number in numbers[held] for test in tests[number]]


def models_of_all(batches: list[list[Batch]], scenes: list[Batch]) -> Iterator[blur.Model]:
    """Train on both sets. Each seed draws as many batches as `train` would make."""
    pool = [batch for of_photo in batches for batch in of_photo]
    count, _ = batch_counts(len(batches), "cepstrum", None)
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        yield fit([pool[n] for n in rng.permutation(len(pool))[:count]] + scenes, "cepstrum", rng)


def answer(model: blur.Model, looks: list[Look]) -> tuple[str, float]:
    odds = model.probabilities(looks)
    return model.kinds[odds.argmax()], float(odds.max())


def kind_row(results: list[Trial], really_blurred: list[list[Look]]) -> list[str]:
    def share(condition: str, kind: str = "", among: Sequence[str] = ()) -> str:
        """The percentage of tests, of one kind or all, that get a right answer."""
        shares = [
            100
            * np.mean(
                [
                    answer(model, test.looks)[0] in (among or [test.kind])
                    for test in tests
                    if test.condition == condition and kind in ("", test.kind)
                ]
            )
            for model, tests in results
        ]
        return f"{np.mean(shares):.1f} ± {np.std(shares, ddof=1):.1f}"

    cells = [share("clean"), share("jpeg")]
    if results[0][0].method == "paper":
        return cells + ["–"] * 4
    cells += [share("untouched"), share("dark", "sharp"), share("dark", "defocus", blur.KINDS[1:])]
    missed = [sum(answer(m, looks)[0] == "sharp" for looks in really_blurred) for m, _ in results]
    return [*cells, f"{np.mean(missed):.1f} ({min(missed)} to {max(missed)})"]


def size_rows(results: list[Trial], condition: str) -> Iterator[list[str]]:
    """For copies whose kind is named correctly. Each copy is judged once."""
    models = {id(test): (model, test) for model, tests in results for test in tests}
    judged = [
        (model.judge(test.looks), test)
        for model, test in models.values()
        if test.condition == condition
    ]
    for kind in blur.KINDS[1:]:
        pairs = [(found, test.truth) for found, test in judged if found.kind == test.kind == kind]
        given = np.array([found[2:] for found, _ in pairs], float)  # None becomes NaN
        length, angle, radius = (given - [truth for _, truth in pairs]).T
        length, degrees = np.abs(length), np.abs((np.degrees(angle) + 90) % 180 - 90)
        if kind != "defocus":
            near, roughly = (length <= 1) & (degrees <= 3), (length <= 2) & (degrees <= 10)
            yield [f"Motion, {kind}", *_given_and_right(length, near, roughly)]
        if kind != "motion":
            errors = np.abs(radius)
            yield [f"Radius, {kind}", *_given_and_right(radius, errors <= 0.5, errors <= 1)]


def _given_and_right(errors: Array, near: Array, roughly: Array) -> list[str]:
    given = ~np.isnan(errors)
    return [f"{100 * x.mean():.0f}" for x in (given, near[given], roughly[given])]


def calibration_rows(answers: dict[str, list[tuple[bool, float]]]) -> Iterator[list[str]]:
    """`answers` has, for each set, whether each answer is right and its confidence."""
    for name, pairs in answers.items():
        right, confidence = np.array(pairs, float).T
        bins = np.digitize(confidence, CONFIDENCES[1:-1])
        for number in np.unique(bins):
            inside = bins == number
            span = f"{CONFIDENCES[number]} to {CONFIDENCES[number + 1]}"
            shares = inside.mean(), confidence[inside].mean(), right[inside].mean()
            yield [name, span, *(f"{100 * share:.1f}" for share in shares)]


def graded(model: blur.Model, tests: list[Test]) -> Iterator[tuple[bool, float]]:
    for test in tests:
        kind, confidence = answer(model, test.looks)
        yield kind == test.kind, confidence


def real_rows(models: list[blur.Model], tests: list[Test]) -> Iterator[list[str]]:
    for condition in dict.fromkeys(test.condition for test in tests):
        chosen = [test for test in tests if test.condition == condition]
        cells = []
        for scales in (slice(None), slice(0, 1), slice(2, 3)):  # all, its own, and a quarter
            # A picture too small to be quartered is judged at its coarsest scale.
            kept = [test._replace(looks=test.looks[scales] or test.looks[-1:]) for test in chosen]
            counts = [sum(right for right, _ in graded(model, kept)) for model in models]
            counts = np.multiply(counts, 15 / len(chosen)).round(1).tolist()
            cells.append(f"{np.mean(counts):.1f} ({min(counts):g} to {max(counts):g})")
        yield [condition, *cells]


def show(header: str, rows: Iterator[list[str]] | list[list[str]]) -> None:
    print(table(header, rows), end="\n\n", flush=True)


def main() -> None:
    data = data_folder(__doc__)
    photos = codes.photos(data)
    batches = each(lambda photo: codes.photo_batches(photo, "cepstrum"), photos)
    scenes = each(codes.scene_batch, range(codes.SCENE_BATCHES))

    models, everyday = list(models_of_all(batches, scenes)), list(real.tests(data))
    show("Right, of 15 | Default | Own scale only | A quarter only", real_rows(models, everyday))
    answers = {"Everyday": [pair for model in models for pair in graded(model, everyday)]}

    tests = each(lambda photo: codes.tests(photo, "cepstrum"), photos)
    paper_batches = each(lambda photo: codes.photo_batches(photo, "paper"), photos)
    paper_tests = each(lambda photo: codes.tests(photo, "paper"), photos)
    files = sorted((data / "qr_codes/really_blurred").iterdir())
    really_blurred = [codes.look(codes.read(file)) for file in files]
    for group in codes.SETS:
        own = [photo for photo in photos if photo.group == group]
        default = list(trials(own, batches, scenes, tests, "cepstrum"))
        paper = list(trials(own, paper_batches, [], paper_tests, "paper"))
        show(
            f"{group}, % | Clean | JPEG 75 | Sharp | Dark, sharp | Dark, blurred | Real, missed",
            [["The paper", *kind_row(paper, [])], ["Default", *kind_row(default, really_blurred)]],
        )
        show(f"{group}, % | Given | Near | Roughly right", size_rows(default, "clean"))
        answers[group] = [pair for trial in default for pair in graded(*trial)]
    show("Pictures | Confidence | Answers, % | Claimed, % | Right, %", calibration_rows(answers))


if __name__ == "__main__":
    main()
