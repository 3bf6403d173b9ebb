"""Learning aircraft from named pictures."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import choice, integer
from ..._core.runtime import worker_count
from ...clustering._args import Seed, generator
from .._network import Network, train_network
from .._pictures import Picture
from .._progress import Progress, tracked
from ._batches import for_each
from ._descriptors import eigencrafts
from ._gallery import Portrait
from ._ground import silhouette
from ._model import EDGE_METHODS, METHODS, PAPERS_METHODS, UNKNOWN, Model
from ._portraits import located, of_silhouette
from ._scenes import Scene
from ._silhouettes import Craft, turned

_COPIES = 12
_BANDS = 8
# The likeness of a training picture to the best sketch of an aircraft. Below the first it is
# refused, as much empty ground is. Below the second it is used, but with a warning.
_NO_AIRCRAFT, _FAINT_AIRCRAFT = 0.2, 0.3


def train(
    images: Iterable[ArrayLike],
    names: Iterable[str],
    *,
    method: str = "auto",
    classifier: str | None = None,
    bands: int | None = None,
    rng: Seed = None,
    progress: Progress = None,
    workers: int | None = None,
) -> Model:
    """Train a recogniser.

    Parameters
    ----------
    images : iterable of array_like
        One aircraft each, from above: grey or RGB on any ground, or a cut-out with alpha.
    names : iterable of str
        One for each picture: its type, or a name of its own.
    method : {"auto", "edges", "outline", "paper", "hu", "eigencrafts"}
        "edges" works on any ground. "auto" uses it too, but changes to "outline" where all the
        pictures that are compared have silhouettes. The rest need cut-outs or a plain ground.
        "paper" is the area and μ20 + μ02 of each band of grey, and "hu" Hu's first two invariants.
    classifier : {"nearest", "network"}, optional
        By default the network for "paper" and "hu", and otherwise the nearest picture.
    bands : int, optional
        The number of bands of grey, L, for "paper" and "hu". It is 8 by default.
    rng : int or numpy.random.Generator, optional
        For the network.
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    workers : int, optional
        The most threads to use. It doesn't change the result.

    Raises
    ------
    ValueError
        If any pictures can't be used. The message names each of them, and the cause.

    Examples
    --------
    >>> cross, tee = np.zeros((2, 90, 90), np.uint8)
    >>> cross[10:80, 40:50] = cross[35:45, 15:75] = tee[10:80, 40:50] = tee[10:20, 15:75] = 200
    >>> train([cross, tee], ["cross", "tee"]).predict([tee.T, np.pad(ik.disk(30), 9)])
    ['tee', 'unknown']
    """
    recipe, random = Recipe.checked(method, classifier, bands), generator(rng)
    labels, threads = _check_names(names), worker_count(workers)
    lessons = for_each(recipe.study, images, "Finding aircraft", progress, threads, len(labels))
    if len(lessons) != len(labels) or not lessons:
        raise ValueError(
            f"images and names must be equally many, and not none; there are {len(lessons)} and "
            f"{len(labels)}"
        )
    if faults := [f"images[{i}] {x.remark}" for i, x in enumerate(lessons) if not x.usable]:
        raise ValueError("\n".join(faults))
    for number, lesson in enumerate(lessons):
        if lesson.remark:
            warnings.warn(f"images[{number}] {lesson.remark}", stacklevel=2)
    return recipe.train(lessons, labels, random, progress)


class Lesson(NamedTuple):
    """What is kept of one training picture."""

    craft: Craft | None = None
    portrait: Portrait | None = None
    remark: str | None = None  # what is wrong with the picture, worded to follow its name

    @property
    def usable(self) -> bool:
        return self.craft is not None or self.portrait is not None


class Recipe(NamedTuple):
    method: str
    networked: bool
    bands: int

    @classmethod
    def checked(cls, method: str, classifier: str | None, bands: int | None) -> "Recipe":
        banded = choice(method, "method", METHODS) in ("paper", "hu")
        if bands is not None and not banded:
            raise ValueError(f'bands is for the methods "paper" and "hu", not for "{method}"')
        options = ("nearest", "network") if method in PAPERS_METHODS else ("nearest",)
        usual = "network" if banded else "nearest"
        networked = choice(classifier or usual, "classifier", options) == "network"
        return cls(method, networked, _BANDS if bands is None else integer(bands, "bands", 1, 256))

    def study(self, picture: Picture, workers: int = 1) -> Lesson:
        craft, doubt = silhouette(picture)
        if doubt and self.method in EDGE_METHODS:
            return _on_ground(picture, workers)
        if doubt:
            needs = f'method "{self.method}" needs a silhouette; cut it out, or use method "auto"'
            return Lesson(remark=f"{doubt}, and {needs}")
        if craft is None:
            return Lesson(remark="shows no object")
        return Lesson(craft, of_silhouette(craft) if self.method in EDGE_METHODS else None)

    def train(
        self,
        lessons: Sequence[Lesson],
        names: Iterable[str],
        rng: np.random.Generator,
        progress: Progress = None,
    ) -> Model:
        crafts = tuple(lesson.craft for lesson in lessons if lesson.craft)
        if len(crafts) < len(lessons) or self.method == "edges":
            crafts = ()
        model = Model(
            self.method,
            _check_names(names),
            crafts,
            self.bands,
            eigencrafts(crafts) if self.method == "eigencrafts" else None,
            portraits=tuple(lesson.portrait for lesson in lessons if lesson.portrait),
            checks_ground=True,
        )
        if not self.networked:
            return model.prepared()
        if len(set(model.names)) < 2:
            raise ValueError("names must have two or more different ones to train a network")
        (network,) = tracked(lambda _: _network(model, rng), [None], "Training", progress)
        return replace(model, network=network)


def _on_ground(picture: Picture, workers: int) -> Lesson:
    portrait, likeness = located(Scene.of(picture), workers)
    advice = "crop it so that one aircraft spans at least a third of it"
    if likeness < _NO_AIRCRAFT:
        return Lesson(remark=f"shows no object that is shaped like an aircraft; {advice}")
    if likeness < _FAINT_AIRCRAFT:
        return Lesson(None, portrait, f"may show no aircraft, but was used; check it, or {advice}")
    return Lesson(None, portrait)


def _network(model: Model, rng: np.random.Generator) -> Network:
    """Back-propagation on turned and noisy copies, with at most 10 hidden units a class."""

    def copy(craft: Craft) -> Craft:
        angle, cover = rng.uniform(0, 2 * np.pi), craft.cover.astype(np.float32)
        moved = turned(cover, angle)
        grey = turned(cover * craft.grey, angle) / np.maximum(moved, 1)
        grey += float(rng.uniform(0, 4)) * rng.standard_normal(grey.shape, np.float32)
        return Craft(*(layer.round().clip(0, 255).astype(np.uint8) for layer in (moved, grey)))

    batches = [model.describe([copy(craft) for _ in range(_COPIES)]) for craft in model.crafts]
    features = np.concatenate(batches, axis=None).reshape(-1, batches[0].shape[-1])
    classes = np.repeat(model.classes, len(features) // len(batches))
    # One scale for all: to standardise a band that is nearly always empty would magnify its noise.
    spread = np.full(features.shape[1], features.std(axis=0).max())
    units = min(10 * (classes.max() + 1), 200)
    options = {"activation": "tanh", "solver": "lbfgs", "alpha": 0.01, "max_iter": 200}
    return train_network(features, classes, features.mean(axis=0), spread, units, rng, **options)


def _check_names(names: Iterable[str]) -> tuple[str, ...]:
    labels = tuple(names) if isinstance(names, Iterable) and not isinstance(names, str) else None
    if labels is None or not all(isinstance(name, str) and "\0" not in name for name in labels):
        raise TypeError("names must be a list of strings, one for each picture")
    if UNKNOWN in labels:
        raise ValueError(f"names can't include {UNKNOWN!r}, which is the answer for no match")
    return tuple(map(str, labels))
