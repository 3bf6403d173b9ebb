"""Every kernel in plain NumPy, written to be read.

These are the definitions that the fast kernels are tested against. They take the same arguments and
raise the same errors; `workers` is checked and then ignored.
"""

import sys as _sys

from .clustering._reference import assign as assign, kmeans as kmeans
from .curvelets._reference import Curvelet as Curvelet
from .curvelets._reference_denoising import curvelet_denoise as curvelet_denoise
from .histograms._reference import (
    histogram as histogram,
    histogramdd as histogramdd,
    hsv_histogram as hsv_histogram,
)
from .moments._reference import isodensity_moments as isodensity_moments
from .morphology._reference import (
    closing as closing,
    dilate as dilate,
    disk as disk,
    erode as erode,
    line as line,
    opening as opening,
    reconstruct as reconstruct,
)
from .morphology._reference_connected import (
    closing_by_reconstruction as closing_by_reconstruction,
    differential_profile as differential_profile,
    directional_profile as directional_profile,
    fill_holes as fill_holes,
    h_maxima as h_maxima,
    h_minima as h_minima,
    opening_by_reconstruction as opening_by_reconstruction,
    profile as profile,
    suppress_maxima as suppress_maxima,
    suppress_minima as suppress_minima,
)
from .texture._reference import glcm as glcm, quantize as quantize
from .texture._reference_features import (
    glcm_features as glcm_features,
    haralick as haralick,
    texture_map as texture_map,
)

__all__ = [name for name in dir() if not name.startswith("_")]

# Where pickles from imkern 0.2 look for the reference's plans.
_sys.modules[f"{__name__}.curvelets"] = _sys.modules[Curvelet.__module__]
