"""What `imkern hyperspectral` prints about a model's training and its accuracy."""

from collections.abc import Mapping
from pathlib import Path

from ..apps.hyperspectral import Accuracy
from ..apps.hyperspectral._holdout import Holdout
from .console import print_json, print_table, say

_HELD_OUT = {
    "regions": "held out: whole regions, each tested by a model that was trained on others",
    "pixels": "held out: random pixels, as too few classes have separate regions; they lie beside "
    "the training pixels, so expect less on new ground",
    "test": "held out: the labels of --test",
}


def report(
    files: Mapping[str, Path],
    names: Mapping[int, str],
    holdout: Holdout,
    accuracy: Accuracy | None,
    as_json: bool,
) -> None:
    """The first of `files` is the main result."""
    trained = len(holdout.training.places)
    tested = int(accuracy.confusion.sum()) if accuracy else 0
    if as_json:
        scores = accuracy._asdict() if accuracy else dict.fromkeys(Accuracy._fields)
        counts = {"trained_on": trained, "tested_on": tested}
        how = {"held_out": holdout.kind, "cut_in_two": holdout.cut}
        print_json({**files, **({"names": names} if names else {}), **counts, **how, **scores})
        return
    say(f"{next(iter(files.values()))}: trained on {trained} pixels, tested on {tested}")
    print_names(names)
    if not accuracy:
        return
    say(_HELD_OUT[holdout.kind])
    if holdout.cut:
        say(f"classes cut in two, for want of a second region: {', '.join(map(str, holdout.cut))}")
    _print_accuracy(accuracy)


def print_names(names: Mapping[int, str]) -> None:
    if names:
        say(", ".join(f"{number} is {name}" for number, name in names.items()))


def _print_accuracy(accuracy: Accuracy) -> None:
    print("overall {:.1%}, average {:.1%}, kappa {:.3f}\n".format(*accuracy[:3]))
    rows = (
        [name, *row, f"{row[number] / row.sum():.1%}" if row.any() else None]
        for number, (name, row) in enumerate(zip(accuracy.classes, accuracy.confusion, strict=True))
    )
    print_table(["true \\ called", *accuracy.classes, "right"], rows)
