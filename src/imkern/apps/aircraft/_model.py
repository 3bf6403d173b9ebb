"""A trained recogniser of aircraft."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from ..._core.arrays import Array, real
from .. import _storage
from .._network import Network
from .._pictures import each_picture
from . import _descriptors as descriptors, _outlines as outlines
from ._silhouettes import SIDE, Craft, is_whole, normalize

METHODS = ("outline", "paper", "hu", "eigencrafts")
UNKNOWN = "unknown"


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


@dataclass(frozen=True, eq=False)
class Model:
    """What `train` and `load` return. It holds each training picture, normalised, and its name."""

    method: str
    names: tuple[str, ...]
    crafts: tuple[Craft, ...]
    bands: int
    eigencrafts: Array | None = None
    network: Network | None = None

    def predict(self, images: Iterable[ArrayLike], *, limit: float | None = None) -> list[str]:
        """Return the name for each picture. `limit` is as for `identify`."""
        numbered = enumerate(each_picture(images, "images"))
        return [self.identify(x, limit=limit, name=f"images[{i}]").name for i, x in numbered]

    def identify(
        self, image: ArrayLike, *, limit: float | None = None, name: str = "image"
    ) -> Answer:
        """Recognise one picture. Errors call it `name`.

        The answer is "unknown" if there is no object, or if the mismatch is above `limit`. That is
        2 by default for the outline method; the others have no limit unless one is given.
        """
        if limit is None:
            limit = outlines.LIMIT if self.method == "outline" else np.inf
        elif limit != np.inf:
            limit = real(limit, "limit", least=0)
        if (craft := normalize(image, name)) is None:
            return Answer(UNKNOWN, None, None)
        mismatches = self.mismatches(craft)
        best = int(mismatches.argmin())
        answer = self.names[best] if mismatches[best] <= limit else UNKNOWN
        return Answer(answer, best, float(mismatches[best]))

    def mismatches(self, craft: Craft) -> Array:
        """Return how badly each training picture fits.

        :meta private:
        """
        if self.method == "outline":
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
        cover, grey = (np.stack(layers) for layers in zip(*self.crafts, strict=True))
        arrays: dict[str, Any] = {"method": self.method, "names": self.names, "bands": self.bands}
        arrays |= {"cover": cover, "grey": grey, "has_network": self.network is not None}
        if self.network:
            arrays |= self.network.arrays("network_")
        if self.eigencrafts is not None:
            arrays["eigencrafts"] = self.eigencrafts
        _storage.save(path, "aircraft", arrays)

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
    layers = (stored.array(name, "u", len(names), SIDE, SIDE) for name in Craft._fields)
    crafts, bands = tuple(map(Craft, *layers)), int(stored.array("bands", "i"))
    if not (all(map(is_whole, crafts)) and 1 <= bands <= 256):
        raise ValueError("its pictures or bands are not as they were saved")
    axes = network = None
    if method == "eigencrafts":
        axes = stored.array("eigencrafts", "f", None, descriptors.PIXELS)
    if stored.array("has_network", "b"):
        features = 2 * bands if axes is None else len(axes)
        network = Network.restore(stored, "network_", features, len(set(names)))
    return Model(method, names, crafts, bands, axes, network)
