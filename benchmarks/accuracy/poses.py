"""New pictures of an aircraft, from its RGBA cut-out."""

import numpy as np
from PIL import Image

from imkern._core.arrays import Array


def pose(
    cutout: Array,
    rng: np.random.Generator,
    noise: float = 0,
    gain: bool = False,
    cut: float = 0,
    ground: bool = False,
) -> Array:
    """Turn, shift and scale to 100 to 300 pixels; then any of the other changes.

    `cut` is the share of the area that a straight line at any angle takes off. With `ground`, the
    result is RGB on a plain colour, and the noise covers that too.
    """
    picture = Image.fromarray(cutout)
    scale = rng.uniform(100, 300) / max(picture.size)
    picture = picture.resize(
        [round(side * scale) for side in picture.size], Image.Resampling.LANCZOS
    )
    picture = picture.rotate(rng.uniform(0, 360), Image.Resampling.BICUBIC, expand=True)
    layers = np.pad(np.asarray(picture, float), [*rng.integers(4, 40, (2, 2)), (0, 0)])
    rgb, alpha = layers[..., :3] * (rng.uniform(0.7, 1) if gain else 1), layers[..., 3:]
    if cut:
        angle, (y, x) = rng.uniform(0, 2 * np.pi), np.indices(alpha.shape[:2])
        along = y * np.sin(angle) + x * np.cos(angle)
        alpha[along < np.quantile(along[alpha[..., 0] > 127], cut)] = 0
    if ground:
        rgb += (rng.uniform(0, 140, 3) - rgb) * (1 - alpha / 255)
    rgb += rng.normal(0, noise, alpha.shape)
    return (rgb if ground else np.dstack([rgb, alpha])).round().clip(0, 255).astype(np.uint8)
