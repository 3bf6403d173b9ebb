"""Learning aircraft from named pictures."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import choice, integer
from ...clustering._args import Seed, generator
from .._network import Network, train_network
from .._pictures import each_picture
from .._progress import Progress, tracked
from ._descriptors import eigencrafts
from ._model import METHODS, UNKNOWN, Model
from ._silhouettes import Craft, normalize, turned

_COPIES = 12


def train(
    images: Iterable[ArrayLike],
    names: Iterable[str],
    *,
    method: str = "outline",
    classifier: str | None = None,
    bands: int = 8,
    rng: Seed = None,
    progress: Progress = None,
) -> Model:
    """Train a recogniser.

    Parameters
    ----------
    images : iterable of array_like
        One aircraft each, from above: a cut-out with alpha, or grey or RGB on a plain ground.
    names : iterable of str
        One for each picture: its type, or a name of its own.
    method : {"outline", "paper", "hu", "eigencrafts"}
        "paper" is the area and μ20 + μ02 of each band of grey, and "hu" Hu's first two invariants.
    classifier : {"nearest", "network"}, optional
        By default the network for "paper" and "hu", and otherwise the nearest picture.
    bands : int
        The number of bands of grey, L.
    rng : int or numpy.random.Generator, optional
        For the network.
    progress : callable, optional
        Called as ``progress(stage, done, total)``.

    Examples
    --------
    >>> cross, tee = np.zeros((2, 90, 90), np.uint8)
    >>> cross[10:80, 40:50] = cross[35:45, 15:75] = tee[10:80, 40:50] = tee[10:20, 15:75] = 200
    >>> train([cross, tee], ["cross", "tee"]).predict([tee.T, np.pad(ik.disk(30), 9)])
    ['tee', 'unknown']
    """
    recipe, random = Recipe.checked(method, classifier, bands), generator(rng)
    labels = _check_names(names)
    crafts = []
    for number, image in enumerate(each_picture(images, "images")):
        crafts.append(find(image, f"images[{number}]"))
        if progress:
            progress("Outlines", number + 1, len(labels))
    if len(crafts) != len(labels) or not crafts:
        raise ValueError(
            f"images and names must be equally many, and not none; there are {len(crafts)} and "
            f"{len(labels)}"
        )
    return recipe.train(crafts, labels, random, progress)


class Recipe(NamedTuple):
    method: str
    networked: bool
    bands: int

    @classmethod
    def checked(cls, method: str, classifier: str | None, bands: int) -> "Recipe":
        usual = "network" if choice(method, "method", METHODS) in ("paper", "hu") else "nearest"
        options = ("nearest",) if method == "outline" else ("nearest", "network")
        networked = choice(classifier or usual, "classifier", options) == "network"
        return cls(method, networked, integer(bands, "bands", 1, 256))

    def train(
        self,
        crafts: Sequence[Craft],
        names: Iterable[str],
        rng: np.random.Generator,
        progress: Progress = None,
    ) -> Model:
        axes = eigencrafts(crafts) if self.method == "eigencrafts" else None
        model = Model(self.method, _check_names(names), tuple(crafts), self.bands, axes)
        if not self.networked:
            return model
        if len(set(model.names)) < 2:
            raise ValueError("names must have two or more different ones to train a network")
        (network,) = tracked(lambda _: _network(model, rng), [None], "Training", progress)
        return replace(model, network=network)


def find(image: ArrayLike, name: str) -> Craft:
    if (craft := normalize(image, name)) is None:
        raise ValueError(f"{name} shows no object; it must be a cut-out, or lie on a plain ground")
    return craft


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
