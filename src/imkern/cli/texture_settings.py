"""What `imkern texture` is asked for, whether it works in memory or streams."""

from pathlib import Path
from typing import NamedTuple


class Settings(NamedTuple):
    features: list[str] | None
    window: int
    distance: int
    levels: int
    range: tuple[float, float] | None
    band: int | None
    volume: bool
    workers: int | None


def no_pixels(image: Path) -> ValueError:
    return ValueError(f"{image}: every pixel is masked, transparent or without data")
