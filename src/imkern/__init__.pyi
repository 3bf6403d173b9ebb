# The one list of public names. __init__.py reads it.
from . import apps as apps, compat as compat, dask as dask, jit as jit, reference as reference
from ._core.arrays import TooLargeError as TooLargeError
from ._core.runtime import __version__ as __version__, info as info
from .clustering._api import assign as assign, kmeans as kmeans
from .clustering._results import KMeansResult as KMeansResult
from .curvelets._api import Curvelet as Curvelet
from .curvelets._denoising import curvelet_denoise as curvelet_denoise
from .curvelets._results import Coefficients as Coefficients, Wedge as Wedge
from .histograms._api import (
    histogram as histogram,
    histogramdd as histogramdd,
    hsv_histogram as hsv_histogram,
)
from .moments._api import isodensity_moments as isodensity_moments
from .morphology._api import (
    black_tophat as black_tophat,
    closing as closing,
    dilate as dilate,
    erode as erode,
    opening as opening,
    white_tophat as white_tophat,
)
from .morphology._connected import (
    closing_by_reconstruction as closing_by_reconstruction,
    fill_holes as fill_holes,
    opening_by_reconstruction as opening_by_reconstruction,
)
from .morphology._footprints import ball as ball, disk as disk, line as line
from .morphology._granularity import granularity as granularity
from .morphology._peaks import (
    h_maxima as h_maxima,
    h_minima as h_minima,
    regional_maxima as regional_maxima,
    regional_minima as regional_minima,
    suppress_maxima as suppress_maxima,
    suppress_minima as suppress_minima,
)
from .morphology._profiles import (
    differential_profile as differential_profile,
    directional_profile as directional_profile,
    profile as profile,
)
from .morphology._reconstruction import reconstruct as reconstruct
from .texture._api import (
    glcm as glcm,
    glcm_features as glcm_features,
    haralick as haralick,
    quantize as quantize,
    texture_map as texture_map,
)
from .texture._args_features import FEATURE_SETS as FEATURE_SETS
from .texture._table._api import texture_table as texture_table
from .texture._table._args_columns import IBSI_TAGS as IBSI_TAGS
