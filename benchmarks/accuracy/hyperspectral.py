"""Accuracy beside the raw spectra, on new regions, on small objects, and of each variant."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from scipy import io, ndimage

from benchmarks.accuracy import data_folder
from benchmarks.tables import table
from imkern._core.arrays import Array
from imkern.apps import hyperspectral
from imkern.apps.hyperspectral import _holdout as holdouts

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
RAW = {"components": "bands", "radii": ()}
COMPARED = {"Default": {}, "Raw spectra": RAW, "The paper": {"method": "paper"}}
ON_BANDS = {"Raw spectra": RAW, **ON_PCA}
for title, name in [("ICA", "ica"), ("Kernel PCA", "kernel_pca")]:
    for kind, words in [("none", "no reconstruction"), ("full", "full"), ("partial", "partial")]:
        ON_BANDS[f"{title}, {words}"] = {"components": name, "reconstruction": kind}


def scenes(data: Path) -> dict[str, tuple[Array, Array]]:
    pavia, salinas = data / "pavia_university", data / "salinas_a"
    crop = io.loadmat(pavia / "UPavia_Subset.mat")
    samson = io.loadmat(data / "samson" / "samson.mat")
    with (
        rasterio.open(data / "sentinel_flood" / "sentinel2.tif") as optical,
        rasterio.open(data / "sentinel_flood" / "water.tif") as water,
    ):
        flood = optical.read().transpose(1, 2, 0), water.read(1) + 1
    return {
        "Pavia": (np.load(pavia / "pca3_full_scene.npy"), np.load(pavia / "gt_full_scene.npy")),
        "Pavia crop": (crop["paviaU"], crop["paviaU_gt"]),
        "Salinas-A": (
            io.loadmat(salinas / "SalinasA_corrected.mat")["salinasA_corrected"],
            io.loadmat(salinas / "SalinasA_gt.mat")["salinasA_gt"],
        ),
        "Samson": (samson["cube"], samson["labels"]),
        "Flood": flood,
    }


def draws(features: hyperspectral.Features, truth: Array, size: int) -> Iterator[list[float]]:
    """Yield overall accuracy, average accuracy, kappa, and overall accuracy far from training."""
    for seed in range(DRAWS if size == SIZES[0] else 3):
        train, test = hyperspectral.split(truth, size, rng=seed)
        labels = features.classify(train, rng=seed).labels
        far = test * (ndimage.distance_transform_edt(train == 0) > FAR)
        distant = hyperspectral.assess(far, labels).overall if far.any() else np.nan
        yield [*hyperspectral.assess(test, labels)[:3], distant]


def spread(percentages: Array) -> str:
    return f"{percentages.mean():.1f} ± {percentages.std(ddof=1):.1f}"


def variants(cube: Array, truth: Array, chosen: dict[str, Any]) -> Iterator[list[str]]:
    for name, options in chosen.items():
        features = hyperspectral.describe(cube, rng=0, **options)
        results = [100 * np.array(list(draws(features, truth, size))) for size in SIZES]
        _, average, kappa, distant = results[0].mean(axis=0)
        more = [f"{average:.1f}", f"{kappa / 100:.3f}", f"{distant:.1f}"]
        yield [
            name,
            spread(results[0][:, 0]),
            *(f"{result[:, 0].mean():.1f}" for result in results[1:]),
            *(more if cube.shape[2] == 3 else []),
        ]


def with_few_labels(cube: Array, truth: Array) -> Iterator[str]:
    for options in COMPARED.values():
        features = hyperspectral.describe(cube, rng=0, **options)
        yield spread(100 * np.array(list(draws(features, truth, SIZES[0])))[:, 0])


def on_new_regions(cube: Array, truth: Array) -> Iterator[str]:
    """As the command measures, with 200 training pixels a class."""
    for options in ({}, RAW):
        features, rng = hyperspectral.describe(cube, rng=0, **options), np.random.default_rng(0)
        holdout = holdouts.hold_out(truth, 200, rng)
        maps = [features.classify(half.painted(truth.shape), rng=0) for half in holdout.halves]
        found = holdouts.measure(holdout, [each.labels.__getitem__ for each in maps], rng, None)
        yield f"{100 * found.overall:.1f} ({100 * found.average:.1f})"


def on_small_objects(cube: Array, truth: Array) -> Iterator[str]:
    """Paste in 60 squares of 1 to 3 pixels of another class, and train only on the rest."""
    rng = np.random.default_rng(0)
    pasted, objects = cube.copy(), np.zeros_like(truth)
    for number, (row, column) in enumerate(rng.choice(np.argwhere(truth[:-3, :-3]), 60)):
        side, name = 1 + number % 3, rng.choice(np.setdiff1d(truth, [0, truth[row, column]]))
        square = np.s_[row : row + side, column : column + side]
        pasted[square], objects[square] = rng.choice(cube[truth == name], (side, side)), name
    trains = [hyperspectral.split(truth * (objects == 0), 10, rng=n)[0] for n in range(DRAWS)]
    for options in COMPARED.values():
        features = hyperspectral.describe(pasted, rng=0, **options)
        maps = (features.classify(train, rng=0).labels for train in trains)
        yield f"{100 * np.mean([hyperspectral.assess(objects, m).overall for m in maps]):.1f}"


def sureness(cube: Array, truth: Array) -> Iterator[str]:
    """How often the likeliest class is right, within each range of its probability."""
    greatest, right = [], []
    for seed in range(3):
        train, test = hyperspectral.split(truth, 10, rng=seed)
        model = hyperspectral.train(cube, train, rng=seed)
        probabilities = model.probabilities(cube)[test > 0]
        greatest += [probabilities.max(axis=1)]
        right += [model.classes[probabilities.argmax(axis=1)] == test[test > 0]]
    ranges, is_right = np.digitize(np.concatenate(greatest), [0.6, 0.9]), np.concatenate(right)
    for number in range(3):
        yield f"{100 * is_right[ranges == number].mean():.0f}"


def print_comparisons(found: dict[str, tuple[Array, Array]]) -> None:
    methods = " | ".join(COMPARED)
    for header, measure, names in [
        (f"10 pixels a class | {methods}", with_few_labels, found),
        ("New regions | Default | Raw spectra", on_new_regions, ["Pavia", "Pavia crop", "Flood"]),
        (f"Small objects | {methods}", on_small_objects, ["Pavia crop", "Salinas-A"]),
        ("Probability | Under 0.6 | 0.6 to 0.9 | Over 0.9", sureness, ["Pavia", "Samson", "Flood"]),
    ]:
        rows = ([name, *measure(*found[name])] for name in names)
        print("\n" + table(header, rows), flush=True)


def main() -> None:
    found = scenes(data_folder(__doc__))
    print_comparisons(found)
    for name in ("Pavia", "Pavia crop", "Salinas-A"):
        header, chosen = " | ".join([name, *map(str, SIZES)]), ON_BANDS
        if name == "Pavia":
            header, chosen = f"{header} | Average | Kappa | Distant", ON_PCA
        print(
            "\n" + table(header, variants(*found[name], {**chosen, "**Default**": {}})), flush=True
        )


if __name__ == "__main__":
    main()
