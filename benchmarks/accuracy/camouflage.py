"""Whether the scores can be trusted, and how designs do on photographs that they haven't seen."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.accuracy import camouflage_search, data_folder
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
SHOWN = [0, -1]  # of a score's fields: color and overall


def surface(file: Path) -> Surface:
    rgb = np.asarray(Image.open(file).convert("RGB"))
    used = np.ones(rgb.shape[:2], bool)
    used[WATERMARK if len(rgb) <= 200 else np.s_[: round(SKY.get(file.stem, 0) * len(rgb))]] = False
    return Surface.checked(rgb, used, None, file.name)


def look(rgb: Array, method: str) -> Look:
    return Look.of(Surface.checked(rgb, None, 1, "pattern"), method)


@functools.cache
def photographs(data: Path) -> dict[str, list[Surface]]:
    return {t: [*map(surface, sorted((data / "terrain" / t).iterdir()))] for t in TERRAINS}


@functools.cache
def designed(terrains: tuple[tuple[Surface, ...], ...], method: str, forgive: bool) -> Array:
    """A design from the photographs of some terrains, which count equally."""
    return design_for(
        [*itertools.chain(*terrains)],
        size=(512, 512),
        colors=8,
        weights=[1 / len(own) for own in terrains for _ in own],
        method=method,
        forgive_exposure=forgive,
        rng=0,
        progress=None,
        workers=None,
    ).image


def without(photos: list[Surface], number: int) -> tuple[Surface, ...]:
    return (*photos[:number], *photos[number + 1 :])


class Study:
    """The fabrics and designs, under one way of scoring."""

    def __init__(self, data: Path, method: str, forgive: bool = False) -> None:
        self.method, self.forgive, self.photos = method, forgive, photographs(data)
        self.looks = {t: [Look.of(s, method) for s in own] for t, own in self.photos.items()}
        files = sorted((data / "camouflage_fabric").glob("*/*.jpg"))
        files = [file for file in files if file.parent.name in TERRAINS]
        kinds = np.array([file.parent.name for file in files])
        self.matching = kinds[:, None] == list(TERRAINS.values())  # (fabrics, terrains)
        self.fabrics = np.array([self.scores(Look.of(surface(file), method)) for file in files])

    def mean_score(self, pairs: Iterable[tuple[Look, Look]]) -> Array:
        found = [pattern.against(ground, self.forgive) for pattern, ground in pairs]
        return np.array(found, float).mean(axis=0)

    def scores(self, pattern: Look) -> Array:
        """Return (terrains, scores), as means over each terrain's photographs."""
        pairs = (itertools.product([pattern], own) for own in self.looks.values())
        return np.array([*map(self.mean_score, pairs)])

    def worst_cast(self) -> Array:
        """Each score's least, for a photograph against itself with ±3 on any channels."""
        found = []
        for photo in itertools.chain(*self.photos.values()):
            rgb = photo.sample.reshape(64, -1, 3)
            own = look(rgb, self.method)
            for cast in itertools.product((-3, 0, 3), repeat=3):
                shifted = look((rgb + np.array(cast)).clip(0, 255).astype(np.uint8), self.method)
                found.append(shifted.against(own, self.forgive))
        return np.array(found, float).min(axis=0)

    def own_terrain_first(self, field: int) -> int:
        best = self.fabrics[..., field].argmax(axis=1)
        return int(self.matching[np.arange(len(best)), best].sum())

    def own_fabric_first(self, field: int) -> float:
        """How often, on a terrain, a fabric made for it beats one that was not."""
        terrains = zip(self.fabrics[..., field].T, self.matching.T, strict=True)
        return float(np.mean([np.mean(x[own][:, None] > x[~own]) for x, own in terrains]))

    def trust(self) -> list[str]:
        cast = self.worst_cast()
        return [
            " / ".join(f"{cast[field]:.2f}" for field in SHOWN),
            " / ".join(f"{self.own_fabric_first(field):.0%}" for field in SHOWN),
            " / ".join(f"{self.own_terrain_first(field)}" for field in SHOWN),
        ]

    def held_out(self, method: str) -> Array:
        """Each photograph is scored against a design from the others of its terrain."""
        forgive, means = self.forgive and method == "robust", []
        for own, looks in zip(self.photos.values(), self.looks.values(), strict=True):
            tiles = [designed((without(own, n),), method, forgive) for n in range(len(own))]
            designs = [look(tile, self.method) for tile in tiles]
            means.append(self.mean_score(zip(designs, looks, strict=True)))
        return np.array(means)

    def one_for_all(self) -> Array:
        """A design from every terrain, less one photograph of each, is scored against those."""
        designs = []
        for n in range(4):
            sources = tuple(without(own, n) for own in self.photos.values())
            designs.append(look(designed(sources, "robust", self.forgive), self.method))
        pairs = (zip(designs, looks, strict=False) for looks in self.looks.values())
        return np.array([*map(self.mean_score, pairs)])

    def patterns(self) -> Iterator[tuple[str, Array]]:
        matching = [self.fabrics[own, n] for n, own in enumerate(self.matching.T)]
        yield "Random noise", self.scores(look(noise(), self.method))
        yield "The worst matching fabric", np.array([own.min(axis=0) for own in matching])
        yield "Matching fabrics, mean", np.array([own.mean(axis=0) for own in matching])
        yield "The paper's design", self.held_out("paper")
        yield "**The default design**", self.held_out("robust")
        if self.method == "robust":
            yield "One default design for all", self.one_for_all()


def main() -> None:
    data = data_folder(__doc__)
    print(camouflage_search.report(data / "butterfly_search"), end="\n\n", flush=True)
    studies = {
        "**Default**": Study(data, "robust"),
        "Forgiving exposure": Study(data, "robust", forgive=True),
        "The paper": Study(data, "paper"),
    }
    header = "Colour / overall | Lowest under a cast | Right fabric | Right terrain, of 16"
    print(table(header, ([name, *study.trust()] for name, study in studies.items())), end="\n\n")
    for title, study in studies.items():
        rows = (
            [name, *(" / ".join(f"{x:.2f}" for x in t[SHOWN]) for t in found)]
            for name, found in study.patterns()
        )
        print(table(" | ".join([title, *TERRAINS]), rows), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
