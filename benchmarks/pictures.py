"""The benchmarks' inputs: scikit-image's bundled photographs, and masks made to be hard."""

from functools import cache

import numpy as np
from scipy import ndimage
from skimage import color, data, util

from imkern._core.arrays import Array

GREYS = [
    "camera",
    "grass",
    "gravel",
    "brick",
    "moon",
    "astronaut",
    "immunohistochemistry",
    "hubble_deep_field",
]
OTHER_GREYS = ["retina", "rocket", "coffee", "chelsea", "cell", "clock", "coins", "page"]


def grey(name: str) -> Array:
    picture = getattr(data, name)()
    return util.img_as_ubyte(color.rgb2gray(picture)) if picture.ndim == 3 else picture


def _grid(tiles: list[Array]) -> Array:
    tiles = tiles + [tile.T for tile in tiles]
    return np.ascontiguousarray(np.block([tiles[row : row + 4] for row in range(0, 16, 4)]))


@cache
def mosaic() -> Array:
    """2048×2048 uint8: eight photographs and their transposes."""
    return _grid([grey(name)[:512, :512] for name in GREYS])


@cache
def smooth_mosaic() -> Array:
    """1900×1900 uint8: eight other photographs, mostly smoother, resampled to fit."""
    pictures = [grey(name) for name in OTHER_GREYS]
    return _grid([ndimage.zoom(p, np.divide(475, p.shape), order=1) for p in pictures])


@cache
def pixels(smooth: bool = False) -> Array:
    """A million RGB pixels, (n, 3) uint8."""
    names = ["retina"] if smooth else ["astronaut", "coffee", "immunohistochemistry", "rocket"]
    return np.concatenate([getattr(data, name)().reshape(-1, 3) for name in names])[:1_000_000]


def patches(image: Array, side: int, count: int) -> Array:
    """Square patches from random places, (count, side, side)."""
    windows = np.lib.stride_tricks.sliding_window_view(image, (side, side))
    rng = np.random.default_rng(0)
    return windows[tuple(rng.integers(0, length, count) for length in windows.shape[:2])]


def noise(*shape: int) -> Array:
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def serpentine(side: int) -> Array:
    """A path one pixel wide that runs along every other row, from the top left."""
    path = np.zeros((side, side), np.uint8)
    path[::2] = path[1::4, -1] = path[3::4, 0] = 255
    return path


def spiral(side: int) -> Array:
    """A path one pixel wide that winds from the top left to the middle."""
    path = np.zeros((side, side), np.uint8)
    for near in range(0, side // 2, 2):
        far = side - 1 - near
        path[near, max(near - 2, 0) : far + 1] = path[near : far + 1, far] = 255
        path[far, near : far + 1] = path[near + 2 : far + 1, near] = 255
    return path
