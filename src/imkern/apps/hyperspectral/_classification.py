"""From components to features, and from features and labels to a map."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, check_fits, choice
from ...clustering._args import Seed, generator
from ...morphology._profiles import directional_profile, profile
from .._progress import Progress, tracked
from . import _components as reductions, _svm as svm
from ._accuracy import check_labels, ranks_in_class
from ._scene import Scene
from ._smoothing import Smoother

COMPONENTS = {
    "kernel_pca": reductions.kernel_pca,
    "pca": reductions.pca,
    "ica": reductions.ica,
    "mnf": reductions.mnf,
    "bands": reductions.bands,
}
_RADII = (2, 4, 6, 8)
_LENGTHS = (9, 17, 33, 65)
_MOST_OF_A_CLASS = 1000


@dataclass(frozen=True, eq=False)
class Classification:
    """A map of classes.

    Attributes
    ----------
    labels : (rows, columns) ndarray
        Class ids, with 0 where the cube has no data. Training pixels keep their own.
    """

    labels: Array


@dataclass(frozen=True, eq=False)
class Features:
    """What `describe` finds in a cube, before any label is seen."""

    # Each is (rows, columns, features). Any after the first vote together, unless it does better.
    views: list[Array]
    valid: Array
    smoother: Smoother | None

    def classify(
        self, labels: ArrayLike, *, rng: Seed = None, progress: Progress = None
    ) -> Classification:
        """Train on the pixels where `labels` is above 0, and label all the others."""
        random, given = generator(rng), check_labels(labels, "labels", self.valid.shape)
        known = (given > 0) & self.valid
        ids, classes = np.unique(given[known], return_inverse=True)
        if len(lost := np.setdiff1d(given[given > 0], ids)):
            raise ValueError(f"labels has class {lost[0]} only where the cube has no data")
        if not 2 <= len(ids) <= 255:
            raise ValueError(f"labels must have from 2 to 255 classes above 0, not {len(ids)}")
        kept = ranks_in_class(classes, random) < _MOST_OF_A_CLASS

        def train(view: Array) -> tuple[svm.Machine, Array]:
            return svm.train(view[known][kept], classes[kept], random), view

        first, *spatial = tracked(train, self.views, "Training", progress)
        # Where regions are a pixel or two wide, the neighbours only mislead.
        spaced = any(machine.accuracy > first[0].accuracy - 0.04 for machine, _ in spatial)

        def vote(pair: tuple[svm.Machine, Array]) -> Array:
            return pair[0].scores(pair[1].reshape(known.size, -1), soft=spaced)

        scores = np.sum(tracked(vote, spatial if spaced else [first], "Classifying", progress), 0)
        scores = scores.reshape(*known.shape, -1) * self.valid[..., None]
        if spaced and self.smoother:
            scores = self.smoother(scores, reach=7, firmness=1)
        return Classification(np.where(known, given, ids[scores.argmax(axis=2)]) * self.valid)


def classify(
    cube: ArrayLike,
    labels: ArrayLike,
    *,
    rng: Seed = None,
    progress: Progress = None,
    **options: Any,
) -> Classification:
    """Label every pixel of a cube, from a few that are labelled already.

    Parameters
    ----------
    cube : (rows, columns, bands) array_like
        NaN, infinity and masked values are missing data.
    labels : (rows, columns) array_like of int
        Any class ids above 0, and 0 for the pixels to classify.
    rng, progress, **options
        As for `describe`.

    Examples
    --------
    >>> truth = np.repeat([[3, 8]], 20, axis=1).repeat(30, axis=0)
    >>> cube = np.random.default_rng(0).normal(truth[..., None], 2, (30, 40, 9))
    >>> train, test = ik.apps.hyperspectral.split(truth, 10, rng=0)
    >>> ik.apps.hyperspectral.assess(test, classify(cube, train, rng=0).labels).overall > 0.97
    True
    """
    random = generator(rng)
    check_labels(labels, "labels", np.shape(cube)[:2])
    features = describe(cube, rng=random, progress=progress, **options)
    return features.classify(labels, rng=random, progress=progress)


def describe(
    cube: ArrayLike,
    *,
    method: str | None = None,
    components: str | None = None,
    reconstruction: str | None = None,
    radii: Sequence[float] | None = None,
    directional: bool = False,
    nodata: float | None = None,
    rng: Seed = None,
    progress: Progress = None,
) -> Features:
    """Find a cube's features once, to classify it with several sets of labels.

    Parameters
    ----------
    cube : (rows, columns, bands) array_like
    method : {"ensemble", "paper"}, optional
        By default "ensemble", unless one of the next four, which vary the paper's, is given.
    components : {"kernel_pca", "pca", "ica", "mnf", "bands"}, optional
        The images to build profiles on; by default the first.
    reconstruction : {"partial", "full", "none"}, optional
        That of the profiles; by default partial.
    radii : sequence of float, optional
        By default 2, 4, 6 and 8. With none, the components are the features.
    directional : bool
        Add profiles by lines of 9, 17, 33 and 65 pixels.
    nodata : float, optional
        A value that stands for missing data.
    rng : int or numpy.random.Generator, optional
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    """
    varied = directional or any(x is not None for x in (components, reconstruction, radii))
    method = choice(method or ("paper" if varied else "ensemble"), "method", ("ensemble", "paper"))
    if method == "ensemble" and varied:
        raise ValueError("components, reconstruction, radii and directional need method 'paper'")
    first = "mnf" if method == "ensemble" else "kernel_pca"
    reduce = COMPONENTS[choice(components or first, "components", COMPONENTS)]
    kind = choice(reconstruction or "partial", "reconstruction", ("partial", "full", "none"))
    random = generator(rng)

    def find_components(_: object) -> tuple[Scene, Array]:
        scene = Scene(cube, nodata, random)
        return scene, reduce(scene, random)

    ((scene, images),) = tracked(find_components, [None], "Components", progress)
    if method == "ensemble":
        return _ensemble(scene, images, random, progress)
    sizes = _RADII if radii is None else radii
    stack = _profiles(images, sizes, kind, images.shape[2] if directional else 0, progress)
    return Features([_standardise(stack, scene)], scene.valid, None)


def _ensemble(
    scene: Scene, images: Array, rng: np.random.Generator, progress: Progress
) -> Features:
    """The raw spectra, the shapes, and the spectra averaged within regions of three sizes."""
    principal = reductions.pca(scene, rng)
    smoother = Smoother(images[..., :8], scene.valid)
    # The root keeps weak components in play without letting their noise drown the strong ones.
    strengths = np.sqrt(_sample(images, scene).std(axis=0))
    weighted = _standardise(images, scene) * strengths / (strengths.max() or 1)
    shapes = _standardise(_profiles(images[..., :6], _RADII, "partial", 4, progress), scene)
    shapes = np.dstack([shapes, _standardise(principal[..., :3], scene)])
    sizes = [(5, 0.3), (20, 0.3), (60, 1)]
    spectra = np.dstack(tracked(lambda s: smoother(weighted, *s), sizes, "Smoothing", progress))
    raw = _standardise(reductions.bands(scene, rng), scene)
    return Features([raw, shapes, spectra], scene.valid, smoother)


def _profiles(
    images: Array, radii: Sequence[float], reconstruction: str, lined: int, progress: Progress
) -> Array:
    """Stack the profile of each image, and the directional profile of the first `lined`."""
    rows, columns, count = images.shape
    depth = count * (2 * np.size(radii) + 1) + min(lined, count) * 2 * len(_LENGTHS)
    check_fits((3, rows, columns, depth), np.float32, "classify the scene in pieces")

    def filtered(number: int) -> Array:
        stack = profile(images[..., number], radii, reconstruction=reconstruction)
        if number >= lined:
            return stack
        lines = directional_profile(images[..., number], _LENGTHS, angles=8)
        return np.concatenate([stack, np.delete(lines, len(_LENGTHS), axis=0)])

    stacks = tracked(filtered, range(count), "Profiles", progress)
    out = np.empty((rows, columns, depth), np.float32)
    np.concatenate(stacks, out=out.transpose(2, 0, 1))
    return out


def _sample(images: Array, scene: Scene) -> Array:
    return images[np.unravel_index(scene.places, scene.shape)].astype(float)


def _standardise(images: Array, scene: Scene) -> Array:
    """Give each image a mean of 0 and a deviation of 1, in place."""
    sample = _sample(images, scene)
    images -= sample.mean(axis=0)
    spread = sample.std(axis=0)
    images /= np.maximum(spread, 1e-6 * spread.max() or 1)
    return images
