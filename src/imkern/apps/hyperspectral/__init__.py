"""Land cover from a hyperspectral cube and a few labelled pixels. See docs/hyperspectral.md."""

from ..._core.pickles import keep_old_names as _keep_old_names
from ._accuracy import Accuracy, assess, split
from ._classification import Classification, Features, classify, describe

__all__ = ["Accuracy", "Classification", "Features", "assess", "classify", "describe", "split"]

_keep_old_names(__name__, "accuracy", "classification", "smoothing")
