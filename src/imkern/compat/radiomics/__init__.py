"""pyradiomics's first-order and texture features, with its settings, names and values."""

from ._api import extract

__all__ = ["extract"]
