"""A trained classifier of blur."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array
from .. import _storage
from .._network import Network
from .._pictures import each_picture
from . import _cepstrum as cepstrum
from ._curvelet_features import FEATURES as CURVELET_FEATURES, SIDE, describe as curvelet_bands
from ._synthesis import KINDS
from ._tiles import busiest_window, check_photo
from ._variations import CASES

# Each method, and its number of features.
METHODS = {
    "cepstrum": cepstrum.FEATURES,
    "cepstrum+curvelets": cepstrum.FEATURES + CURVELET_FEATURES,
    "paper": CURVELET_FEATURES,
}
# Rough blur counts for less, since at its mildest it looks like a soft lens.
_CASES_TO_KINDS = np.array([np.equal(KINDS, kind) * (0.6 if rough else 1) for kind, rough in CASES])


class Diagnosis(NamedTuple):
    """One picture's blur. The sizes are in pixels, and None where the kind has none.

    Attributes
    ----------
    kind : {"sharp", "motion", "defocus", "combined"}
    confidence : float
        The networks' probability for that kind.
    length, angle : float or None
        The motion. The angle is in [0, π) clockwise from the horizontal, as displayed.
    radius : float or None
        The defocus.
    """

    kind: str
    confidence: float
    length: float | None
    angle: float | None
    radius: float | None


@dataclass(frozen=True, eq=False)
class Model:
    """What `train` and `load` return."""

    method: str
    networks: tuple[Network, ...]

    @property
    def kinds(self) -> tuple[str, ...]:
        """The answers that it can give. The paper's method has no "sharp"."""
        return KINDS[1:] if self.method == "paper" else KINDS

    def predict(self, images: Iterable[ArrayLike]) -> list[str]:
        """Return the kind of blur in each picture."""
        numbered = enumerate(each_picture(images, "images"))
        return [self.diagnose(image, name=f"images[{i}]").kind for i, image in numbered]

    def diagnose(self, image: ArrayLike, *, name: str = "image") -> Diagnosis:
        """Return the kind of blur in one picture, and its size. Errors call the picture `name`."""
        grey = check_photo(image, name)
        odds = self.probabilities(describe(grey, self.method))
        kind, evidence = self.kinds[odds.argmax()], cepstrum.Evidence(grey)
        radius = evidence.radius() if kind in ("defocus", "combined") else None
        moved = kind in ("motion", "combined")
        length, angle = evidence.motion(bool(radius)) if moved else (None, None)
        return Diagnosis(kind, float(odds.max()), length, angle, radius)

    def probabilities(self, features: Array) -> Array:
        """Return the probability of each of `kinds`.

        :meta private:
        """
        cases = np.mean([network.probabilities(features) for network in self.networks], axis=0)
        odds = cases if self.method == "paper" else cases @ _CASES_TO_KINDS
        return odds / odds.sum(axis=-1, keepdims=True)

    def save(self, path: _storage.Location) -> None:
        """Write the model as plain arrays. An existing file is replaced whole or not at all."""
        arrays = {"method": self.method, "networks": len(self.networks)}
        for number, network in enumerate(self.networks):
            arrays |= network.arrays(f"network{number}_")
        _storage.save(path, "blur", arrays)


def load(path: _storage.Location) -> Model:
    """Read what `Model.save` wrote. A damaged or newer file raises ValueError."""

    def build(stored: _storage.Stored) -> Model:
        method = stored.word("method", tuple(METHODS))
        sizes = METHODS[method], 3 if method == "paper" else len(CASES)
        numbers = range(max(1, int(stored.array("networks", "i"))))
        return Model(
            method, tuple(Network.restore(stored, f"network{n}_", *sizes) for n in numbers)
        )

    return _storage.load(path, "blur", build)


def describe(grey: Array, method: str) -> Array:
    if method == "paper":
        return curvelet_bands(grey)
    features = cepstrum.Evidence(grey).features()
    if method == "cepstrum":
        return features
    return np.concatenate([features, curvelet_bands(busiest_window(grey, SIDE))])
