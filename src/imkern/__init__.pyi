from . import apps as apps
from . import compat as compat
from . import dask as dask
from . import jit as jit
from . import reference
from ._checks.arrays import TooLargeError
from ._results import Coefficients, KMeansResult, Wedge
from ._runtime import __version__, info
from .clustering import assign, kmeans
from .connected import (
    closing_by_reconstruction,
    fill_holes,
    h_maxima,
    h_minima,
    opening_by_reconstruction,
    suppress_maxima,
    suppress_minima,
)
from .curvelets import Curvelet
from .denoising import curvelet_denoise
from .footprints import disk, line
from .histograms import histogram, histogramdd, hsv_histogram
from .moments import isodensity_moments
from .morphology import closing, dilate, erode, opening, reconstruct
from .profiles import differential_profile, directional_profile, profile
from .texture import FEATURE_SETS, glcm, glcm_features, haralick, quantize, texture_map

__all__ = [
    "FEATURE_SETS",
    "Coefficients",
    "Curvelet",
    "KMeansResult",
    "TooLargeError",
    "Wedge",
    "__version__",
    "assign",
    "closing",
    "closing_by_reconstruction",
    "curvelet_denoise",
    "differential_profile",
    "dilate",
    "directional_profile",
    "disk",
    "erode",
    "fill_holes",
    "glcm",
    "glcm_features",
    "h_maxima",
    "h_minima",
    "haralick",
    "histogram",
    "histogramdd",
    "hsv_histogram",
    "info",
    "isodensity_moments",
    "kmeans",
    "line",
    "opening",
    "opening_by_reconstruction",
    "profile",
    "quantize",
    "reconstruct",
    "reference",
    "suppress_maxima",
    "suppress_minima",
    "texture_map",
]
