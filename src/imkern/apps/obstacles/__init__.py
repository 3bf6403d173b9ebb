"""Obstacles in a picture of a field from above. See docs/obstacles.md.

A result with no obstacle doesn't show that a field is safe.
"""

from .choosing_k import Choice, choose_k
from .detection import detect, trace_paper
from .results import Detection, Steps

__all__ = ["Choice", "Detection", "Steps", "choose_k", "detect", "trace_paper"]
