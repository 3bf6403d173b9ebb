"""Accuracy of each method on the 59 cut-outs, and how often the default says "unknown"."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

from benchmarks.accuracy import data_folder
from benchmarks.accuracy.poses import pose
from benchmarks.tables import table
from imkern._core.arrays import Array
from imkern.apps import aircraft
from imkern.apps._pictures import check_picture
from imkern.apps.aircraft._ground import silhouette
from imkern.apps.aircraft._outlines import LIMIT
from imkern.apps.aircraft._silhouettes import Craft
from imkern.apps.aircraft._training import Lesson, Recipe

POSES = 5
CHANGES: dict[str, dict[str, Any]] = {
    "Turned, scaled": {},
    "+ noise": {"noise": 10},
    "+ gain": {"noise": 10, "gain": True},
    "+ a tenth cut": {"noise": 10, "gain": True, "cut": 0.1},
    "Gain, on a ground": {"noise": 10, "gain": True, "ground": True},
}
VARIANTS = {
    "Area and μ20+μ02, network (`paper`)": ("paper", True),
    "Area and μ20+μ02, nearest": ("paper", False),
    "Hu, network": ("hu", True),
    "Hu, nearest": ("hu", False),
    "Eigencrafts, network": ("eigencrafts", True),
    "Eigencrafts, nearest": ("eigencrafts", False),
    "**Default**": ("outline", False),
}
SAME_AIRFRAME = 0.3  # two pictures that fit better than this are held out together


class Study:
    def __init__(self, cutouts: list[Array], types: list[str]) -> None:
        self.rng, self.types = np.random.default_rng(0), np.array(types)
        self.cutouts = cutouts
        self.crafts = [find(cutout) for cutout in cutouts]
        self.posed = {
            title: [find(pose(x, self.rng, **change)) for x in cutouts * POSES]
            for title, change in CHANGES.items()
        }
        self.numbers = np.arange(len(cutouts))
        model = self.train("outline", False, self.numbers >= 0, self.numbers)
        self.twins = np.array([model.mismatches(craft) < SAME_AIRFRAME for craft in self.crafts])
        self.twins |= self.twins.T

    def train(
        self, method: str, network: bool, used: Array, names: Array, bands: int = 8
    ) -> aircraft.Model:
        lessons = [Lesson(self.crafts[number]) for number in self.numbers[used]]
        return Recipe(method, network, bands).train(lessons, names[used].astype(str), self.rng)

    def identity(self, model: aircraft.Model, title: str) -> str:
        answers = [answer(model, craft) for craft in self.posed[title]]
        return percent(answers == np.tile(self.numbers, POSES).astype(str))

    def type_(self, method: str, network: bool) -> str:
        """Each picture's airframe is left out. A network is trained once for a sixth of them."""
        right = []
        for fold in range(folds := 6 if network else len(self.numbers)):
            held = self.numbers[fold::folds]
            model = self.train(method, network, ~self.twins[held].any(axis=0), self.types)
            for number in held:
                posed = self.posed["+ gain"][number :: len(self.numbers)]
                right += [answer(model, craft) == self.types[number] for craft in posed]
        return percent(right)

    def methods(self) -> Iterator[list[str]]:
        for name, (method, network) in VARIANTS.items():
            model = self.train(method, network, self.numbers >= 0, self.numbers)
            yield [name, *(self.identity(model, t) for t in CHANGES), self.type_(method, network)]

    def over_bands(self, counts: list[int]) -> Iterator[list[str]]:
        for name, method in [("Area and μ20+μ02", "paper"), ("Hu", "hu")]:
            models = (self.train(method, False, self.numbers >= 0, self.numbers, n) for n in counts)
            yield [name, *(self.identity(model, "+ noise") for model in models)]

    def unknowns(self) -> Iterator[list[str]]:
        """The share that is called unknown at each limit."""
        everything = aircraft.train(self.cutouts, self.types.astype(str))
        rng = np.random.default_rng(0)
        noise = rng.normal(size=(100, 120, 120)) * np.outer(*[np.hanning(120)] * 2)
        hills = [ndimage.gaussian_filter(field, rng.uniform(4, 16)) for field in noise]
        blobs = [np.pad(hill > 0.3 * hill.max(), 9) for hill in hills]

        def without(kept: Array) -> list[float]:
            models = (self.train("outline", False, used, self.types) for used in kept)
            return [m.mismatches(c).min() for m, c in zip(models, self.crafts, strict=True)]

        for name, least in {
            "Another airframe of a trained type": without(~self.twins),
            "An aircraft of a type left out": without(self.types[:, None] != self.types),
            "100 random blobs": [everything.identify(blob).mismatch or np.inf for blob in blobs],
        }.items():
            yield [name, *(percent(np.greater(least, limit)) for limit in (0.7, 1.2, LIMIT))]


def find(image: Array) -> Craft:
    """Every picture here has a silhouette, so the default method is the outline method."""
    craft, doubt = silhouette(check_picture(image, "image"))
    if craft is None or doubt:
        raise ValueError(f"a picture {doubt or 'shows no object'}")
    return craft


def answer(model: aircraft.Model, craft: Craft) -> str:
    mismatches = model.mismatches(craft)
    known = model.method != "outline" or mismatches.min() <= LIMIT
    return model.names[mismatches.argmin()] if known else aircraft.UNKNOWN


def percent(hits: Any) -> str:
    return f"{100 * np.mean(hits):.1f}"


def main() -> None:
    files = sorted((data_folder(__doc__) / "aircraft/no-background").glob("*/*.png"))
    cutouts = [np.asarray(Image.open(file).convert("RGBA")) for file in files]
    study, bands = Study(cutouts, [file.parent.name for file in files]), [1, 2, 4, 8, 16, 32]
    print(f"{np.count_nonzero(study.twins.sum(axis=1) > 1)} pictures have a near twin\n")
    print(table(" | ".join(["%", *CHANGES, "Type"]), study.methods()), end="\n\n")
    print(table(" | ".join(["L", *map(str, bands)]), study.over_bands(bands)), end="\n\n")
    print(table(f"Called unknown, % | Limit 0.7 | 1.2 | {LIMIT} (default)", study.unknowns()))


if __name__ == "__main__":
    main()
