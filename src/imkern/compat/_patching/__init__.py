"""Putting the drop-ins in the place of other libraries' functions, while a program runs."""

from ._blocks import patched
from ._report import Report

__all__ = ["Report", "patched"]
