"""Where pickles from imkern 0.2 look for these classes."""

from .clustering._results import KMeansResult as KMeansResult
from .curvelets._results import Coefficients as Coefficients
from .curvelets._results import Wedge as Wedge
from .curvelets._results import _Blocks as _Blocks
