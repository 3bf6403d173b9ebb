"""Other libraries' signatures over imkern's kernels: change one import, or use `patched`."""

from . import mahotas, radiomics, skimage
from ._patching import patched

__all__ = ["mahotas", "patched", "radiomics", "skimage"]
