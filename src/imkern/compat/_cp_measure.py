"""cp_measure's own `haralick`, which from its release 0.5 takes the place of mahotas's."""

import sys

from .._core.arrays import Array
from . import mahotas
from ._declining import Declined

_TESTED_RELEASES = "0.5."  # the function is private, so that any other release may change it


def check(crop: Array, distance: int) -> None:
    if not sys.modules["cp_measure"].__version__.startswith(_TESTED_RELEASES):
        raise Declined("a release of cp_measure that imkern hasn't been compared with")


def haralick(crop: Array, distance: int) -> Array:
    return mahotas.haralick(crop, ignore_zeros=True, distance=distance)
