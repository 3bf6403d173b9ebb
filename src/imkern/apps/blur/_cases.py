"""What the networks tell apart: a kind of blur, in one of four forms."""

from typing import Literal, NamedTuple

import numpy as np

from ..._core.arrays import Array
from ._synthesis import KINDS

# ideal:     a straight motion of 7 to 25 pixels, an even disk of radius 3 to 10, both or neither
# rough:     as large as that, but shaped as hands and lenses make it
# mild:      rough, and so small that it is close to a soft lens
# oversized: too large to be judged at this scale
Form = Literal["ideal", "rough", "mild", "oversized"]


class Case(NamedTuple):
    kind: str
    form: Form


# Saved models depend on this order. Those of the first edition have the first six.
CASES = (
    Case("sharp", "ideal"),
    Case("motion", "ideal"),
    Case("defocus", "ideal"),
    Case("combined", "ideal"),
    Case("motion", "mild"),
    Case("defocus", "mild"),
    Case("motion", "rough"),
    Case("defocus", "rough"),
    Case("motion", "oversized"),
    Case("defocus", "oversized"),
    Case("combined", "oversized"),
)
FIRST_EDITION_CASES = 6

# Multiplies the probabilities of the cases to give those of the kinds.
CASES_TO_KINDS = np.array([np.equal(KINDS, case.kind) for case in CASES], float)


def of_form(form: Form) -> Array:
    """Return whether each case has this form."""
    return np.array([case.form == form for case in CASES])
