"""Land cover from a hyperspectral cube and a few labelled pixels. See docs/hyperspectral.md."""

from ..._core.pickles import keep_old_names as _keep_old_names
from ._accuracy import Accuracy, assess
from ._classification import Classification, Features, classify, describe
from ._labels import split
from ._model import Model, load
from ._training import train

__all__ = [
    "Accuracy",
    "Classification",
    "Features",
    "Model",
    "assess",
    "classify",
    "describe",
    "load",
    "split",
    "train",
]

_keep_old_names(__name__, "accuracy", "classification", "smoothing")
