"""The kernels on Dask arrays, with the same signatures and results. See docs/dask.md.

Here `workers` is the threads of each task, and defaults to 1, since Dask runs a task on each core.
"""

from importlib.util import find_spec

if not find_spec("dask"):
    raise ImportError(
        'imkern.dask needs the dask extra; run `pip install ".[dask]"` in a clone of imkern, or '
        '`pip install "dask[array,distributed]"`'
    )

from .._xarray import taking_dataarrays
from ._clustering import assign, kmeans
from ._connected import closing_by_reconstruction, fill_holes, opening_by_reconstruction
from ._curvelets import curvelet_denoise
from ._granularity import granularity
from ._histograms import histogram, hsv_histogram
from ._levels import quantize
from ._morphology import black_tophat, closing, dilate, erode, opening, white_tophat
from ._peaks import (
    h_maxima,
    h_minima,
    regional_maxima,
    regional_minima,
    suppress_maxima,
    suppress_minima,
)
from ._profiles import differential_profile, directional_profile, profile
from ._reconstruction import reconstruct
from ._texture import glcm, haralick, texture_map

__all__ = [
    "assign",
    "black_tophat",
    "closing",
    "closing_by_reconstruction",
    "curvelet_denoise",
    "differential_profile",
    "dilate",
    "directional_profile",
    "erode",
    "fill_holes",
    "glcm",
    "granularity",
    "h_maxima",
    "h_minima",
    "haralick",
    "histogram",
    "hsv_histogram",
    "kmeans",
    "opening",
    "opening_by_reconstruction",
    "profile",
    "quantize",
    "reconstruct",
    "regional_maxima",
    "regional_minima",
    "suppress_maxima",
    "suppress_minima",
    "texture_map",
    "white_tophat",
]
globals().update(
    {name: taking_dataarrays(globals()[name], __name__, globals().get) for name in __all__}
)
