"""The paper's features: extended morphological profiles of a whole scene's components."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..._core.arrays import Array, check_fits, choice
from ...morphology._profiles import directional_profile, profile
from .._progress import Progress, tracked
from . import _components as reductions
from ._scene import Scene

_COMPONENTS = {
    "kernel_pca": reductions.kernel_pca,
    "pca": reductions.pca,
    "ica": reductions.ica,
    "mnf": reductions.mnf,
    "bands": reductions.bands,
}
_RADII = (2, 4, 6, 8)
_LENGTHS = (9, 17, 33, 65)
_CURE = "use the default method, which works in tiles"


class Variant(NamedTuple):
    components: str
    reconstruction: str
    radii: Sequence[float]
    directional: bool


def chosen_variant(
    method: str | None,
    components: str | None,
    reconstruction: str | None,
    radii: Sequence[float] | None,
    directional: bool,
) -> Variant | None:
    """Return the variant of the paper's method that these ask for, or None for the default."""
    varied = directional or any(x is not None for x in (components, reconstruction, radii))
    method = choice(method or ("paper" if varied else "ensemble"), "method", ("ensemble", "paper"))
    if method == "ensemble":
        if varied:
            raise ValueError(
                "components, reconstruction, radii and directional need method 'paper'"
            )
        return None
    return Variant(
        choice(components or "kernel_pca", "components", _COMPONENTS),
        choice(reconstruction or "partial", "reconstruction", ("partial", "full", "none")),
        _RADII if radii is None else radii,
        directional,
    )


def check_scene_fits(shape: tuple[int, ...], variant: Variant) -> None:
    """Refuse, before any is read, a scene that wouldn't fit even with a single component."""
    _check_profiles_fit((*shape, 1), variant)


def features(
    scene: Scene, variant: Variant, rng: np.random.Generator, progress: Progress, workers: int
) -> Array:
    """Return (rows, columns, features), each with a mean of 0 and a deviation of 1."""
    reduce = _COMPONENTS[variant.components]
    (images,) = tracked(lambda scene: reduce(scene, rng), [scene], "Components", progress)
    depth = _check_profiles_fit(images.shape, variant)

    def filtered(number: int) -> Array:
        image = images[..., number]
        stack = profile(
            image, variant.radii, reconstruction=variant.reconstruction, workers=workers
        )
        if not variant.directional:
            return stack
        lines = directional_profile(image, _LENGTHS, angles=8, workers=workers)
        return np.concatenate([stack, np.delete(lines, len(_LENGTHS), axis=0)])

    stacks = tracked(filtered, range(images.shape[2]), "Profiles", progress)
    out = np.empty((*scene.shape, depth), np.float32)
    np.concatenate(stacks, out=out.transpose(2, 0, 1))

    sample = out[np.unravel_index(scene.places, scene.shape)].astype(float)
    out -= sample.mean(axis=0)
    spread = sample.std(axis=0)
    out /= np.maximum(spread, 1e-6 * spread.max() or 1)
    return out


def _check_profiles_fit(shape: tuple[int, ...], variant: Variant) -> int:
    """Return the number of features that components of this shape give."""
    rows, columns, count = shape
    depth = count * (2 * np.size(variant.radii) + 1 + variant.directional * 2 * len(_LENGTHS))
    check_fits((3, rows, columns, depth), np.float32, _CURE)
    return depth
