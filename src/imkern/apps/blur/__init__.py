"""The kind of blur in photographs of barcodes and QR codes. See docs/blur.md."""

from .curvelet_features import curvelet_features
from .model import Diagnosis, Model, load
from .synthesis import KINDS, Blur, synthesize
from .training import train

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
