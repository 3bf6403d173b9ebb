"""Scoring camouflage against backgrounds, and designing it for them. See docs/camouflage.md."""

from ..._core.pickles import keep_old_names as _keep_old_names
from ._designing import Pattern, design
from ._paper import texture_vector
from ._scoring import Score, score

__all__ = ["Pattern", "Score", "design", "score", "texture_vector"]

_keep_old_names(__name__, "designing", "scoring")
