"""Other libraries' signatures over imkern's kernels: change one import, or use `patched`."""

from . import mahotas, ndimage, radiomics, skimage
from ._patching import Report, patched

__all__ = ["Report", "mahotas", "ndimage", "patched", "radiomics", "skimage"]
