"""The curvelet transform, and denoising by it."""

# Pickles from imkern 0.2 look for these here.
from ._api import Curvelet as Curvelet, _Task as _Task
