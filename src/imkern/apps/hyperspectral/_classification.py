"""Mapping the scene that has the labels, by either method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, check_fits
from ...clustering._args import Seed, generator
from .._progress import Progress, tracked
from .._threads import own_threads
from . import _ensemble as ensemble, _paper as paper, _svm as svm
from ._cube import Cube, CubeLike
from ._description import Describer, Description
from ._labels import MOST_OF_A_CLASS, Labels, Pixels, check_classes, draw
from ._scene import Scene
from ._smoothing import Smoother
from ._training import thinned, train
from ._windows import strips, whole

_SCENE_SAMPLE = 20_000  # pixels
_KERNEL_VALUES = 2**21  # that the paper's machine computes at once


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

    # Each is (rows, columns, features). The paper has one, and no smoother. The default has the
    # spectra, the near surroundings and the wide ones.
    views: list[Array]
    valid: Array
    smoother: Smoother | None
    black: Array | float = 0.0  # the spectrum of a pixel that is 0 in every band

    def classify(
        self,
        labels: ArrayLike,
        *,
        rng: Seed = None,
        progress: Progress = None,
        workers: int | None = None,
    ) -> Classification:
        """Train on the pixels where `labels` is above 0, and label all the others."""
        random, given = generator(rng), Labels(labels, "labels", self.valid.shape)
        pixels = draw(given, MOST_OF_A_CLASS, random)
        check_classes(pixels, has_data := self.valid.flat[pixels.places])
        pixels = pixels.only(has_data)
        with own_threads(workers) as threads:
            if self.smoother is None:
                found = self._by_the_paper(pixels, random, progress, threads)
            else:
                found = self._by_default(self.smoother, pixels, random, progress, threads)
        return _with_given(found * self.valid, given)

    def _by_the_paper(
        self, pixels: Pixels, rng: np.random.Generator, progress: Progress, workers: int
    ) -> Array:
        ids, classes = np.unique(pixels.ids, return_inverse=True)
        points = self.views[0].reshape(self.valid.size, -1)
        (machine,) = tracked(
            lambda known: svm.train(known, classes, rng),
            [points[pixels.places]],
            "Training",
            progress,
        )
        blocks = strips(len(points), max(len(machine.vectors), len(ids) ** 2), _KERNEL_VALUES)
        parts = tracked(
            lambda block: machine.predict(points[block]), blocks, "Classifying", progress, workers
        )
        return ids[np.concatenate(parts)].reshape(self.valid.shape)

    def _by_default(
        self,
        smoother: Smoother,
        pixels: Pixels,
        rng: np.random.Generator,
        progress: Progress,
        workers: int,
    ) -> Array:
        pixels = thinned(pixels, rng)
        ids, classes = np.unique(pixels.ids, return_inverse=True)
        where = np.unravel_index(pixels.places, self.valid.shape)
        examples = ensemble.Examples._make(
            [*(view[where] for view in self.views), np.column_stack(where)]
        )
        sampled = rng.permutation(np.flatnonzero(self.valid))[:_SCENE_SAMPLE]
        sample = self.views[0][np.unravel_index(sampled, self.valid.shape)]
        black = np.broadcast_to(self.black, sample.shape[1:])
        fitted = ensemble.fit(examples, classes, sample, black, rng, progress, workers)

        spectra, near, wide = (view.transpose(2, 0, 1) for view in self.views)
        (probabilities,) = tracked(
            lambda described: fitted.probabilities(described, workers),
            [Description(spectra, near, wide, self.valid, smoother)],
            "Classifying",
            progress,
        )
        return ids[probabilities.argmax(axis=0)]


def classify(
    cube: CubeLike,
    labels: ArrayLike,
    *,
    method: str | None = None,
    components: str | None = None,
    reconstruction: str | None = None,
    radii: Sequence[float] | None = None,
    directional: bool = False,
    nodata: float | None = None,
    rng: Seed = None,
    progress: Progress = None,
    workers: int | None = None,
) -> Classification:
    """Label every pixel of a cube, from a few that are labelled already.

    The default method is `train` and then `Model.predict`, so it works in tiles. The paper's
    holds the whole scene's features in memory.

    Parameters
    ----------
    cube : (rows, columns, bands) array_like
        NaN, infinity and masked values are missing data.
    labels : (rows, columns) array_like of int
        Any class ids above 0, and 0 for the pixels to classify.
    method, components, reconstruction, radii, directional, nodata, rng, progress, workers
        As for `describe`.

    Examples
    --------
    >>> truth = np.repeat([[3, 8]], 20, axis=1).repeat(30, axis=0)
    >>> cube = np.random.default_rng(0).normal(truth[..., None], 2, (30, 40, 9))
    >>> train, test = ik.apps.hyperspectral.split(truth, 10, rng=0)
    >>> ik.apps.hyperspectral.assess(test, classify(cube, train, rng=0).labels).overall > 0.97
    True
    """
    variant = paper.chosen_variant(method, components, reconstruction, radii, directional)
    random, source = generator(rng), Cube(cube, nodata)
    given = Labels(labels, "labels", source.shape)
    if variant:
        features = features_of(source, variant, random, progress, workers)
        return features.classify(labels, rng=random, progress=progress, workers=workers)
    model = train(cube, labels, nodata=nodata, rng=random, progress=progress, workers=workers)
    found = np.empty(source.shape, given.dtype)
    return _with_given(model.predict(cube, out=found, progress=progress, workers=workers), given)


def describe(
    cube: CubeLike,
    *,
    method: str | None = None,
    components: str | None = None,
    reconstruction: str | None = None,
    radii: Sequence[float] | None = None,
    directional: bool = False,
    nodata: float | None = None,
    rng: Seed = None,
    progress: Progress = None,
    workers: int | None = None,
) -> Features:
    """Find a whole cube's features once, in memory, to classify it with several sets of labels.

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
    workers : int, optional
        The most threads to use. The result doesn't depend on it.
    """
    variant = paper.chosen_variant(method, components, reconstruction, radii, directional)
    return features_of(Cube(cube, nodata), variant, generator(rng), progress, workers)


def features_of(
    cube: Cube,
    variant: paper.Variant | None,
    rng: np.random.Generator,
    progress: Progress,
    workers: int | None,
) -> Features:
    with own_threads(workers) as threads:
        if variant:
            paper.check_scene_fits(cube.shape, variant)
            scene = Scene(cube, rng)
            view = paper.features(scene, variant, rng, progress, threads)
            return Features([view], scene.valid, None)

        cure = "use train and predict, which work in tiles"
        check_fits((*cube.shape, cube.band_count), np.float32, cure)
        (describer,) = tracked(
            lambda cube: Describer.fit(Scene(cube, rng)), [cube], "Components", progress
        )
        check_fits((*cube.shape, cube.band_count + 2 * describer.wide_count), np.float32, cure)
        (described,) = tracked(
            lambda window: describer.describe(cube, window, threads),
            [whole(cube.shape)],
            "Features",
            progress,
        )
    views = [view.transpose(1, 2, 0) for view in described[:3]]
    return Features(views, described.valid, described.smoother, describer.bands.black)


def _with_given(found: Array, given: Labels) -> Classification:
    """Put the given labels back on the map, wherever it has data."""
    for rows in given.strips():
        ids = given.read(rows)
        np.copyto(found[rows], ids, where=(ids > 0) & (found[rows] > 0))
    return Classification(found)
