"""Looking at a picture at each of its scales."""

from typing import NamedTuple

from ..._core.arrays import Array
from .._progress import Progress, tracked
from ._cepstrum import Evidence
from ._features import describe
from ._tiles import halved

_LEAST_SIDE = 112  # of a halved picture: the smallest view that the networks train on


class Look(NamedTuple):
    """What a picture shows at one scale."""

    factor: int  # how many times shorter than the picture's own its sides are
    pixels: int  # at this scale
    features: Array
    spectrum: Array


def look(grey: Array, method: str, edition: int, progress: Progress, threads: int) -> list[Look]:
    """Look at a picture as it is, and then at each halving of it that the model can use."""
    greys = [grey]
    while edition > 1 and method != "paper" and min(greys[-1].shape) >= 2 * _LEAST_SIDE:
        greys.append(halved(greys[-1]))

    def at(level: int) -> Look:
        evidence = Evidence(greys[level])
        features = describe(greys[level], evidence, method, edition)
        return Look(2**level, greys[level].size, features, evidence.spectrum)

    return tracked(at, range(len(greys)), "Looking", progress, threads)
