"""Overall accuracy of each variant, by the number of training pixels a class."""

import resource
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
from scipy import io, ndimage

from benchmarks.accuracy import data_folder
from benchmarks.tables import table
from imkern._core.arrays import Array
from imkern.apps import hyperspectral

SIZES = (10, 20, 40, 80, 160)
DRAWS = 10
FAR = 12  # pixels from every training pixel
ON_PCA: dict[str, dict[str, Any]] = {
    "PCA alone": {"components": "pca", "radii": ()},
    "PCA, no reconstruction": {"components": "pca", "reconstruction": "none"},
    "PCA, full": {"components": "pca", "reconstruction": "full"},
    "PCA, partial": {"components": "pca"},
    "PCA, partial and directional": {"components": "pca", "directional": True},
}
ON_BANDS = {"Raw spectra": {"components": "bands", "radii": ()}, **ON_PCA}
for title, name in [("ICA", "ica"), ("Kernel PCA", "kernel_pca")]:
    for kind, words in [("none", "no reconstruction"), ("full", "full"), ("partial", "partial")]:
        ON_BANDS[f"{title}, {words}"] = {"components": name, "reconstruction": kind}


def scenes(data: Path) -> dict[str, tuple[Array, Array]]:
    pavia, salinas = data / "pavia_university", data / "salinas_a"
    crop = io.loadmat(pavia / "UPavia_Subset.mat")
    return {
        "Pavia": (np.load(pavia / "pca3_full_scene.npy"), np.load(pavia / "gt_full_scene.npy")),
        "Pavia crop": (crop["paviaU"], crop["paviaU_gt"]),
        "Salinas-A": (
            io.loadmat(salinas / "SalinasA_corrected.mat")["salinasA_corrected"],
            io.loadmat(salinas / "SalinasA_gt.mat")["salinasA_gt"],
        ),
    }


def draws(features: hyperspectral.Features, truth: Array, size: int) -> Iterator[list[float]]:
    """Yield overall accuracy, average accuracy, kappa, and overall accuracy far from training."""
    for seed in range(DRAWS if size == SIZES[0] else 3):
        train, test = hyperspectral.split(truth, size, rng=seed)
        labels = features.classify(train, rng=seed).labels
        far = test * (ndimage.distance_transform_edt(train == 0) > FAR)
        distant = hyperspectral.assess(far, labels).overall if far.any() else np.nan
        yield [*hyperspectral.assess(test, labels)[:3], distant]


def rows(cube: Array, truth: Array) -> Iterator[list[str]]:
    whole = cube.shape[2] == 3
    for name, options in {**(ON_PCA if whole else ON_BANDS), "**Default**": {}}.items():
        features = hyperspectral.describe(cube, rng=0, **options)
        results = [100 * np.array(list(draws(features, truth, size))) for size in SIZES]
        first, (_, average, kappa, distant) = results[0][:, 0], results[0].mean(axis=0)
        yield [
            name,
            f"{first.mean():.1f} ± {first.std(ddof=1):.1f}",
            *(f"{result[:, 0].mean():.1f}" for result in results[1:]),
            *([f"{average:.1f}", f"{kappa / 100:.3f}", f"{distant:.1f}"] if whole else []),
        ]


def time_a_large_cube(cube: Array, truth: Array) -> None:
    large = np.tile(cube, (5, 5, 1))[:610, :340]
    train, _ = hyperspectral.split(np.tile(truth, (5, 5))[:610, :340], 10, rng=0)
    for method in ("ensemble", "paper"):
        start = perf_counter()
        hyperspectral.classify(large, train, method=method, rng=0)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"{large.shape}, {method}: {perf_counter() - start:.1f} s, peak so far {peak:.2f} GiB"
        )


def main() -> None:
    found = scenes(data_folder(__doc__))
    time_a_large_cube(*found["Pavia crop"])
    for name, (cube, truth) in found.items():
        header = " | ".join([name, *map(str, SIZES)])
        more = " | Average | Kappa | Distant" if cube.shape[2] == 3 else ""
        print("\n" + table(header + more, rows(cube, truth)), flush=True)


if __name__ == "__main__":
    main()
