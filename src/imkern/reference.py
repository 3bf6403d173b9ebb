"""Every kernel in plain NumPy, written to be read.

These are the definitions that the fast kernels are tested against. They take the same arguments and
raise the same errors; `workers` is checked and then ignored.
"""

import sys as _sys

from .clustering._reference import assign, kmeans
from .curvelets._reference import Curvelet
from .curvelets._reference_denoising import curvelet_denoise
from .histograms._reference import histogram, histogramdd, hsv_histogram
from .moments._reference import isodensity_moments
from .morphology._footprints import disk, line
from .morphology._reference import closing, dilate, erode, opening, reconstruct
from .morphology._reference_connected import (
    closing_by_reconstruction,
    differential_profile,
    directional_profile,
    fill_holes,
    h_maxima,
    h_minima,
    opening_by_reconstruction,
    profile,
    suppress_maxima,
    suppress_minima,
)
from .texture._reference import glcm, quantize
from .texture._reference_features import glcm_features, haralick, texture_map

__all__ = [
    "Curvelet",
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
    "isodensity_moments",
    "kmeans",
    "line",
    "opening",
    "opening_by_reconstruction",
    "profile",
    "quantize",
    "reconstruct",
    "suppress_maxima",
    "suppress_minima",
    "texture_map",
]

# Where pickles from imkern 0.2 look for the reference's plans.
_sys.modules[f"{__name__}.curvelets"] = _sys.modules[Curvelet.__module__]
