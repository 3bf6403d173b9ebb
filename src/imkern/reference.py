"""Every kernel in plain NumPy, written to be read.

These are the definitions that the fast kernels are tested against. They take the same arguments and
raise the same errors; `workers` is checked and then ignored.
"""

import sys as _sys

from ._xarray import taking_dataarrays as _taking_dataarrays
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
    black_tophat as black_tophat,
    closing as closing,
    dilate as dilate,
    erode as erode,
    opening as opening,
    reconstruct as reconstruct,
    white_tophat as white_tophat,
)
from .morphology._reference_connected import (
    closing_by_reconstruction as closing_by_reconstruction,
    fill_holes as fill_holes,
    granularity as granularity,
    h_maxima as h_maxima,
    h_minima as h_minima,
    opening_by_reconstruction as opening_by_reconstruction,
    regional_maxima as regional_maxima,
    regional_minima as regional_minima,
    suppress_maxima as suppress_maxima,
    suppress_minima as suppress_minima,
)
from .morphology._reference_footprints import ball as ball, disk as disk, line as line
from .morphology._reference_profiles import (
    differential_profile as differential_profile,
    directional_profile as directional_profile,
    profile as profile,
)
from .texture._reference import glcm as glcm, quantize as quantize
from .texture._reference_features import (
    glcm_features as glcm_features,
    haralick as haralick,
    texture_map as texture_map,
)
from .texture._table._reference import texture_table as texture_table

__all__ = [name for name in dir() if not name.startswith("_")]
globals().update({name: _taking_dataarrays(globals()[name], __name__, None) for name in __all__})

# Where pickles from imkern 0.2 look for the reference's plans.
_sys.modules[f"{__name__}.curvelets"] = _sys.modules[Curvelet.__module__]
