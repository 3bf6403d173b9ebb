"""The granular spectrum of each cell, with the background removed first, as CellProfiler has it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from skimage import data, measure, segmentation

import imkern as ik
from benchmarks.peers import Peer, optional
from benchmarks.workloads import Job, Workload
from imkern._core.arrays import Array

FOLDER = Path(__file__).parents[3] / "shared" / "data" / "cells"
STEPS, BACKGROUND_RADIUS = 16, 10


def ht29_cells() -> tuple[Array, Array]:
    """The second channel of CellProfiler's ExampleHuman, and its 303 cells."""
    return tifffile.imread(next(FOLDER.glob("AS_*d1.tif"))), tifffile.imread(FOLDER / "cells.tif")


def stars() -> tuple[Array, Array]:
    """A stand-in for cells that comes with scikit-image: small, bright objects on a dark ground."""
    image = data.hubble_deep_field()[:512, :512, 1].copy()
    return image, segmentation.expand_labels(measure.label(image > 100), 8)


def numba_back_end(image: Array, labels: Array) -> Iterator[Peer]:
    if not (cp_measure := optional("cp_measure")):
        return
    cp_measure.set_accelerator("numba")
    spectrum = optional("cp_measure.bulk").get_core_measurements()["granularity"]
    options = {"element_size": BACKGROUND_RADIUS, "granular_spectrum_length": STEPS}

    def agrees(ours: Array, theirs: dict[str, Array]) -> bool:
        """Its percentages are of the raw signal, and count the background in the first step."""
        tophat = ik.white_tophat(image, ik.disk(BACKGROUND_RADIUS))
        raw, left = (np.bincount(labels.ravel(), x.ravel())[1:] for x in (image, tophat))
        shares = ours * (left / raw)[:, None]
        shares[:, 0] += 1 - left / raw
        return np.allclose(100 * shares, np.column_stack(list(theirs.values())), atol=1e-4)

    yield Peer(
        "cp_measure",
        lambda: spectrum(labels, image, subsample_size=1, image_sample_size=1, **options),
        agrees,
    )


def spectra(source: Any, dtype: str) -> Job:
    image, labels = source()
    image = image if dtype == "uint8" else (image / 255).astype(dtype)

    def run(library: Any, workers: int) -> Array:
        tophat = library.white_tophat(image, ik.disk(BACKGROUND_RADIUS), workers=workers)
        return library.granularity(tophat, STEPS, labels=labels, workers=workers)

    return Job(run, partial(numba_back_end, image, labels), image.max)


SOURCES = ({"303 cells": ht29_cells} if FOLDER.is_dir() else {}) | {"stars": stars}
WORKLOADS = [
    Workload(f"granularity of {name}, 16 steps, {dtype}", 3, partial(spectra, source, dtype))
    for name, source in SOURCES.items()
    for dtype in ("uint8", "float32", "float64")
]
