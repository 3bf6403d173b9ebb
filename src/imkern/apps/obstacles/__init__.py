"""Obstacles in a picture of a field from above. See docs/obstacles.md.

A result with no obstacle doesn't show that a field is safe.
"""

from ..._core.pickles import keep_old_names as _keep_old_names
from ._choosing_k import Choice, choose_k
from ._detection import detect, trace_paper
from ._results import Detection, Steps

__all__ = ["Choice", "Detection", "Steps", "choose_k", "detect", "trace_paper"]

_keep_old_names(__name__, "choosing_k", "results")
