"""The numbers that each method gives its networks."""

import numpy as np

from ..._core.arrays import Array
from . import _cepstrum as cepstrum, _curvelet_features as curvelets
from ._tiles import busiest_window

METHODS = ("cepstrum", "cepstrum+curvelets", "paper")
EDITION = 2  # of the models that `train` makes; see _first_edition.py for the others


def feature_count(method: str, edition: int) -> int:
    own = cepstrum.FIRST_EDITION_FEATURES if edition == 1 else cepstrum.FEATURES
    return (0 if method == "paper" else own) + (0 if method == "cepstrum" else curvelets.FEATURES)


def describe(grey: Array, evidence: cepstrum.Evidence, method: str, edition: int) -> Array:
    if method == "paper":
        return curvelets.describe(grey)
    features = evidence.first_edition_features() if edition == 1 else evidence.features()
    if method == "cepstrum":
        return features
    return np.concatenate([features, curvelets.describe(busiest_window(grey, curvelets.SIDE))])
