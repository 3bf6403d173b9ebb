"""Every kernel in plain NumPy, written to be read.

These are the definitions that the fast kernels are tested against. They take the same arguments and
raise the same errors; `workers` is checked and then ignored.
"""

from .clustering import assign, kmeans
from .curvelets import Curvelet
from .histograms import histogram, histogramdd, hsv_histogram
from .morphology import reconstruct
from .texture import glcm, quantize

__all__ = [
    "Curvelet",
    "assign",
    "glcm",
    "histogram",
    "histogramdd",
    "hsv_histogram",
    "kmeans",
    "quantize",
    "reconstruct",
]
