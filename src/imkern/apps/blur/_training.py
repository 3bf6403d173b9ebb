"""Learning blur from sharp pictures, by blurring them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from ..._core.arrays import Array, choice, integer
from ..._core.runtime import worker_count
from ...clustering._args import Seed, generator
from .._network import Network, train_network
from .._pictures import each_picture
from .._progress import Progress, tracked
from . import _cepstrum as cepstrum, _curvelet_features as curvelets
from ._features import EDITION, METHODS, describe
from ._model import Model
from ._synthesis import KINDS, Blur, synthesize
from ._tiles import busiest_window, check_photo
from ._variations import BATCH, Examples, photo_variations, scene_variations

Batch = tuple[Array, Array]  # the features of some examples, and the class of each

_SAMPLES_A_PICTURE, _FEWEST_SAMPLES, _MOST_SAMPLES = 100, 3600, 12000
_FEWEST_BATCHES = 10
_SCENE_SHARE = 0.3  # of the batches, which show a made-up scene in place of a photograph
_NETWORKS = 4


def train(
    sharp_images: Iterable[ArrayLike],
    *,
    method: str = "cepstrum",
    samples: int | None = None,
    rng: Seed = None,
    progress: Progress = None,
    workers: int | None = None,
) -> Model:
    """Train a classifier of blur.

    Parameters
    ----------
    sharp_images : iterable of array_like
        Grey or colour, of at least 64×64 pixels. What they show is what will be called sharp.
    method : {"cepstrum", "cepstrum+curvelets", "paper"}
    samples : int, optional
        About how many examples to make. By default 100 a picture, from 3600 to 12000 in all, and
        for the paper's method one of each kind a picture.
    rng : int or numpy.random.Generator, optional
    progress : callable, optional
        Called as ``progress(stage, done, total)``.
    workers : int, optional
        The most threads to use. The model doesn't depend on it.

    Examples
    --------
    >>> from imkern.apps.blur import Blur, synthesize
    >>> codes = np.kron(np.random.default_rng(0).random((4, 40, 40)) < 0.5, np.ones((5, 5)))
    >>> model = train(codes[:3], samples=360, rng=0)
    >>> model.predict([codes[3], synthesize(codes[3], Blur(length=15, angle=1), rng=0)])
    ['sharp', 'motion']
    """
    choice(method, "method", METHODS)
    random, threads = generator(rng), worker_count(workers)
    wanted = None if samples is None else integer(samples, "samples", least=1)
    photos = [
        prepare(check_photo(image, f"sharp_images[{number}]"), method)
        for number, image in enumerate(each_picture(sharp_images, "sharp_images"))
    ]
    if not photos:
        raise ValueError("sharp_images must hold at least one picture")

    of_photos, of_scenes = batch_counts(len(photos), method, wanted)
    order, streams = random.permutation(len(photos)), random.spawn(of_photos + of_scenes)
    longest_side = max(max(photo.shape) for photo in photos)

    def batch(number: int) -> Batch:
        if number >= of_photos:
            return scene_batch(longest_side, method, number, streams[number])
        # Each photograph has odd and even turns in succession.
        visit, place = divmod(number, len(photos))
        return photo_batch(photos[order[place]], method, visit + place, streams[number])

    batches = tracked(batch, range(len(streams)), "Blurring", progress, threads)
    return fit(batches, method, random, progress)


def batch_counts(photos: int, method: str, samples: int | None) -> tuple[int, int]:
    """Return how many batches to make from photographs, and how many from made-up scenes."""
    if method == "paper":
        return max(_FEWEST_BATCHES, samples // 3 if samples else photos), 0
    usual = min(max(_SAMPLES_A_PICTURE * photos, _FEWEST_SAMPLES), _MOST_SAMPLES)
    batches = max(_FEWEST_BATCHES, (samples or usual) // BATCH)
    scenes = round(_SCENE_SHARE * batches)
    return batches - scenes, scenes


def prepare(grey: Array, method: str) -> Array:
    """Keep no more of a picture than training needs."""
    kept = grey if method == "paper" else busiest_window(grey, 1024)
    return kept.round().clip(0, 255).astype(np.uint8)


def photo_batch(photo: Array, method: str, turn: int, rng: np.random.Generator) -> Batch:
    if method != "paper":
        return _described(photo_variations(photo, turn, rng), method)
    copies = [synthesize(photo, Blur.draw(kind, rng), rng=rng, workers=1) for kind in KINDS[1:]]
    return np.array([curvelets.describe(copy) for copy in copies]), np.arange(len(copies))


def scene_batch(longest_side: int, method: str, turn: int, rng: np.random.Generator) -> Batch:
    return _described(scene_variations(longest_side, turn, rng), method)


def _described(examples: Examples, method: str) -> Batch:
    cases, pictures = zip(*examples, strict=True)
    features = [describe(grey, cepstrum.Evidence(grey), method, EDITION) for grey in pictures]
    return np.array(features), np.array(cases)


def fit(
    batches: list[Batch], method: str, rng: np.random.Generator, progress: Progress = None
) -> Model:
    features, classes = (np.concatenate(part) for part in zip(*batches, strict=True))

    def papers(_: int) -> Network:
        # Of the paper's 50:20:30, the 20 decides when to stop.
        stopping = {"early_stopping": True, "validation_fraction": 2 / 7, "n_iter_no_change": 100}
        options = {"activation": "tanh", "learning_rate_init": 0.01, "max_iter": 1000, **stopping}
        low, spread = features.min(axis=0), np.ptp(features, axis=0)
        return train_network(features, classes, low, spread, 50, rng, **options)

    def ours(number: int) -> Network:
        rounds = min(max(25, 200_000 // len(classes)), 150)
        options = {"alpha": 0.3, "batch_size": 100, "max_iter": rounds, "learning_rate_init": 5e-4}
        mean, spread = features.mean(axis=0), features.std(axis=0)
        return train_network(features, classes, mean, spread, 96, rng, **options)

    make, count = (papers, 1) if method == "paper" else (ours, _NETWORKS)
    return Model(method, tuple(tracked(make, range(count), "Training", progress)), EDITION)
