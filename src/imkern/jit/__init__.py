"""Kernels for your own `@njit` functions.

`import imkern` does not import this package.
"""

from ._kernels import assign, glcm, histogram, hsv_histogram, reconstruct

__all__ = ["assign", "glcm", "histogram", "hsv_histogram", "reconstruct"]
