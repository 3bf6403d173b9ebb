"""Choosing what to train on and what to test on, so that the accuracy is an honest one.

A pixel is much like the others in its field, so a test on those flatters a map. Where the labels
allow, each class's regions are dealt into two halves, and a model trained on each is tested on
the other.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from ..._core.arrays import Array
from .._progress import Progress, tracked
from ._accuracy import Accuracy, Pairs, accuracy_of, count_pairs
from ._cube import Cube
from ._labels import MOST_OF_A_CLASS, Labels, Pixels, check_classes, draw
from ._windows import Window, boxes_of, placed, strips

_LEAST_HALF = 0.1  # of a class's pixels; stray specks beside one field are no second region
_MOST_CELLS = 2**22  # of the grid on which regions are found; a larger scene's cells are coarser
_BOX_SIDE = 512
_MOST_BOXES = 16  # on which to test each half of a large scene's regions
Mapper = Callable[[Window], Array]  # gives a model's labels within a window


class Holdout(NamedTuple):
    """The pixels to train on, and those to test on.

    Attributes
    ----------
    kind : {"regions", "pixels", "test"}
        What is held out: whole regions, pixels of the training regions, or labels given for it.
    training : Pixels
        For the model that makes the map.
    halves : list of Pixels
        For "regions", those of the two models that are tested in its place.
    cut : list of int
        For "regions", the classes that have too few, and so were cut in two.
    truth, tester : (rows, columns) ndarray
        Each pixel's class, and which model, from 1, is tested on it. 0 is for none.
    """

    kind: str
    training: Pixels
    halves: list[Pixels]
    cut: list[int]
    truth: Array
    tester: Array


def drop_missing(labels: Array, cube: Cube) -> list[int]:
    """Unlabel, in place, the pixels without data. Returns the classes that have none left."""
    before = Labels(labels, "labels").counts()
    for rows in strips(len(labels), 1, _BOX_SIDE):
        for box in boxes_of(labels[rows], max(labels.shape)):
            for strip, raw in cube.read_strips(placed(box, (rows, slice(0, None)))):
                labels[strip][np.isnan(raw).all(axis=2)] = 0
    return sorted(before.keys() - Labels(labels, "labels").counts().keys())


def given_test(labels: Array, test: Array, rng: np.random.Generator) -> Holdout:
    """Train on `labels`, and test on the pixels that only `test` has."""
    training = draw(Labels(labels, "labels"), MOST_OF_A_CLASS, rng)
    check_classes(training)
    return Holdout("test", training, [], [], test, ((test > 0) & (labels == 0)).view(np.uint8))


def hold_out(labels: Array, per_class: int, rng: np.random.Generator) -> Holdout:
    """Hold out whole regions if at least half of the classes have several, and otherwise pixels.

    With regions, a class that has only one is cut across the middle.
    """
    given, per_class = Labels(labels, "labels"), min(per_class, MOST_OF_A_CLASS)
    check_classes(classes := draw(given, 1, np.random.default_rng(0)))
    half = np.zeros(labels.shape, np.uint8)
    cut = [name for name in classes.ids.tolist() if not _deal_regions(labels == name, half)]
    if 2 * len(cut) > len(classes.ids):
        training = draw(given, per_class, rng, at_most_half=True)
        np.greater(labels, 0, out=half)
        half.flat[training.places] = 0
        return Holdout("pixels", training, [], [], labels, half)
    for name in cut:
        _cut_in_two(labels == name, half)
    halves = [draw(Labels(labels * (half != held), "labels"), per_class, rng) for held in (1, 2)]
    return Holdout("regions", draw(given, per_class, rng), halves, sorted(cut), labels, half)


def _deal_regions(members: Array, half: Array) -> bool:
    """Mark each region of one class as 1 or 2 in `half`, if they make two fair halves."""
    cell = math.ceil(math.sqrt(members.size / _MOST_CELLS))
    counts = np.zeros([math.ceil(side / cell) for side in members.shape], np.int32)
    for row, column in np.ndindex(cell, cell):
        part = members[row::cell, column::cell]
        counts[: part.shape[0], : part.shape[1]] += part
    regions, region_count = ndimage.label(counts, np.ones((3, 3)))
    sizes = np.bincount(regions.ravel(), counts.ravel())
    if 2 * region_count > sizes.sum():  # they are points, and who knows from which fields
        return False

    halves, totals = np.zeros(len(sizes), np.uint8), [0, 0]
    for region in np.argsort(-sizes, kind="stable")[:region_count]:
        lighter = int(totals[1] < totals[0])
        halves[region] = 1 + lighter
        totals[lighter] += sizes[region]
    if min(totals) < _LEAST_HALF * sum(totals):
        return False
    by_pixel = halves[regions].repeat(cell, axis=1).repeat(cell, axis=0)
    np.copyto(half, by_pixel[: half.shape[0], : half.shape[1]], where=members)
    return True


def _cut_in_two(members: Array, half: Array) -> None:
    """Mark one class as 1 or 2 in `half`, either side of a line across its longer side."""
    by_row, by_column = members.sum(axis=1), members.sum(axis=0)
    if np.count_nonzero(by_column) > np.count_nonzero(by_row):
        members, half, by_row = members.T, half.T, by_column
    if np.count_nonzero(by_row) < 2:  # a single pixel, which both halves must train on
        return
    line = 1 + np.abs(2 * np.cumsum(by_row) - by_row.sum()).argmin()
    np.copyto(half[:line], 1, where=members[:line])
    np.copyto(half[line:], 2, where=members[line:])


def measure(
    holdout: Holdout,
    mappers: Sequence[Mapper],
    rng: np.random.Generator,
    progress: Progress,
) -> Accuracy | None:
    """Test each model on its pixels. Returns None if there are none."""
    trials = []
    for number in range(1, len(mappers) + 1):
        boxes = list(boxes_of(holdout.tester == number, _BOX_SIDE))
        boxes = _sample(holdout, number, boxes, rng) if holdout.kind == "regions" else boxes
        trials += [(number, box) for box in boxes]

    def test(trial: tuple[int, Window]) -> Pairs:
        number, box = trial
        called = mappers[number - 1](box)
        return count_pairs(_tested(holdout, number, box) * (called > 0), called)

    pairs: Pairs = sum(tracked(test, trials, "Testing", progress), Counter())
    return accuracy_of(pairs) if pairs else None


def _tested(holdout: Holdout, number: int, box: Window) -> Array:
    return holdout.truth[box] * (holdout.tester[box] == number)


def _sample(
    holdout: Holdout, number: int, boxes: list[Window], rng: np.random.Generator
) -> list[Window]:
    """Draw some boxes, and more if that is what it takes to test every class."""
    chosen: list[Window] = []
    seen = {0}
    for index in rng.permutation(len(boxes)):
        classes = set(np.unique(_tested(holdout, number, boxes[index])).tolist())
        if len(chosen) < _MOST_BOXES or not classes <= seen:
            chosen.append(boxes[index])
            seen |= classes
    return chosen
