"""What `imkern texture` is asked for, and how an output records it."""

from pathlib import Path
from typing import Any, NamedTuple

import imkern as ik

from ..._core.arrays import Array
from ..._io.writing import Record
from ...texture._args import DIRECTIONS
from .levels import Levels


class Settings(NamedTuple):
    features: tuple[str, ...]
    words: tuple[str, ...]  # the features as they were asked for, since "ibsi" brings conventions
    window: int
    distance: int
    levels: int
    range: tuple[float, float] | None
    quantile: bool
    workers: int | None

    def keywords(self) -> dict[str, Any]:
        """For `haralick` or `texture_map` of grey levels from 0."""
        span = (0, self.levels)
        return {
            "levels": self.levels,
            "range": span,
            "features": self.words,
            "workers": self.workers,
        }

    def offsets(self, shape: tuple[int, ...], in_plane: bool = False) -> Array:
        directions = DIRECTIONS[2 if in_plane else len(shape)][:, -len(shape) :]
        # Any step that leaves the image finds no pairs.
        return directions * min(self.distance, max(shape))

    def record(self, levels: Levels) -> Record:
        return {
            "range_low": levels.low,
            "range_high": levels.high,
            "levels": self.levels,
            "spacing": "quantile" if self.quantile else "uniform",
            "distance": self.distance,
            "conventions": "ibsi" if "ibsi" in self.words else "imkern",
            "imkern_version": ik.__version__,
        }


def no_pixels(image: Path) -> ValueError:
    return ValueError(f"{image}: every pixel to measure is masked, transparent or without data")
