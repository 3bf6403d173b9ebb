"""Erosions, openings and profiles by lines."""

from collections.abc import Iterator
from functools import partial, reduce

import numpy as np
from scipy import ndimage

import imkern as ik
from benchmarks import pictures
from benchmarks.peers import Peer, optional
from benchmarks.workloads import Job, Workload, call
from imkern._core.arrays import Array

DTYPES = ("uint8", "uint16", "float32", "bool")


def square(side: int, axes: int = 2) -> Array:
    return np.ones((side,) * axes, bool)


def picture(dtype: str, rows: int = 2048, columns: int = 2048) -> Array:
    grey = pictures.mosaic()[:rows, :columns]
    return grey > 100 if dtype == "bool" else grey.astype(dtype, order="C")


def for_opencv(image: Array) -> Array:
    return image.view(np.uint8) if image.dtype == bool else image


def opencv(name: str, image: Array, footprint: Array) -> Iterator[Peer]:
    if cv2 := optional("cv2"):
        operation = {"erode": cv2.MORPH_ERODE, "opening": cv2.MORPH_OPEN}[name]
        pixels, shape = for_opencv(image), footprint.astype(np.uint8)
        yield Peer("OpenCV", lambda: cv2.morphologyEx(pixels, operation, shape))


def flat(name: str, dtype: str, footprint: Array, side: int = 2048) -> Job:
    image = picture(dtype, side, side)
    return call(name, image, footprint, against=partial(opencv, name, image, footprint))


def colour(by_footprint: bool) -> Job:
    grey = picture("uint8", 1080, 1920)
    image = np.stack([grey, grey[::-1], grey[:, ::-1]], axis=-1)
    against = partial(opencv, "erode", image, square(5))
    if by_footprint:
        return call("erode", image, square(5)[..., None], against=against)
    return call("erode", image, square(5), channel_axis=-1, against=against)


def box() -> Job:
    volume = picture("uint8", 1024).reshape(128, 128, 128)

    def peers() -> Iterator[Peer]:
        if cv2 := optional("cv2"):
            shape = np.ones((3, 3), np.uint8)

            def run() -> Array:
                planes = np.stack([cv2.erode(plane, shape) for plane in volume])
                return np.reshape(cv2.erode(planes.reshape(128, -1), shape[:, :1]), volume.shape)

            yield Peer("OpenCV", run)

    return call("erode", volume, square(3, 3), against=peers)


def binary_ball(radius: int) -> Job:
    smooth = ndimage.gaussian_filter(np.random.default_rng(0).random((128,) * 3, np.float32), 8)
    volume = smooth > np.quantile(smooth, 0.02)

    def peers() -> Iterator[Peer]:
        if edt := optional("edt"):
            yield Peer("edt", lambda: edt.edtsq(volume, parallel=1) > radius**2)

    return call("erode", volume, ik.ball(radius), against=peers)


def batch() -> Job:
    patches = np.stack(list(pictures.patches(pictures.mosaic(), 64, 1000)))

    def peers() -> Iterator[Peer]:
        if cv2 := optional("cv2"):
            shape = np.ones((3, 3), np.uint8)
            yield Peer("OpenCV", lambda: [cv2.erode(patch, shape) for patch in patches])

    return call("erode", patches, square(3), channel_axis=0, against=peers)


def directional_profile() -> Job:
    image, lengths = picture("uint8", 1024, 1024), [11, 21, 41]

    def peers() -> Iterator[Peer]:
        if not (cv2 := optional("cv2")):
            return
        lines = [[ik.line(n, k * np.pi / 12).view(np.uint8) for k in range(12)] for n in lengths]

        def layers(operation: int, gentlest: np.ufunc) -> list[Array]:
            return [
                reduce(gentlest, (cv2.morphologyEx(image, operation, line) for line in of_length))
                for of_length in lines
            ]

        def run() -> Array:
            closings, openings = layers(cv2.MORPH_CLOSE, cv2.min), layers(cv2.MORPH_OPEN, cv2.max)
            return np.stack([*closings[::-1], image, *openings])

        yield Peer("OpenCV", run)

    return call("directional_profile", image, lengths, against=peers)


_IN_EACH_DTYPE = [
    ("erode", "3×3", 1.1, square(3)),
    ("erode", "disk 2", 1.2, ik.disk(2)),
    ("opening", "5×5", 1.2, square(5)),
    ("erode", "15×15", 1.5, square(15)),
    ("erode", "101×101", 5, square(101)),
    ("erode", "column of 41", 2, np.ones((41, 1), bool)),
    ("erode", "column of 301", 8, np.ones((301, 1), bool)),
    ("erode", "diagonal of 41", 2, np.eye(41, dtype=bool)),
]

WORKLOADS = [
    *(
        Workload(f"{name} {dtype}, {shape}", target, partial(flat, name, dtype, footprint))
        for dtype in DTYPES
        for name, shape, target, footprint in _IN_EACH_DTYPE
    ),
    Workload("erode 1080p RGB, 5×5", 1.1, partial(colour, by_footprint=False)),
    Workload("erode 1080p RGB, 5×5×1", 1.1, partial(colour, by_footprint=True)),
    Workload("erode 128³, 3×3×3", 1.5, box),
    Workload("erode 512×512, 3×3", 1, partial(flat, "erode", "uint8", square(3), 512)),
    Workload("erode 64×64, 3×3", 0.6, partial(flat, "erode", "uint8", square(3), 64)),
    Workload("erode 1,000 patches of 64×64, 3×3", 1, batch),
    Workload("erode 128³ binary, ball 15", 2, partial(binary_ball, 15)),
    Workload("erode 128³ binary, ball 30", 2, partial(binary_ball, 30)),
    Workload("directional_profile 1024×1024", 2, directional_profile),
]
