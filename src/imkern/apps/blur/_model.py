"""A trained classifier of blur."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import length_hint
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array
from ..._core.runtime import worker_count
from .. import _storage
from .._network import Network
from .._pictures import each_picture
from .._progress import Progress, tracked_as_drawn
from . import _first_edition as first_edition, _scales as scales, _verdict as verdict
from ._cases import CASES, FIRST_EDITION_CASES
from ._features import EDITION, METHODS, feature_count
from ._scales import Look
from ._synthesis import KINDS
from ._tiles import check_photo


class Diagnosis(NamedTuple):
    """One picture's blur. The sizes are in the picture's own pixels.

    A size is None where the kind has none, and where the picture doesn't show it clearly.

    Attributes
    ----------
    kind : {"sharp", "motion", "defocus", "combined"}
    confidence : float
        The probability that the kind is right.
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
    # How it reads a picture. Pickles from before there were editions get this default.
    edition: int = 1

    @property
    def kinds(self) -> tuple[str, ...]:
        """The answers that it can give. The paper's method has no "sharp"."""
        return KINDS[1:] if self.method == "paper" else KINDS

    def predict(
        self, images: Iterable[ArrayLike], *, progress: Progress = None, workers: int | None = None
    ) -> list[str]:
        """Return the kind of blur in each picture.

        Parameters
        ----------
        images : iterable of array_like
            Only as many as there are workers are taken from it at a time.
        progress : callable, optional
            Called as ``progress(stage, done, total)``.
        workers : int, optional
            The most threads to use. The answers don't depend on it.
        """

        def kind_of(grey: Array) -> str:
            return self.kinds[self.probabilities(self._looks(grey, None, 1)).argmax()]

        threads, numbered = worker_count(workers), enumerate(each_picture(images, "images"))
        greys = (check_photo(image, f"images[{number}]") for number, image in numbered)
        total = length_hint(images)
        if progress:
            progress("Classifying", 0, total)
        return tracked_as_drawn(kind_of, greys, total, "Classifying", progress, threads)

    def diagnose(
        self,
        image: ArrayLike,
        *,
        name: str = "image",
        progress: Progress = None,
        workers: int | None = None,
    ) -> Diagnosis:
        """Return the kind of blur in one picture, and its size.

        Parameters
        ----------
        image : array_like
        name : str
            What errors call the picture.
        progress : callable, optional
            Called as ``progress(stage, done, total)``.
        workers : int, optional
            The most threads to use. The answer doesn't depend on it.
        """
        return self.judge(self._looks(check_photo(image, name), progress, worker_count(workers)))

    def judge(self, looks: list[Look]) -> Diagnosis:
        """Return the diagnosis of a picture that has been looked at.

        :meta private:
        """
        odds = self.probabilities(looks)
        kind = self.kinds[odds.argmax()]
        if self.edition == 1:
            sizes = first_edition.sizes(kind, looks[0].spectrum)
        else:
            sizes = verdict.sizes(kind, looks, self._cases(looks))
        return Diagnosis(kind, float(odds.max()), *sizes)

    def probabilities(self, looks: list[Look]) -> Array:
        """Return the probability of each of `kinds`.

        :meta private:
        """
        if self.method == "paper":
            return self._outputs(looks)[0]
        if self.edition == 1:
            return first_edition.kind_probabilities(self._outputs(looks)[0])
        return verdict.kind_probabilities(looks, self._cases(looks))

    def save(self, path: _storage.Location) -> None:
        """Write the model as plain arrays. An existing file is replaced whole or not at all."""
        arrays = {"method": self.method, "edition": self.edition, "networks": len(self.networks)}
        for number, network in enumerate(self.networks):
            arrays |= network.arrays(f"network{number}_")
        _storage.save(path, "blur", arrays)

    def _looks(self, grey: Array, progress: Progress, threads: int) -> list[Look]:
        return scales.look(grey, self.method, self.edition, progress, threads)

    def _outputs(self, looks: list[Look]) -> Array:
        """The networks' mean probabilities, a row for each look."""
        features = np.array([look.features for look in looks])
        return np.mean([network.probabilities(features) for network in self.networks], axis=0)

    def _cases(self, looks: list[Look]) -> Array:
        """The probability of each of CASES, a row for each look. The paper's method has none."""
        return np.zeros((1, len(CASES))) if self.method == "paper" else self._outputs(looks)


def load(path: _storage.Location) -> Model:
    """Read what `Model.save` wrote. A damaged or newer file raises ValueError."""

    def build(stored: _storage.Stored) -> Model:
        method = stored.word("method", METHODS)
        edition = 1 if stored.version == 1 else int(stored.array("edition", "i"))
        if not 1 <= edition <= EDITION:
            raise ValueError(f"its edition is {edition}")
        cases = FIRST_EDITION_CASES if edition == 1 else len(CASES)
        sizes = feature_count(method, edition), 3 if method == "paper" else cases
        numbers = range(max(1, int(stored.array("networks", "i"))))
        networks = tuple(Network.restore(stored, f"network{n}_", *sizes) for n in numbers)
        return Model(method, networks, edition)

    return _storage.load(path, "blur", build)
