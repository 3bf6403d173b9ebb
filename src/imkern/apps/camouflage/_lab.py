"""sRGB and CIELAB, under D65."""

import numpy as np

from ..._core.arrays import Array

# To X, Y and Z as shares of white's.
_MIXING = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
_MIXING /= _MIXING.sum(axis=1, keepdims=True)
_OPPONENTS = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])
_KNEE = 6 / 29
_CODES = np.arange(256) / 255
_LINEAR = np.where(_CODES > 0.04045, ((_CODES + 0.055) / 1.055) ** 2.4, _CODES / 12.92)


def to_lab(rgb: Array) -> Array:
    """From uint8 (..., 3) to float32."""
    xyz = _LINEAR.astype(np.float32)[rgb] @ _MIXING.T.astype(np.float32)
    roots = np.where(xyz > _KNEE**3, np.cbrt(xyz), xyz / (3 * _KNEE**2) + 4 / 29)
    return (roots - 4 / 29) @ _OPPONENTS.T.astype(np.float32)


def to_rgb(lab: Array) -> Array:
    """To uint8, with each channel clipped."""
    roots = lab @ np.linalg.inv(_OPPONENTS).T + 4 / 29
    xyz = np.where(roots > _KNEE, roots**3, (roots - 4 / 29) * 3 * _KNEE**2)
    return (
        np.interp(xyz @ np.linalg.inv(_MIXING).T, _LINEAR, np.arange(256)).round().astype(np.uint8)
    )
