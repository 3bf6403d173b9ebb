"""The kind of blur in photographs, such as those of barcodes and QR codes. See docs/blur.md."""

from ..._core.pickles import keep_old_names as _keep_old_names
from ._curvelet_features import curvelet_features
from ._model import Diagnosis, Model, load
from ._synthesis import KINDS, Blur, synthesize
from ._training import train

__all__ = [
    "KINDS",
    "Blur",
    "Diagnosis",
    "Model",
    "curvelet_features",
    "load",
    "synthesize",
    "train",
]

_keep_old_names(__name__, "model", "synthesis")
