"""imkern's kernels inside Numba functions that run without the GIL."""

import numba
import numpy as np

from imkern import Curvelet, jit


@numba.njit(nogil=True)
def block_energy(image: np.ndarray, side: int, levels: int) -> np.ndarray:
    """Return the angular second moment of each block, over the four directions."""
    energy = np.empty((image.shape[0] // side, image.shape[1] // side))
    for row, column in np.ndindex(energy.shape):
        block = image[row * side : (row + 1) * side, column * side : (column + 1) * side]
        counts = jit.glcm(block, levels=levels, symmetric=True).sum(axis=0)
        energy[row, column] = np.sum((counts / counts.sum()) ** 2)
    return energy


@numba.njit(nogil=True)
def dome_heights(image: np.ndarray, h: float) -> np.ndarray:
    """Return the histogram of the top `h` of every peak."""
    domes = image - jit.reconstruct(image - h, image)
    return jit.histogram(domes, 4, (0, h))[0]


@numba.njit(nogil=True)
def palette_shares(pixels: np.ndarray, palette: np.ndarray) -> np.ndarray:
    """Return the share of the pixels that is nearest to each colour."""
    return np.bincount(jit.assign(pixels, palette), minlength=len(palette)) / len(pixels)


@numba.njit(nogil=True)
def without_weak_curvelets(plan: Curvelet, image: np.ndarray, least: float) -> np.ndarray:
    """Return the image from its larger coefficients."""
    coefficients = jit.curvelet_forward(plan, image)
    coefficients[np.abs(coefficients) < least] = 0
    return jit.curvelet_inverse(plan, coefficients)


if __name__ == "__main__":
    noise = np.random.default_rng(0).integers(0, 8, (64, 96), np.uint8)
    print(block_energy(noise, 32, 8))
    print(dome_heights(noise.astype(float), 4.0))
    print(without_weak_curvelets(Curvelet(noise.shape), noise, 1.0))
    print(palette_shares(noise.reshape(-1, 3), np.array([[0, 0, 0], [7, 7, 7]])))
