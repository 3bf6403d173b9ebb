"""Land cover from a hyperspectral cube and a few labelled pixels. See docs/hyperspectral.md."""

from .accuracy import Accuracy, assess, split
from .classification import Classification, Features, classify, describe

__all__ = ["Accuracy", "Classification", "Features", "assess", "classify", "describe", "split"]
