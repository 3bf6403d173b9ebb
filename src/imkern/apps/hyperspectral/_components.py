"""From hundreds of bands to a few images. Each is fitted on a sample and applied in blocks."""

import warnings

import numpy as np
from scipy import linalg
from scipy.spatial.distance import pdist

from ..._core.arrays import Array
from ._scene import Scene

VARIANCE = 0.99
MOST = 24  # noise can spread the variance over any number of components
_KERNEL_SAMPLE = 800
_KERNEL_WIDTH = 1.0  # σ over the mean distance between pixels


def bands(scene: Scene, rng: np.random.Generator) -> Array:
    return scene.project(lambda spectra: spectra)


def pca(scene: Scene, rng: np.random.Generator) -> Array:
    axes = _principal_axes(scene.sample)
    return scene.project(lambda spectra: spectra @ axes)


def ica(scene: Scene, rng: np.random.Generator) -> Array:
    """Rotate the principal components until they are as independent as can be."""
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    axes = _principal_axes(scene.sample)
    model = FastICA(max_iter=500, random_state=int(rng.integers(2**32)))
    # Components that are Gaussian have no best rotation, and any will do.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        axes = axes @ model.fit(scene.sample @ axes).components_.T
    return scene.project(lambda spectra: spectra @ axes)


def kernel_pca(scene: Scene, rng: np.random.Generator) -> Array:
    sample = scene.sample[:_KERNEL_SAMPLE]
    gamma = 0.5 / (_KERNEL_WIDTH * (pdist(sample).mean() or 1)) ** 2
    kernel = np.exp(-gamma * squared_distances(sample, sample))
    means = kernel.mean(axis=0)
    variances, axes = _leading(kernel - means - means[:, None] + means.mean())
    axes = (axes - axes.mean(axis=0)) / np.sqrt(variances)
    return scene.project(lambda x: (np.exp(-gamma * squared_distances(x, sample)) - means) @ axes)


def mnf(scene: Scene, rng: np.random.Generator) -> Array:
    axes = mnf_axes(scene.sample, scene.steps())
    return scene.project(lambda spectra: spectra @ axes)


def mnf_axes(sample: Array, differences: Array) -> Array:
    """The directions in which the scene varies most, for how much neighbours differ."""
    total = sample.T @ sample / len(sample)
    noise = differences.T @ differences / (2 * len(differences) or 1)
    ratios, axes = linalg.eigh(
        total, noise + np.diag(1e-5 * np.diag(total) + 1e-9 * np.diag(noise) + 1e-15)
    )
    count = np.clip(np.count_nonzero(ratios > 1.5), 3, MOST)
    return axes[:, ::-1][:, :count]


def squared_distances(first: Array, second: Array) -> Array:
    squares = first @ (-2 * second.T)
    squares += np.einsum("ij,ij->i", first, first)[:, None]
    squares += np.einsum("ij,ij->i", second, second)
    return np.maximum(squares, 0, out=squares)


def _principal_axes(sample: Array) -> Array:
    return _leading(sample.T @ sample)[1]


def _leading(matrix: Array) -> tuple[Array, Array]:
    """Return the eigenvalues that make up 99% of the trace, greatest first, and their vectors."""
    values, vectors = (np.flip(part, -1) for part in np.linalg.eigh(matrix))
    count = min(MOST, np.searchsorted(np.cumsum(values), VARIANCE * values.sum()) + 1)
    return np.maximum(values[:count], 1e-30), vectors[:, :count]
