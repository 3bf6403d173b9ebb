"""imkern and Numba: kernels for your `@njit` functions, and those that are compiled at run time.

`import imkern` does not import this package.
"""

from ._kernels import assign, glcm, histogram, hsv_histogram, reconstruct

__all__ = ["assign", "glcm", "histogram", "hsv_histogram", "reconstruct"]
