"""Edge correlation: the plain way to name an aircraft on the ground. It assumes a tight crop."""

import numpy as np
from PIL import Image
from scipy import fft, ndimage

from imkern._core.arrays import Array

SIDE = 64
TURNS = np.arange(36) * 2 * np.pi / 36
SCALES = np.geomspace(0.8, 1.25, 5)


def correlations(pictures: list[Array]) -> Array:
    """Return how well each picture (row) fits each (column), at its best turn, scale and shift."""
    known = np.stack([spectrum(square(picture), 0, 1) for picture in pictures]).conj()
    rows = []
    for grey in map(square, pictures):
        poses = (spectrum(grey, turn, scale) for turn in TURNS for scale in SCALES)
        rows.append(np.max([fft.ifft2(pose * known).real.max(axis=(1, 2)) for pose in poses], 0))
    return np.array(rows)


def square(picture: Array) -> Array:
    """Grey, with the longer side shrunk to SIDE and the shorter one padded."""
    image = Image.fromarray(picture).convert("L")
    size = [round(side * SIDE / max(image.size)) for side in image.size]
    grey = np.asarray(image.resize(size, Image.Resampling.LANCZOS), np.float32)
    return np.pad(grey, [((SIDE - n) // 2, (SIDE - n + 1) // 2) for n in grey.shape], "edge")


def spectrum(grey: Array, turn: float, scale: float) -> Array:
    """The gradient, with its angle doubled and its strength capped, within a disk."""
    y, x = np.indices(grey.shape) - (SIDE - 1) / 2
    places = (x + 1j * y) * scale * np.exp(1j * turn) + (SIDE - 1) / 2 * (1 + 1j)
    posed = ndimage.map_coordinates(grey, [places.imag, places.real], order=1, mode="nearest")
    dy, dx = np.gradient(ndimage.gaussian_filter(posed, 0.7))
    strength = np.hypot(dx, dy)
    capped = np.minimum(strength, np.quantile(strength, 0.9))
    field = capped * np.exp(2j * np.arctan2(dy, dx)) * (np.hypot(x, y) < SIDE / 2)
    return fft.fft2((field / np.linalg.norm(field)).astype(np.complex64))
