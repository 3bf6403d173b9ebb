"""The kernels on Dask arrays, with the same signatures and results. See docs/dask.md.

Here `workers` is the threads of each task, and defaults to 1, since Dask runs a task on each core.
"""

from importlib.util import find_spec

if not find_spec("dask"):
    raise ImportError(
        'imkern.dask needs the dask extra; run `pip install ".[dask]"` in a clone of imkern, or '
        '`pip install "dask[array,distributed]"`'
    )

from ._clustering import assign, kmeans
from ._histograms import histogram, hsv_histogram
from ._morphology import closing, dilate, erode, opening
from ._profiles import profile
from ._reconstruction import reconstruct
from ._texture import glcm, haralick, quantize, texture_map

__all__ = [
    "assign",
    "closing",
    "dilate",
    "erode",
    "glcm",
    "haralick",
    "histogram",
    "hsv_histogram",
    "kmeans",
    "opening",
    "profile",
    "quantize",
    "reconstruct",
    "texture_map",
]
