from . import apps as apps
from . import compat as compat
from . import dask as dask
from . import jit as jit
from . import reference
from ._core.arrays import TooLargeError
from ._core.runtime import __version__, info
from .clustering._api import assign, kmeans
from .clustering._results import KMeansResult
from .curvelets._api import Curvelet
from .curvelets._denoising import curvelet_denoise
from .curvelets._results import Coefficients, Wedge
from .histograms._api import histogram, histogramdd, hsv_histogram
from .moments._api import isodensity_moments
from .morphology._api import closing, dilate, erode, opening, reconstruct
from .morphology._connected import (
    closing_by_reconstruction,
    fill_holes,
    h_maxima,
    h_minima,
    opening_by_reconstruction,
    suppress_maxima,
    suppress_minima,
)
from .morphology._footprints import disk, line
from .morphology._profiles import differential_profile, directional_profile, profile
from .texture._api import FEATURE_SETS, glcm, glcm_features, haralick, quantize, texture_map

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
