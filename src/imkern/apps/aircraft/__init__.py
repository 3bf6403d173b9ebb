"""Recognising aircraft from above. See docs/aircraft.md."""

from .model import UNKNOWN, Answer, Model, load
from .training import train

__all__ = ["UNKNOWN", "Answer", "Model", "load", "train"]
