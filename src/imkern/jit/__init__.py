"""Kernels for your own `@njit` functions.

`import imkern` does not import this package.
"""

from ._curvelets import curvelet_forward, curvelet_inverse
from ._kernels import assign, glcm, histogram, hsv_histogram, reconstruct

__all__ = [
    "assign",
    "curvelet_forward",
    "curvelet_inverse",
    "glcm",
    "histogram",
    "hsv_histogram",
    "reconstruct",
]
