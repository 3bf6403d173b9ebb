"""A trained recogniser of aircraft."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from ..._core.arrays import Array, real
from ..._core.runtime import worker_count
from .. import _storage
from .._network import Network
from .._pictures import Picture, check_picture
from .._progress import Progress, tracked
from . import _descriptors as descriptors, _gallery as gallery, _outlines as outlines
from ._batches import LEAST_SIDE, for_each
from ._ground import is_cut_out, silhouette
from ._portraits import of_silhouette
from ._scenes import Scene
from ._silhouettes import SIDE, Craft, is_whole

EDGE_METHODS = ("auto", "edges")  # these work on any ground, and the rest need a silhouette
PAPERS_METHODS = ("paper", "hu", "eigencrafts")
METHODS = (*EDGE_METHODS, "outline", *PAPERS_METHODS)
UNKNOWN = "unknown"

_EFFORT = gallery.Effort(tries=36, finalists=16, whole=0.07)
# The likeness of edges that is given the mismatch `outlines.LIMIT`, so that one limit serves both.
# Nearly all aircraft of trained types reach it, and nearly no empty ground does.
_LEAST_LIKENESS = 0.35


class Answer(NamedTuple):
    """What one picture shows.

    Attributes
    ----------
    name : str
        One of the trained names, or "unknown".
    nearest : int or None
        The index of the training picture that fits best; None if there is no object.
    mismatch : float or None
        How badly that fits, from 0. Each method has its own unit; a network's is 1 less its
        probability.
    """

    name: str
    nearest: int | None
    mismatch: float | None


class Comparison(NamedTuple):
    """How a picture compares with the known ones, before a limit is applied."""

    nearest: int | None = None
    mismatch: float | None = None
    seen: Craft | Array | None = None  # its silhouette, or its view in the nearest one's pose
    doubt: str | None = None  # why a silhouette was needed and not to be had

    def complaint(self, name: str) -> str:
        return (
            f'{name} {self.doubt}; this model needs a silhouette, so train one with method="auto"'
        )


@dataclass(frozen=True, eq=False)
class Model:
    """What `train` and `load` return. It holds each training picture, normalised, and its name."""

    method: str
    names: tuple[str, ...]
    crafts: tuple[Craft, ...]  # none, unless every training picture has a silhouette
    bands: int
    eigencrafts: Array | None = None
    network: Network | None = None
    portraits: tuple[gallery.Portrait, ...] = ()  # for comparing edges
    checks_ground: bool = False  # a model of format 1 answers even from a doubtful silhouette

    def predict(
        self,
        images: Iterable[ArrayLike],
        *,
        limit: float | None = None,
        progress: Progress = None,
        workers: int | None = None,
    ) -> list[str]:
        """Return the name for each picture. The keywords are as for `identify`."""
        limit, threads = self.checked_limit(limit), worker_count(workers)

        def compare(picture: Picture) -> Comparison:
            return self.compare(picture)._replace(seen=None)

        comparisons = for_each(compare, images, "Classifying", progress, threads)
        for number, comparison in enumerate(comparisons):
            if comparison.doubt:
                warnings.warn(comparison.complaint(f"images[{number}]"), stacklevel=2)
        return [self.answer(comparison, limit).name for comparison in comparisons]

    def identify(
        self,
        image: ArrayLike,
        *,
        limit: float | None = None,
        name: str = "image",
        progress: Progress = None,
        workers: int | None = None,
    ) -> Answer:
        """Recognise one picture.

        Parameters
        ----------
        image : array_like
            One aircraft from above, cut out or on the ground. If the model's method needs a
            silhouette and the picture gives none, a warning says so and the answer is "unknown".
        limit : float, optional
            The answer is "unknown" if there is no object, or if the mismatch is above this. It is
            2 by default, except that the paper's methods have no limit unless one is given.
        name : str
            What errors and warnings call the picture.
        progress : callable, optional
            Called as ``progress(stage, done, total)``.
        workers : int, optional
            The most threads to use. It doesn't change the result.
        """
        limit, threads = self.checked_limit(limit), worker_count(workers)
        pictures = [check_picture(image, name, LEAST_SIDE)]
        (found,) = tracked(lambda x: self.compare(x, threads), pictures, "Classifying", progress)
        if found.doubt:
            warnings.warn(found.complaint(name), stacklevel=2)
        return self.answer(found, limit)

    def checked_limit(self, limit: float | None) -> float:
        """Return the limit to use.

        :meta private:
        """
        if limit is None:
            return np.inf if self.method in PAPERS_METHODS else outlines.LIMIT
        return np.inf if limit == np.inf else real(limit, "limit", least=0)

    def answer(self, comparison: Comparison, limit: float) -> Answer:
        """Apply the limit.

        :meta private:
        """
        nearest, mismatch = comparison.nearest, comparison.mismatch
        if nearest is None or mismatch is None or mismatch > limit:
            return Answer(UNKNOWN, nearest, mismatch)
        return Answer(self.names[nearest], nearest, mismatch)

    def compare(self, picture: Picture, workers: int = 1) -> Comparison:
        """Compare silhouettes if both sides have them, and otherwise edges.

        :meta private:
        """
        if not self.crafts and not is_cut_out(picture):
            return self._by_edges(Scene.of(picture), workers)
        craft, doubt = silhouette(picture)
        if doubt and self.portraits:
            return self._by_edges(Scene.of(picture), workers)
        if craft is None or (doubt and self.checks_ground):
            return Comparison(doubt=doubt)
        if not self.crafts:
            return self._by_edges(Scene(of_silhouette(craft).view), workers)
        mismatches = self.mismatches(craft)
        return Comparison(int(mismatches.argmin()), float(mismatches.min()), craft, doubt)

    def _by_edges(self, scene: Scene, workers: int) -> Comparison:
        if scene.is_blank:
            return Comparison()
        fit = self._gallery.best_fit(scene, _EFFORT, workers)
        likeness = np.clip(min(fit.likeness, fit.parts), 1e-3, 1)
        mismatch = outlines.LIMIT * np.log(likeness) / np.log(_LEAST_LIKENESS)
        (view,) = scene.views(fit.frame[None], gallery.SIDE)
        return Comparison(fit.portrait, abs(float(mismatch)), view)

    def prepared(self) -> "Model":
        """Get ready for edges now if every picture will need them, so that the first isn't slow.

        :meta private:
        """
        if not self.crafts:
            _ = self._gallery
        return self

    def mismatches(self, craft: Craft) -> Array:
        """Return how badly each training picture's silhouette fits.

        :meta private:
        """
        if self.method not in PAPERS_METHODS:
            return outlines.mismatches(craft, self._shapes)
        views = self.describe([craft])[0]
        if self.network is None:
            return cdist(views, self._features).min(axis=0)
        return 1 - self.network.probabilities(views).mean(axis=0)[self.classes]

    def describe(self, crafts: list[Craft]) -> Array:
        """Return the papers' features, (crafts, views, features).

        :meta private:
        """
        if self.eigencrafts is None:
            return descriptors.band_moments(crafts, self.bands, self.method == "hu")[:, None]
        return np.stack([descriptors.upright(craft) for craft in crafts]) @ self.eigencrafts.T

    @cached_property
    def classes(self) -> Array:
        return np.unique(self.names, return_inverse=True)[1]

    def save(self, path: _storage.Location) -> None:
        """Write the model as plain arrays. An existing file is replaced whole or not at all."""
        arrays: dict[str, Any] = {"method": self.method, "names": self.names, "bands": self.bands}
        arrays |= {"checks_ground": self.checks_ground, "has_network": self.network is not None}
        arrays["has_silhouettes"] = bool(self.crafts)
        for pictures in (self.crafts, self.portraits):
            if pictures:
                stacks = map(np.stack, zip(*pictures, strict=True))
                arrays |= dict(zip(pictures[0]._fields, stacks, strict=True))
        if self.network:
            arrays |= self.network.arrays("network_")
        if self.eigencrafts is not None:
            arrays["eigencrafts"] = self.eigencrafts
        _storage.save(path, "aircraft", arrays)

    @cached_property
    def _gallery(self) -> gallery.Gallery:
        return gallery.Gallery(self.portraits)

    @cached_property
    def _shapes(self) -> outlines.Shapes:
        return outlines.Shapes.of(self.crafts)

    @cached_property
    def _features(self) -> Array:
        return self.describe(list(self.crafts))[:, 0]


def load(path: _storage.Location) -> Model:
    """Read what `Model.save` wrote. A damaged or newer file raises ValueError."""
    return _storage.load(path, "aircraft", _restore)


def _restore(stored: _storage.Stored) -> Model:
    method, names = stored.word("method", METHODS), tuple(stored.array("names", "U", None).tolist())
    checks_ground = stored.version > 1 and bool(stored.array("checks_ground", "b"))
    has_silhouettes = stored.version == 1 or stored.array("has_silhouettes", "b")

    def layer(name: str, *shape: int) -> Array:
        array = stored.array(name, "u", len(names), *shape)
        if array.dtype != np.uint8:
            raise ValueError(f"its {name} is not as it was saved")
        return array

    crafts: tuple[Craft, ...] = ()
    if has_silhouettes or method not in EDGE_METHODS:
        crafts = tuple(map(Craft, layer("cover", SIDE, SIDE), layer("grey", SIDE, SIDE)))
    portraits: tuple[gallery.Portrait, ...] = ()
    if method in EDGE_METHODS:
        square = gallery.SIDE, gallery.SIDE
        portraits = tuple(
            map(gallery.Portrait, layer("view", *square, 4), layer("weight", *square))
        )
    bands = int(stored.array("bands", "i"))
    if not (all(map(is_whole, crafts)) and 1 <= bands <= 256):
        raise ValueError("its pictures or bands are not as they were saved")
    axes = network = None
    if method == "eigencrafts":
        axes = stored.array("eigencrafts", "f", None, descriptors.PIXELS)
    if stored.array("has_network", "b"):
        features = 2 * bands if axes is None else len(axes)
        network = Network.restore(stored, "network_", features, len(set(names)))
    return Model(method, names, crafts, bands, axes, network, portraits, checks_ground).prepared()
