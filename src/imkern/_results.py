"""Where pickles from imkern 0.2 look for these classes."""

from .clustering._results import KMeansResult as KMeansResult
from .curvelets._results import Coefficients as Coefficients, Wedge as Wedge, _Blocks as _Blocks
