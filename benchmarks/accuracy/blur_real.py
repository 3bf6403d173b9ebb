"""Everyday photographs that are sharp, really shaken or really defocused, and altered copies."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.accuracy.blur_codes import Test, look
from imkern._core.arrays import Array
from imkern.apps.blur import Blur
from imkern.apps.blur._synthesis import record


def tests(data: Path) -> Iterator[Test]:
    with (data / "real_blur/labels.csv").open(encoding="utf-8", newline="") as stream:
        labels = list(csv.DictReader(stream))
    for row in labels:
        for condition, grey in copies(Image.open(data / "real_blur" / row["file"])):
            yield Test(condition, row["kind"], Blur(), look(grey))


def copies(image: Image.Image) -> Iterator[tuple[str, Array]]:
    grey = np.asarray(image)
    rows, columns = grey.shape
    yield "As they are", grey
    yield "Turned by 90°", np.rot90(grey)
    for degrees in (17, 40):
        turned = np.asarray(image.rotate(degrees, Image.Resampling.BICUBIC))
        middle = turned[rows // 2 - 480 :, columns // 2 - 480 :][:960, :960]
        yield "Turned by 17° and 40°, the middle 960×960", middle
    for scale in (1.5, 0.7, 0.5, 0.3):
        resized = image.resize((int(columns * scale), int(rows * scale)), Image.Resampling.LANCZOS)
        yield f"Resized to {scale}, JPEG 88", record(np.asarray(resized), 88)
    height, width = int(0.6 * rows), int(0.6 * columns)
    for down in (slice(height), slice(-height, None)):
        for across in (slice(width), slice(-width, None)):
            yield "Each corner, with 0.6 of the sides", grey[down, across]
    yield "JPEG 60", record(grey, 60)
    noise = np.random.default_rng(0).normal(0, 3, grey.shape)
    yield "A quarter as bright, with noise of 3", record(0.25 * grey + 8 + noise, None)
