"""One answer from the networks' opinions of a picture at all its scales.

Halving a picture halves its blur. So a real blur tells one story from scale to scale:

    oversized -> fitting -> mild -> sharp

and keeps its kind all the way. Noise, compression or a scene's own lines can mislead the networks
at one scale, but seldom tell such a story. The scales are therefore read as a hidden Markov chain.
"""

import numpy as np

from ..._core.arrays import Array
from ._cases import CASES, Case, of_form
from ._scales import Look
from ._sizes import Sizes, find_dip, find_rings
from ._synthesis import KINDS

# The chain's states, and the chances of each state at the next scale. A fitting blur spans two
# octaves of size, so it still fits half of the time. A halved combined blur can pass for either
# of its parts, and its row adds up to 1.5 so that it doesn't lose by being spread so thin.
_NEXT: dict[str, dict[str, float]] = {
    "sharp": {"sharp": 1},
    "mild motion": {"sharp": 0.8, "mild motion": 0.2},
    "motion": {"mild motion": 0.5, "motion": 0.5},
    "oversized motion": {"motion": 0.6, "oversized motion": 0.4},
    "mild defocus": {"sharp": 0.8, "mild defocus": 0.2},
    "defocus": {"mild defocus": 0.5, "defocus": 0.5},
    "oversized defocus": {"defocus": 0.6, "oversized defocus": 0.4},
    "combined": {
        "combined": 0.45,
        "defocus": 0.375,
        "mild defocus": 0.3,
        "motion": 0.225,
        "mild motion": 0.15,
    },
    "oversized combined": {
        "combined": 0.6,
        "oversized combined": 0.2,
        "defocus": 0.1,
        "motion": 0.1,
    },
}
_STATES = list(_NEXT)
_STEPS = np.array([[_NEXT[state].get(after, 0) for after in _STATES] for state in _STATES])
_STATE_OF_CASE = [kind if form in ("ideal", "rough") else f"{form} {kind}" for kind, form in CASES]
_CASES_TO_STATES = np.equal.outer(_STATE_OF_CASE, _STATES)
_STATES_TO_KINDS = np.equal.outer([state.split()[-1] for state in _STATES], KINDS)
_SHARP = _STATES.index("sharp")
_NOT_COMBINED = np.array(["combined" not in state for state in _STATES])

# The networks train on more faint and odd blurs than are met in use, and these correct for that.
_ROUGH_WEIGHT = 0.6
_WEIGHTS_OF_CASES = {
    Case("sharp", "ideal"): 1.5,
    Case("motion", "rough"): _ROUGH_WEIGHT,
    Case("defocus", "rough"): _ROUGH_WEIGHT,
    Case("combined", "oversized"): 0.3,
}
_WEIGHTS = np.array([_WEIGHTS_OF_CASES.get(case, 1) for case in CASES])

_DOUBT = 0.01  # the chance left to every state, so that no one scale can rule it out
# A scale with more pixels than a screen shows is full of the camera's own noise and processing.
# There the states other than "combined" get more doubt, and mild softness may pass for sharp.
_MANY_PIXELS = 2_000_000
_MORE_DOUBT = 0.1
# With the doubts, answers were right more often than they claimed. This power narrows the gap.
_SHARPENING = 1.25

# How clearly a size must show, in a blur of any shape and in one that is surely ideal.
_LEAST_DEPTH = (0.2, 0.02)  # of a defocus's rings
_LEAST_LEAD = (1.6, 1.1)  # of a motion's dip
_LEAST_LEAD_UNDER_DEFOCUS = 1.45
_SAME_DIP = 0.2  # two dips are one if they differ by less than this share of their length


def kind_probabilities(looks: list[Look], cases: Array) -> Array:
    """Return the probability of each of KINDS. `cases` has a row for each look."""
    weighted = cases * _WEIGHTS
    weighted /= weighted.sum(axis=1, keepdims=True)

    support = np.ones(len(_STATES))  # for each state, from this scale and the coarser ones
    for look, chances in zip(looks[::-1], weighted[::-1], strict=True):
        opinion = chances @ _CASES_TO_STATES + _DOUBT
        if look.pixels > _MANY_PIXELS:
            opinion += _MORE_DOUBT * _NOT_COMBINED
            opinion[_SHARP] += chances @ of_form("mild")
        support = opinion * (_STEPS @ support)
    odds = (support @ _STATES_TO_KINDS) ** _SHARPENING
    return odds / odds.sum()


def sizes(kind: str, looks: list[Look], cases: Array) -> Sizes:
    """Return the sizes that this kind of blur has, and that show at a scale where it fits."""
    fitting = _fitting(kind, looks, cases)
    radius = _radius(fitting) if kind in ("defocus", "combined") else None
    if kind not in ("motion", "combined"):
        return Sizes(None, None, radius)
    length, angle = _motion(fitting, defocused=kind == "combined")
    return Sizes(length, angle, radius)


def _radius(fitting: list[tuple[Look, float]]) -> float | None:
    """The radius at the finest scale that shows rings."""
    for look, ideal in fitting:
        rings = find_rings(look.spectrum)
        # A code's own squares ripple in a few directions, so a disk that may be rough must pass
        # by the lesser of its two depths. An ideal one may pass by the greater.
        depth = np.interp(ideal, (0, 1), sorted(rings.depths))
        if depth > np.interp(ideal, (0, 1), _LEAST_DEPTH):
            return rings.radius * look.factor
    return None


def _motion(
    fitting: list[tuple[Look, float]], *, defocused: bool
) -> tuple[float, float] | tuple[None, None]:
    """The length and angle of the clearest dip, since a code's own spacing can leave one too."""
    found = []
    for look, ideal in fitting:
        dip = find_dip(look.spectrum, defocused=defocused)
        least = _LEAST_LEAD_UNDER_DEFOCUS if defocused else np.interp(ideal, (0, 1), _LEAST_LEAD)
        if dip.lead > least:
            found.append(dip._replace(length=dip.length * look.factor))
    if not found:
        return None, None
    clearest = max(found, key=lambda dip: dip.lead)
    # Where several scales show that same dip, the finest measures it best.
    finest = next(
        dip
        for dip in found
        if abs(dip.length / clearest.length - 1) < _SAME_DIP
        and abs(np.sin(dip.angle - clearest.angle)) < _SAME_DIP
    )
    return finest.length, finest.angle


def _fitting(kind: str, looks: list[Look], cases: Array) -> list[tuple[Look, float]]:
    """The looks in which a size can be measured, each with the chance that the blur is ideal.

    At a finer scale, what seems to be a size is often the grid of a JPEG. At a coarser one, it is
    often the spacing of a code's bars.
    """
    of_kind = np.array([case.kind == kind for case in CASES])
    blurred = np.array([case.kind != "sharp" for case in CASES])
    oversized = cases @ of_form("oversized")
    fits = cases @ (blurred & (of_form("ideal") | of_form("rough")))
    ideal = cases @ (of_kind & of_form("ideal"))
    first = next((level for level in range(len(looks)) if oversized[level] < 0.5), len(looks) - 1)
    coarser = [level for level in range(first + 1, len(looks)) if fits[level] > 0.5]
    levels = [first, *coarser[:2]]
    return [(looks[level], float(ideal[level])) for level in levels]
