"""Whether the scores can be trusted, and how designs do on photographs that they haven't seen."""

import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.accuracy import data_folder
from benchmarks.tables import table
from imkern._core.arrays import Array
from imkern.apps.camouflage._designing import design_for
from imkern.apps.camouflage._scoring import Look, noise
from imkern.apps.camouflage._surfaces import Surface

# Each terrain, and the fabrics that match it.
TERRAINS = {"woodland": "woodland", "sand": "desert", "desert": "desert", "snow": "snow"}
# The share of each photograph's top that is sky, as model-labelled.
SKY = {"desert_1": 0.2, "desert_2": 0.5, "desert_4": 0.12, "snow_1": 0.3, "snow_2": 0.6}
SKY |= {"snow_4": 0.38, "sand_1": 0.25, "sand_2": 0.3, "sand_3": 0.48, "sand_4": 0.28}
WATERMARK = np.s_[88:112]


def surface(file: Path) -> Surface:
    rgb = np.asarray(Image.open(file).convert("RGB"))
    used = np.ones(rgb.shape[:2], bool)
    used[WATERMARK if len(rgb) <= 200 else np.s_[: round(SKY.get(file.stem, 0) * len(rgb))]] = False
    return Surface.checked(rgb, used, None, file.name)


def look(rgb: Array, method: str) -> Look:
    return Look.of(Surface.checked(rgb, None, 1, "pattern"), method)


class Study:
    def __init__(self, data: Path, method: str) -> None:
        self.method = method
        self.photos = {
            t: [*map(surface, sorted((data / "terrain" / t).iterdir()))] for t in TERRAINS
        }
        self.looks = {t: [Look.of(s, method) for s in own] for t, own in self.photos.items()}
        files = sorted((data / "camouflage_fabric").glob("*/*.jpg"))
        files = [file for file in files if file.parent.name in TERRAINS]
        self.kinds = np.array([file.parent.name for file in files])
        self.fabrics = np.array([self.scores(Look.of(surface(file), method)) for file in files])

    def scores(self, pattern: Look) -> Array:
        """Return (terrains, scores), as means over each terrain's photographs."""
        found = ([pattern.against(ground) for ground in own] for own in self.looks.values())
        return np.array([np.array(own, float).mean(axis=0) for own in found])

    def worst_cast(self) -> float:
        """The least colour score of a photograph against itself with ±3 on any channels."""
        least = 1.0
        for photo in itertools.chain(*self.photos.values()):
            rgb = photo.sample.reshape(64, -1, 3)
            own = look(rgb, self.method)
            for cast in itertools.product((-3, 0, 3), repeat=3):
                shifted = look((rgb + np.array(cast)).clip(0, 255).astype(np.uint8), self.method)
                least = min(least, shifted.against(own).color)
        return least

    def trust(self) -> list[str]:
        first = np.array(list(TERRAINS.values()))[self.fabrics.argmax(axis=1)]
        right = (first == self.kinds[:, None]).sum(axis=0)
        return [f"{self.worst_cast():.2f}", *(f"{right[n]} of {len(first)}" for n in (0, 1, -1))]

    def designed(
        self, sources: list[Surface], method: str, weights: list[float] | None = None
    ) -> Look:
        pattern = design_for(
            sources, (512, 512), 8, weights, method, np.random.default_rng(0), None
        )
        return look(pattern.image, self.method)

    def held_out(self, method: str) -> Array:
        """Each photograph is scored against a design from the others of its terrain."""
        means = []
        for own, looks in zip(self.photos.values(), self.looks.values(), strict=True):
            designs = (self.designed(own[:n] + own[n + 1 :], method) for n in range(len(own)))
            means.append(np.array([*map(Look.against, designs, looks)], float).mean(axis=0))
        return np.array(means)

    def one_for_all(self) -> Array:
        """A design from every terrain, less one photograph of each, is scored against those."""
        found = []
        for n in range(4):
            sources = [own[:n] + own[n + 1 :] for own in self.photos.values()]
            weights = [1 / len(own) for own in sources for _ in own]
            pattern = self.designed([*itertools.chain(*sources)], "robust", weights)
            found.append([pattern.against(looks[n]) for looks in self.looks.values()])
        return np.array(found, float).mean(axis=0)

    def patterns(self) -> Iterator[tuple[str, Array]]:
        matching = [self.fabrics[self.kinds == kind, n] for n, kind in enumerate(TERRAINS.values())]
        yield "Random noise", self.scores(look(noise(), self.method))
        yield "The worst matching fabric", np.array([own.min(axis=0) for own in matching])
        yield "Matching fabrics, mean", np.array([own.mean(axis=0) for own in matching])
        yield "The paper's design", self.held_out("paper")
        yield "**The default design**", self.held_out("robust")
        if self.method == "robust":
            yield "One default design for all", self.one_for_all()


def main() -> None:
    data = data_folder(__doc__)
    studies = {"**Default**": Study(data, "robust"), "The paper": Study(data, "paper")}
    header = "Score | Worst cast of 3 | Own terrain first, by colour | By texture | Overall"
    print(table(header, ([name, *study.trust()] for name, study in studies.items())), end="\n\n")
    for title, study, shown in [
        ("Default: colour / overall", studies["**Default**"], [0, -1]),
        ("The paper's: colour", studies["The paper"], [0]),
    ]:
        rows = (
            [name, *(" / ".join(f"{x:.2f}" for x in t[shown]) for t in found)]
            for name, found in study.patterns()
        )
        print(table(" | ".join([title, *TERRAINS]), rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
