"""How well a pattern matches a background."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, choice
from . import _colours as colours, _paper as paper, _structure as structure
from ._surfaces import Surface

METHODS = ("robust", "paper")


class Score(NamedTuple):
    """Similarities from 0 to 1.

    Attributes
    ----------
    color, texture : float
    patches, lightness : float or None
        That of the sizes of the patches, and that of the mean lightness, which means something only
        if both pictures had one exposure. The paper measures neither.
    overall : float
        A geometric mean of the first three, with ¾ of the weight on colour; half for the paper.
    """

    color: float
    texture: float
    patches: float | None
    lightness: float | None
    overall: float


class Look(NamedTuple):
    """What a method measures in one picture."""

    colours: Any
    texture: Array
    sizes: Array | None

    @classmethod
    def of(cls, surface: Surface, method: str) -> "Look":
        if choice(method, "method", METHODS) == "paper":
            return cls(paper.histogram(surface), paper.vector(surface), None)
        pair = np.ascontiguousarray(surface.lab[..., 0]), surface.resampled[1]
        return cls(
            colours.Colours.of(surface.sample),
            structure.texture(*pair),
            structure.granulometry(*pair),
        )

    def against(self, other: "Look") -> Score:
        if self.sizes is None or other.sizes is None:
            color = paper.colour_similarity(self.colours, other.colours)
            texture = paper.texture_similarity(self.texture, other.texture)
            return Score(color, texture, None, None, (color * texture) ** 0.5)
        color = colours.similarity(self.colours, other.colours)
        texture = structure.texture_similarity(self.texture, other.texture)
        patches = structure.patch_similarity(self.sizes, other.sizes)
        lightness = colours.lightness_similarity(self.colours, other.colours)
        overall = color**0.75 * (texture * patches) ** 0.125
        return Score(color, texture, patches, lightness, overall)


def score(
    pattern: ArrayLike,
    background: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    pattern_mask: ArrayLike | None = None,
    method: str = "robust",
    scale: float | None = None,
) -> Score:
    """Score a pattern against a background.

    Parameters
    ----------
    pattern, background : array_like
        Grey or RGB, of any sizes. Transparent, masked and NaN pixels are left out.
    mask, pattern_mask : array_like of bool, optional
        True where the background, or the pattern, counts: leave out the sky.
    method : {"robust", "paper"}
    scale : float, optional
        The background's pixels to one of the pattern's. By default 1, but a background of more than
        1024 pixels spans 1024, and a pattern of the background's own shape shrinks with it.

    Examples
    --------
    >>> moss = np.random.default_rng(0).normal([70, 95, 50], 9, (60, 60, 3)).astype(np.uint8)
    >>> brown = moss[..., [1, 0, 2]]
    >>> round(score(moss + 3, moss).color, 1), round(score(brown, moss).color, 1)
    (1.0, 0.3)
    """
    ground = Surface.checked(background, mask, scale, "background")
    together = scale is None and np.shape(pattern)[:2] == ground.used.shape
    cloth = Surface.checked(pattern, pattern_mask, ground.scale if together else 1, "pattern")
    return Look.of(cloth, method).against(Look.of(ground, method))


def noise(shape: tuple[int, ...] = (256, 256)) -> Array:
    """The baseline: every pixel is any colour."""
    return np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
