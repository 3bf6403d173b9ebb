"""The photographs of codes, and the examples and tests that are made from each."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from imkern._core.arrays import Array
from imkern.apps import blur
from imkern.apps.blur import _scales as scales, _training as training
from imkern.apps.blur._features import EDITION
from imkern.apps.blur._scales import Look
from imkern.apps.blur._synthesis import record

# The folder of each set, and the column of its index that names a photograph's scene.
SETS = {"1-D": ("barcodes_1d", "text"), "QR": ("qr_codes", "category")}
BATCHES = 5  # of training examples from each photograph, as `train` would make from 140
SCENE_BATCHES = 300  # likewise


class Photo(NamedTuple):
    number: int
    group: str  # a key of SETS
    scene: str
    file: Path


class Test(NamedTuple):
    condition: str  # "untouched", "clean", "jpeg" or "dark"
    kind: str
    truth: blur.Blur
    looks: list[Look]


def photos(data: Path) -> list[Photo]:
    found: list[Photo] = []
    for group, (folder, column) in SETS.items():
        with (data / folder / "index.csv").open(encoding="utf-8", newline="") as stream:
            scenes = {row["file"]: row[column] for row in csv.DictReader(stream)}
        for name in sorted(scenes):
            found.append(Photo(len(found), group, scenes[name], data / folder / "images" / name))
    return found


def read(file: Path) -> Array:
    return np.asarray(Image.open(file).convert("L"))


def look(grey: Array, method: str = "cepstrum") -> list[Look]:
    return scales.look(grey.astype(np.float32), method, EDITION, None, 1)


def darkened(grey: Array, rng: np.random.Generator) -> Array:
    return (0.15 * grey + 8 + 4 * rng.standard_normal(grey.shape, np.float32)).round().clip(0, 255)


def photo_batches(photo: Photo, method: str) -> list[training.Batch]:
    kept = training.prepare(read(photo.file), method)
    return [
        training.photo_batch(
            kept, method, photo.number + turn, np.random.default_rng([3, photo.number, turn])
        )
        for turn in range(1 if method == "paper" else BATCHES)
    ]


def scene_batch(number: int) -> training.Batch:
    return training.scene_batch(640, "cepstrum", number, np.random.default_rng([2, number]))


def tests(photo: Photo, method: str) -> list[Test]:
    """Every method gets the same blurred copies: two of each kind, and each again as a JPEG."""
    grey, rng = read(photo.file), np.random.default_rng([1, photo.number])
    made = []
    for kind in blur.KINDS[1:] * 2:
        truth = blur.Blur.draw(kind, rng)
        clean = blur.synthesize(grey, truth, rng=rng, workers=1)
        made.append(Test("clean", kind, truth, look(clean, method)))
        made.append(Test("jpeg", kind, truth, look(record(clean, 75), method)))
    if method != "paper":
        truth = blur.Blur(radius=5)
        defocused = blur.synthesize(grey, truth, noise=0, workers=1)
        made.append(Test("dark", "defocus", truth, look(darkened(defocused, rng))))
        made.append(Test("dark", "sharp", blur.Blur(), look(darkened(grey, rng))))
        made.append(Test("untouched", "sharp", blur.Blur(), look(grey)))
    return made
