"""How well a pattern matches a background."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, choice
from ..._core.runtime import worker_count
from .._progress import Progress, tracked
from . import _colours as colours, _paper as paper, _structure as structure
from ._blending import Surroundings
from ._surfaces import Surface

METHODS = ("robust", "paper")


class Score(NamedTuple):
    """Scores from 0 to 1, where 1 is a perfect match.

    Attributes
    ----------
    color, texture : float
        How alike the colours are, and the fine structure of light and dark.
    patches, lightness : float or None
        How alike the sizes of the patches are, and the mean lightness. The paper measures neither.
    overall : float
        How hard the pattern is to find on this ground. It is mostly how little its colours stand
        out, given how much the ground's own vary, and partly `texture` and `patches`. For the
        paper it is the geometric mean of `color` and `texture`.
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
    def of(cls, surface: Surface, method: str, workers: int | None = None) -> "Look":
        if choice(method, "method", METHODS) == "paper":
            return cls(paper.histogram(surface, workers), paper.vector(surface, workers), None)
        lightness, used = np.ascontiguousarray(surface.lab[..., 0]), surface.resampled[1]
        return cls(
            colours.Colours.of(surface.sample),
            structure.texture(lightness, used, workers),
            structure.granulometry(lightness, used, workers),
        )

    def against(self, ground: "Look", forgive_exposure: bool = False) -> Score:
        if self.sizes is None or ground.sizes is None:
            color = paper.colour_similarity(self.colours, ground.colours)
            texture = paper.texture_similarity(self.texture, ground.texture)
            return Score(color, texture, None, None, (color * texture) ** 0.5)
        own = self.colours
        if forgive_exposure:
            own = own.exposed_for(ground.colours.mean[0])
        color = colours.similarity(own, ground.colours)
        texture = structure.texture_similarity(self.texture, ground.texture)
        patches = structure.patch_similarity(self.sizes, ground.sizes)
        lightness = colours.lightness_similarity(self.colours, ground.colours)
        blend = Surroundings.of(ground.colours).blend(own)
        overall = blend ** (3 / 4) * (texture * patches) ** (1 / 8)
        return Score(color, texture, patches, lightness, overall)


def check_method(method: str, forgive_exposure: bool) -> None:
    if not isinstance(forgive_exposure, bool | np.bool_):
        raise TypeError(f"forgive_exposure must be True or False, not {forgive_exposure!r}")
    if choice(method, "method", METHODS) == "paper" and forgive_exposure:
        raise ValueError("the paper's method can't forgive exposure; use the default method")


def score(
    pattern: ArrayLike,
    background: ArrayLike,
    *,
    mask: ArrayLike | None = None,
    pattern_mask: ArrayLike | None = None,
    method: str = "robust",
    scale: float | None = None,
    forgive_exposure: bool = False,
    progress: Progress = None,
    workers: int | None = None,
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
    forgive_exposure : bool
        Score the pattern's colours as if it had been photographed at the background's exposure, up
        to two stops away. Ask for it if the two were photographed apart.
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    workers : int, optional
        The most threads to use. The result does not depend on it.

    Examples
    --------
    >>> moss = np.random.default_rng(0).normal([70, 95, 50], 9, (60, 60, 3)).astype(np.uint8)
    >>> brown = moss[..., [1, 0, 2]]
    >>> round(score(moss + 3, moss).overall, 1), round(score(brown, moss).overall, 1)
    (1.0, 0.4)
    >>> dim = moss // 3 * 2
    >>> score(dim, moss).overall < 0.5 < 0.9 < score(dim, moss, forgive_exposure=True).overall
    True
    """
    check_method(method, forgive_exposure)
    workers = worker_count(workers)
    ground = Surface.checked(background, mask, scale, "background")
    together = scale is None and np.shape(pattern)[:2] == ground.used.shape
    cloth = Surface.checked(pattern, pattern_mask, ground.scale if together else 1, "pattern")
    cloth_look, ground_look = tracked(
        lambda surface: Look.of(surface, method, workers), [cloth, ground], "Measuring", progress
    )
    return cloth_look.against(ground_look, forgive_exposure)


def noise(shape: tuple[int, ...] = (256, 256)) -> Array:
    """The baseline: every pixel is any colour."""
    return np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
