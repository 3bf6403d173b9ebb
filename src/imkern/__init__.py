"""Fast, exact image-analysis kernels for NumPy arrays."""

from . import reference
from ._checks.arrays import TooLargeError
from ._results import Coefficients, KMeansResult, Wedge
from ._runtime import __version__, info
from .clustering import assign, kmeans
from .curvelets import Curvelet
from .histograms import histogram, histogramdd, hsv_histogram
from .morphology import reconstruct
from .texture import glcm, quantize

__all__ = [
    "Coefficients",
    "Curvelet",
    "KMeansResult",
    "TooLargeError",
    "Wedge",
    "__version__",
    "assign",
    "glcm",
    "histogram",
    "histogramdd",
    "hsv_histogram",
    "info",
    "kmeans",
    "quantize",
    "reconstruct",
    "reference",
]
