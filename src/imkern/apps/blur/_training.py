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
from . import _cepstrum as cepstrum
from ._model import METHODS, Model, describe
from ._synthesis import KINDS, Blur, synthesize
from ._tiles import busiest_window, check_photo
from ._variations import variations

BATCH = 12  # examples from one view of a picture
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
        About how many examples to make. By default 100 a picture, from 2400 to 9600 in all, and for
        the paper's method one of each kind a picture.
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
    if method == "paper":
        batches = max(10, wanted // 3 if wanted else len(photos))
    else:
        batches = max(10, (wanted or min(max(100 * len(photos), 2400), 9600)) // BATCH)
    tasks = list(
        zip(np.resize(random.permutation(len(photos)), batches), random.spawn(batches), strict=True)
    )
    made = tracked(
        lambda t: examples(photos[t[0]], method, t[1]), tasks, "Blurring", progress, threads
    )
    features, kinds = (np.concatenate(part) for part in zip(*made, strict=True))
    return fit(features, kinds, method, random, progress)


def prepare(grey: Array, method: str) -> Array:
    """Keep no more of a picture than training needs."""
    kept = grey if method == "paper" else busiest_window(grey, 1024)
    return kept.round().clip(0, 255).astype(np.uint8)


def examples(photo: Array, method: str, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return the features of a batch of blurred copies, and the cases that the networks learn."""
    if method == "paper":
        copies = [*enumerate(synthesize(photo, Blur.draw(k, rng), rng=rng) for k in KINDS[1:])]
    else:
        copies = [*variations(photo, BATCH, rng)]
    kinds, features = zip(*((kind, describe(copy, method)) for kind, copy in copies), strict=True)
    return np.array(features), np.array(kinds)


def fit(
    features: Array, kinds: Array, method: str, rng: np.random.Generator, progress: Progress = None
) -> Model:
    def papers(_: int) -> Network:
        # Of the paper's 50:20:30, the 20 decides when to stop.
        stopping = {"early_stopping": True, "validation_fraction": 2 / 7, "n_iter_no_change": 100}
        options = {"activation": "tanh", "learning_rate_init": 0.01, "max_iter": 1000, **stopping}
        low, spread = features.min(axis=0), np.ptp(features, axis=0)
        return train_network(features, kinds, low, spread, 50, rng, **options)

    def ours(number: int) -> Network:
        rounds = min(max(25, 200_000 // len(kinds)), 150)
        options = {"alpha": 0.3, "batch_size": 100, "max_iter": rounds, "learning_rate_init": 5e-4}
        mean, spread = features.mean(axis=0), features.std(axis=0)
        if number % 2:
            # The cepstrum alone is less misled by the scene, and the rest is needed for mild blur.
            spread[cepstrum.CEPSTRAL : cepstrum.FEATURES] = 0
        return train_network(features, kinds, mean, spread, 96, rng, **options)

    make, count = (papers, 1) if method == "paper" else (ours, _NETWORKS)
    return Model(method, tuple(tracked(make, range(count), "Training", progress)))
