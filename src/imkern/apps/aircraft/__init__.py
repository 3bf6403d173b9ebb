"""Recognising aircraft from above. See docs/aircraft.md."""

from ..._core.pickles import keep_old_names as _keep_old_names
from ._model import UNKNOWN, Answer, Model, load
from ._training import train

__all__ = ["UNKNOWN", "Answer", "Model", "load", "train"]

_keep_old_names(__name__, "model", "outlines", "silhouettes")
