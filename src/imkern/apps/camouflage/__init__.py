"""Scoring camouflage against backgrounds, and designing it for them. See docs/camouflage.md."""

from .designing import Pattern, design
from .paper import texture_vector
from .scoring import Score, score

__all__ = ["Pattern", "Score", "design", "score", "texture_vector"]
