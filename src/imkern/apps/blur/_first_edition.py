"""How models first saved in format 1 reach their answers, which must never change.

They judge a picture at its own scale alone, and give every size that its kind of blur has.
"""

from ..._core.arrays import Array
from ._cases import CASES_TO_KINDS, FIRST_EDITION_CASES
from ._sizes import Sizes, any_radius, find_dip

# Mild blur counts for less, since at its mildest it looks like a soft lens.
_WEIGHTS = (1, 1, 1, 1, 0.6, 0.6)


def kind_probabilities(cases: Array) -> Array:
    odds = (cases * _WEIGHTS) @ CASES_TO_KINDS[:FIRST_EDITION_CASES]
    return odds / odds.sum()


def sizes(kind: str, spectrum: Array) -> Sizes:
    radius = any_radius(spectrum) if kind in ("defocus", "combined") else None
    if kind not in ("motion", "combined"):
        return Sizes(None, None, radius)
    dip = find_dip(spectrum, defocused=kind == "combined")
    return Sizes(dip.length, dip.angle, radius)
