"""Every kernel in plain NumPy, written to be read.

These are the definitions that the fast kernels are tested against. They take the same arguments and
raise the same errors; `workers` is checked and then ignored.
"""

from ..footprints import disk, line
from .clustering import assign, kmeans
from .connected import (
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
from .curvelets import Curvelet
from .denoising import curvelet_denoise
from .features import glcm_features, haralick, texture_map
from .histograms import histogram, histogramdd, hsv_histogram
from .moments import isodensity_moments
from .morphology import closing, dilate, erode, opening, reconstruct
from .texture import glcm, quantize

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
