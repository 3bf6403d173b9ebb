"""Training a model, reading no more of the cube than lies round the labelled pixels."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array
from ..._core.halos import with_halo
from ...clustering._args import Seed, generator
from .._progress import Progress, tracked
from .._threads import own_threads
from . import _description as description, _ensemble as ensemble
from ._cube import Cube, CubeLike
from ._description import Describer
from ._fitness import brightness_range
from ._labels import MOST_OF_A_CLASS, Labels, Pixels, check_classes, draw, ranks_in_class
from ._model import Model, tile_side
from ._scene import Scene
from ._windows import Window, box_round, shape_of

_MOST_PIXELS = 20_000  # of all the classes together; it bounds the memory of a fit
_SURVEYED_WHOLE = 2**25  # values; a larger cube is surveyed in patches
_PATCH_RADIUS = 8
_MOST_PATCHES = 256
_PATCH_VALUES = 2**24  # in all the patches


def train(
    cube: CubeLike,
    labels: ArrayLike,
    *,
    nodata: float | None = None,
    rng: Seed = None,
    progress: Progress = None,
    workers: int | None = None,
) -> Model:
    """Learn classes from a cube's labelled pixels, to map this scene or others.

    Parameters
    ----------
    cube : (rows, columns, bands) array_like
        NaN, infinity and masked values are missing data. It is read a tile at a time, so it may be
        a `numpy.memmap`, or anything else with a shape and a dtype that can be sliced.
    labels : (rows, columns) array_like of int
        Any class ids above 0, and 0 for no class. Up to 1000 pixels of each class are drawn.
    nodata : float, optional
        A value that stands for missing data.
    rng : int or numpy.random.Generator, optional
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    workers : int, optional
        The most threads to use. The result doesn't depend on it.

    Examples
    --------
    >>> truth = np.repeat([[3, 8]], 20, axis=1).repeat(30, axis=0)
    >>> cube, other = np.random.default_rng(0).normal(truth[..., None], 2, (2, 30, 40, 9))
    >>> model = train(cube, truth, rng=0)
    >>> model.predict(other)[0, [0, -1]].tolist(), model.probabilities(other).shape
    ([3, 8], (30, 40, 2))
    """
    random, source = generator(rng), Cube(cube, nodata)
    with own_threads(workers) as threads:
        pixels = draw(Labels(labels, "labels", source.shape), MOST_OF_A_CLASS, random)
        return train_each(source, [pixels], random, progress, threads)[0]


def train_each(
    cube: Cube,
    sets: Sequence[Pixels],
    rng: np.random.Generator,
    progress: Progress,
    workers: int,
) -> list[Model]:
    """Train a model on each set of pixels, and read the cube only once for them all."""
    for pixels in sets:
        check_classes(pixels)
    sets = [thinned(pixels, rng) for pixels in sets]
    ((scene, describer),) = tracked(
        lambda pixels: _survey(cube, pixels, rng), sets[:1], "Components", progress
    )
    places = np.unique(np.concatenate([pixels.places for pixels in sets]))
    examples, has_data = _examples(cube, describer, places, progress, workers)

    models = []
    for pixels in sets:
        found = np.searchsorted(places, pixels.places)
        check_classes(pixels, usable := has_data[found])
        ids, classes = np.unique(pixels.ids[usable], return_inverse=True)
        own = ensemble.Examples._make(array[found[usable]] for array in examples)
        fitted = ensemble.fit(own, classes, scene.sample, scene.bands.black, rng, progress, workers)
        ids = ids.astype(np.min_scalar_type(ids.max()))
        models.append(
            Model(ids, cube.band_count, cube.nodata, describer, fitted, brightness_range(scene))
        )
    return models


def thinned(pixels: Pixels, rng: np.random.Generator) -> Pixels:
    """Keep as many pixels as a fit takes, from each class in turn."""
    ranks = ranks_in_class(pixels.ids, rng)
    kept = np.sort(np.argsort(ranks, kind="stable")[:_MOST_PIXELS])
    return pixels.only(kept[ranks[kept] < MOST_OF_A_CLASS])


def _survey(cube: Cube, pixels: Pixels, rng: np.random.Generator) -> tuple[Scene, Describer]:
    is_small = cube.shape[0] * cube.shape[1] * cube.band_count <= _SURVEYED_WHOLE
    scene = Scene(cube if is_small else _patches(cube, pixels, rng), rng)
    return scene, Describer.fit(scene)


def _patches(cube: Cube, pixels: Pixels, rng: np.random.Generator) -> Cube:
    """Stack patches from round the pixels of each class in turn, and then from anywhere.

    A row without data lies between each and the next, so that they aren't taken for neighbours.
    """
    side = 2 * _PATCH_RADIUS + 1
    count = min(_MOST_PATCHES, max(1, _PATCH_VALUES // (side**2 * cube.band_count)))
    labelled = pixels.places[np.argsort(ranks_in_class(pixels.ids, rng), kind="stable")]
    anywhere = rng.integers(cube.shape[0] * cube.shape[1], size=count)
    rows, columns = np.unravel_index(np.sort(np.r_[labelled, anywhere][:count]), cube.shape)

    patches = np.full((count, side + 1, side, cube.band_count), np.nan)
    for patch, row, column in zip(patches, rows, columns, strict=True):
        window, _ = with_halo(box_round(row, column), (_PATCH_RADIUS,) * 2, cube.shape)
        height, width = shape_of(window)
        patch[:height, :width] = cube.read(window)
    return Cube(patches.reshape(-1, side, cube.band_count), None)


def _examples(
    cube: Cube, describer: Describer, places: Array, progress: Progress, workers: int
) -> tuple[ensemble.Examples, Array]:
    """Return the features of the pixels at these places, and which of them have data."""
    rows, columns = np.unravel_index(places, cube.shape)
    counts = len(describer.axes), describer.near_count, describer.wide_count
    views = [np.empty((len(places), count), np.float32) for count in counts]
    has_data = np.empty(len(places), bool)

    def describe(members: Array) -> None:
        window = box_round(rows[members], columns[members])
        described = describer.describe(cube, window, workers)
        within = rows[members] - window[0].start, columns[members] - window[1].start
        has_data[members] = described.valid[within]
        for view, images in zip(views, described[:3], strict=True):
            view[members] = images[:, *within].T

    batches = list(_batches(rows, columns, tile_side(describer, 0), cube.shape))
    tracked(describe, batches, "Features", progress)
    return ensemble.Examples._make([*views, np.column_stack([rows, columns])]), has_data


def _batches(rows: Array, columns: Array, side: int, shape: Sequence[int]) -> Iterator[Array]:
    """Yield the indices of pixels to describe together: a tile's, or one by one if that is less."""

    def area_read(window: Window) -> int:
        height, width = shape_of(with_halo(window, (description.REACH,) * 2, shape)[0])
        return height * width

    _, tile_of = np.unique(np.column_stack([rows, columns]) // side, axis=0, return_inverse=True)
    for tile in range(tile_of.max() + 1):
        members = np.flatnonzero(tile_of == tile)
        together = area_read(box_round(rows[members], columns[members]))
        alone = len(members) * (2 * description.REACH + 1) ** 2
        yield from members[:, None] if alone < together else [members]
