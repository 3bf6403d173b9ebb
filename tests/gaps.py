"""Random images with gaps and channels, and a call of each morphological function for them."""

import numpy as np

from tests.twins import random_values

FLAT = ["erode", "dilate", "opening", "closing", "white_tophat", "black_tophat"]
BY_RECONSTRUCTION = ["opening_by_reconstruction", "closing_by_reconstruction"]
BY_HEIGHT = ["suppress_maxima", "suppress_minima", "h_maxima", "h_minima"]
BY_NEIGHBOURS = ["fill_holes", "regional_maxima", "regional_minima"]
PROFILES = ["profile", "directional_profile"]
FILTERS = [*FLAT, *BY_RECONSTRUCTION, *BY_HEIGHT, *BY_NEIGHBOURS, *PROFILES]


def picture(rng, name, shape, dtype):
    values = random_values(rng, shape, dtype)
    # Halved, so that a top-hat's differences fit.
    return values // 2 if name.endswith("tophat") and values.dtype.kind == "i" else values


def with_gaps(rng, image):
    """Return the image with junk in its gaps, and where it has none."""
    valid = rng.random(image.shape) < rng.choice([0, 0.5, 0.9, 0.9, 1])
    junk = np.nan if image.dtype.kind == "f" else random_values(rng, image.shape, image.dtype)
    return np.where(valid, image, junk).astype(image.dtype), valid


def arguments(rng, name, ndim):
    """Those after the image, for channels of `ndim` axes: (positional, by keyword)."""
    footprint = rng.random(rng.integers(1, 6, ndim)) < 0.7
    neighbours = {"footprint": footprint if rng.random() < 0.5 else None}
    if name.endswith("tophat"):
        footprint[*np.array(footprint.shape) // 2] = True
    if name in FLAT:
        return [footprint], {}
    if name in BY_RECONSTRUCTION:
        return [footprint], {"distance": [None, 0, 2][rng.integers(3)]}
    if name in BY_HEIGHT:
        return [int(rng.choice([1, 50]))], neighbours
    if name in BY_NEIGHBOURS:
        return [], neighbours
    options = {"reconstruction": str(rng.choice(["none", "partial", "full"]))}
    return ([[1, 2]], options) if name == "profile" else ([[2, 5]], options | {"angles": 3})
