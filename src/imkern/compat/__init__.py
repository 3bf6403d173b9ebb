"""Other libraries' signatures over imkern's kernels: change one import, or use `patched`."""

from . import mahotas, skimage
from ._patching import patched

__all__ = ["mahotas", "patched", "skimage"]
