"""The default method's classifier: three machines, each heard as far as it proved right.

One sees a pixel's own spectrum, one its near surroundings, and one its wide surroundings.
"""

import itertools
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from ..._core.arrays import Array
from ..._core.threads import parallel_for
from .._progress import Progress, tracked
from . import _ridge as ridge
from ._description import Description
from ._labels import ranks_in_class
from ._smoothing import reach, smoothed
from ._spectra import Discriminant, Scatter, with_directions
from ._windows import strips

VIEWS = ("own", "near", "wide")
# Spectra are tried as clean and as noisy. The wide machine's kernel is narrow, so that it falls
# silent on ground unlike any that it was trained on, and leaves that to the near one.
_FOR_SPECTRA = (ridge.Settings(narrowness=1, ridge=0.02), ridge.Settings(narrowness=1, ridge=0.5))
_FOR_SURROUNDINGS = {
    "near": ridge.Settings(narrowness=1.5, ridge=0.003),
    "wide": ridge.Settings(narrowness=5, ridge=0.003),
}
_CENTRES = 256  # the time to classify a pixel grows with this
_FEWEST_CENTRES_OF_A_CLASS = 4
_CELL = 32  # pixels; a class's training pixels in one cell are too alike to test one another
_LEAST_SAY = 0.02  # a machine with a smaller share of the vote isn't worth its time
# A saved model holds none of the next three: to change one is to add a method or a format.
_LEVELS, _SOFTNESS = 3, 2  # of the smoothing of the scores from the surroundings
_TIE_BREAK = 1e-3  # of the evidence, for a pixel so strange that no machine has a view
_BLOCK_VALUES = 2**18  # of a kernel at once, to stay in the processor's cache
REACH = reach(_LEVELS)


class Examples(NamedTuple):
    """The training pixels. Each array has a row for each."""

    spectra: Array
    near: Array
    wide: Array
    positions: Array  # row and column


class Ensemble(NamedTuple):
    black: Array  # see `Bands.black`
    machines: dict[str, ridge.Machine]  # those that have a say, with it in their weights
    discriminant: Discriminant
    sharpness: float  # turns scores into log-odds

    def probabilities(self, description: Description, workers: int) -> Array:
        """Return (classes, rows, columns) float32, which is 0 where there is no data."""
        valid = description.valid
        own, surroundings, evidence = self._scores(description, workers)
        shares = description.smoother.shares(_LEVELS, _SOFTNESS, valid)
        parallel_for(lambda image: list(smoothed(image, shares)), list(surroundings), workers)

        scores = own
        scores += surroundings
        scores += _TIE_BREAK * evidence
        scores -= self.discriminant.objections(evidence, valid)
        scores *= self.sharpness
        return special.softmax(scores, axis=0) * valid

    def _scores(self, description: Description, workers: int) -> tuple[Array, Array, Array]:
        """Return each pixel's scores by its spectrum and by its surroundings, and its evidence."""
        classes, valid = len(self.discriminant.means), description.valid.ravel()
        own, surroundings, evidence = (np.zeros((classes, valid.size), "f4") for _ in range(3))
        spectra, near, wide = (view.reshape(len(view), -1) for view in description[:3])
        scorers = {name: machine.scorer() for name, machine in self.machines.items()}

        def score(block: slice) -> None:
            if not valid[block].any():
                return
            directed = with_directions(spectra[:, block], self.black)
            evidence[:, block] = self.discriminant.evidence(directed)
            views = {"own": directed, "near": near[:, block], "wide": wide[:, block]}
            for name, scores in scorers.items():
                total = own if name == "own" else surroundings
                total[:, block] += scores(views[name])

        centres = max(len(machine.centres) for machine in self.machines.values())
        blocks = strips(valid.size, max(centres, 2 * len(spectra)), _BLOCK_VALUES)
        parallel_for(score, blocks, workers)
        shape = (classes, *description.valid.shape)
        return own.reshape(shape), surroundings.reshape(shape), evidence.reshape(shape)


def fit(
    examples: Examples,
    classes: Array,
    scene_spectra: Array,
    black: Array,
    rng: np.random.Generator,
    progress: Progress,
    workers: int,
) -> Ensemble:
    """`classes` holds every number from 0 up. `scene_spectra` is a sample, (pixels, bands)."""
    lesson = ridge.Lesson(classes, _centres(classes, rng), _groups(classes, examples.positions))
    black = black.astype(np.float32)
    directed = with_directions(examples.spectra.T, black).T.astype(float)
    scatter = Scatter.of(directed, classes, with_directions(scene_spectra.T, black).var(axis=1))

    def error(scores: Array) -> float:
        """The squared error, over that of giving every class the same score."""
        return float(np.square(scores - lesson.targets).sum() / np.square(lesson.targets).sum())

    def fit_view(name: str) -> tuple[ridge.Machine, Array]:
        if name != "own":
            features = getattr(examples, name)
            return ridge.fit(features, np.ones(features.shape[1]), lesson, _FOR_SURROUNDINGS[name])
        trials = itertools.product(scatter.gains(), _FOR_SPECTRA)
        fits = (ridge.fit(directed, gain, lesson, settings) for gain, settings in trials)
        best = min(fits, key=lambda fitted: error(fitted[1]))
        # This gain has seen the held-out pixels' classes, so it must win by a wide margin.
        focused = ridge.fit(directed, scatter.focused_gain(), lesson, _FOR_SPECTRA[0])
        return focused if error(focused[1]) < error(best[1]) / 2 else best

    machines, held_out = zip(*tracked(fit_view, VIEWS, "Training", progress, workers), strict=True)
    says = _says(np.array([error(scores) for scores in held_out]))
    heard = {
        name: machine._replace(weights=machine.weights * np.float32(say))
        for name, machine, say in zip(VIEWS, machines, says, strict=True)
        if say
    }
    sharpness = _sharpness(np.tensordot(says, held_out, 1), classes)
    return Ensemble(black, heard, Discriminant.fit(scatter), sharpness)


def _centres(classes: Array, rng: np.random.Generator) -> Array:
    """Choose the pixels that get a kernel, from each class in turn."""
    count = max(_CENTRES, _FEWEST_CENTRES_OF_A_CLASS * (classes.max() + 1))
    return np.sort(np.argsort(ranks_in_class(classes, rng), kind="stable")[:count])


def _groups(classes: Array, positions: Array) -> list[Array]:
    """Group each class's pixels by their cell. One that lies in a single cell goes by pixels."""
    groups: list[Array] = []
    for number in range(classes.max() + 1):
        members = np.flatnonzero(classes == number)
        _, cells = np.unique(positions[members] // _CELL, axis=0, return_inverse=True)
        cells = cells if cells.any() else np.arange(len(members))
        groups += [members[cells == cell] for cell in range(cells.max() + 1)]
    return groups


def _says(errors: Array) -> Array:
    """Share out the vote, by the inverse square of each machine's mean squared error.

    The inverse would be right if their errors were independent. They are not, so a worse machine
    adds less than that supposes. Nor does one add anything whose error is 1, that of no opinion.
    """
    says = np.maximum(1 - errors, 1e-6) / (errors**2 + 1e-12)
    says[says < _LEAST_SAY * says.sum()] = 0
    return says / says.sum()


def _sharpness(held_out: Array, classes: Array) -> float:
    """Find the factor that makes held-out scores into the likeliest probabilities.

    As in Platt's scaling, the labels are softened by one pixel's worth of doubt: a few pixels
    that are all right don't prove certainty.
    """
    count, doubt = held_out.shape[1], 1 / (len(classes) + 2)
    wanted = np.where(np.eye(count, dtype=bool)[classes], 1 - doubt, doubt / (count - 1))

    def surprise(sharpness: float) -> float:
        return -np.sum(wanted * special.log_softmax(sharpness * held_out, axis=1))

    return float(optimize.minimize_scalar(surprise, bounds=(1, 50), method="bounded").x)
