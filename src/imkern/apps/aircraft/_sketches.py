"""Rough silhouettes of the usual layouts of aircraft.

They only serve to find the aircraft in a training picture, and never to name one. Points are
(distance from the axis, distance aft of the middle), and the nose is at (0, -1).
"""

import numpy as np
from PIL import Image, ImageDraw

from ..._core.arrays import Array
from ._search import MARGIN

Polygon = list[tuple[float, float]]

# Half span, tangent of the sweep, chord at the root, place of the tip, half body, half tailplane.
_LONG_WINGS = [
    (1.3, 0.08, 0.33, -0.2, 0.12, 0.45),  # straight
    (1.0, 0.08, 0.33, -0.3, 0.1, 0.35),
    (0.95, 0.3, 0.45, 0.0, 0.12, 0.33),  # tapered
    (0.95, 0.3, 0.45, 0.2, 0.12, 0.33),
    (1.15, 0.65, 0.38, 0.15, 0.07, 0.3),  # swept
    (1.15, 0.65, 0.38, 0.35, 0.07, 0.3),
    (1.0, 0.5, 0.42, 0.0, 0.08, 0.27),
    (1.0, 0.5, 0.42, 0.2, 0.08, 0.27),
    (0.92, 0.72, 0.45, 0.1, 0.085, 0.3),
    (0.92, 0.72, 0.45, 0.3, 0.085, 0.3),
    (0.78, 0.72, 0.48, 0.3, 0.1, 0.33),
    (0.9, 0.3, 0.28, 0.25, 0.1, 0.25),  # swing wings, spread
    (0.72, 0.3, 0.28, 0.25, 0.13, 0.28),
]
# Half span, places of the wing's front, tip and back, half body, half tailplane.
_SHORT_WINGS = [
    (0.66, 0.08, 0.5, 0.55, 0.2, 0.44),  # fighters
    (0.62, 0.0, 0.4, 0.48, 0.17, 0.38),
    (0.68, -0.05, 0.4, 0.42, 0.22, 0.46),
    (0.5, -0.05, 0.45, 0.5, 0.11, 0.3),
    (0.42, -0.1, 0.6, 0.5, 0.14, 0.3),  # swing wings, swept back
    (0.55, -0.1, 0.5, 0.3, 0.12, 0.25),
]
_DELTA_SPANS = [0.45, 0.65]
_FLYING_WING: Polygon = [(0, -0.4), (1, 0.28), (0.88, 0.4), (0.45, 0.12), (0, 0.4)]
_TIP_CHORD = 0.12


def sketches(side: int) -> list[Array]:
    """Return uint8 silhouettes, nose up, that fill a view as an aircraft does."""
    halves = [
        *(_long_winged(*layout) for layout in _LONG_WINGS),
        *(_short_winged(*layout) for layout in _SHORT_WINGS),
        *(_delta(span) for span in _DELTA_SPANS),
        [_FLYING_WING],
    ]
    return [_drawn(half, side) for half in halves]


def _long_winged(
    span: float, sweep: float, chord: float, tip: float, body: float, tail: float
) -> list[Polygon]:
    front = tip - sweep * (span - body)
    return [
        [(0, -1), (0.7 * body, -0.8), (body, -0.5), (body, 0.6), (0.6 * body, 0.95), (0, 0.95)],
        _wing(span, front, tip, front + chord, body),
        [(0, 0.62), (tail, 0.9), (tail, 1), (0, 0.92)],
    ]


def _short_winged(
    span: float, front: float, tip: float, back: float, body: float, tail: float
) -> list[Polygon]:
    nose: Polygon = [(0, -1), (0.06, -0.75), (0.08, -0.45)]
    return [
        [*nose, (0.8 * body, front - 0.25), (body, front), (body, 0.9), (0, 0.92)],
        _wing(span, front, tip, back, body),
        [(body, 0.62), (tail, 0.88), (tail, 1), (body, 0.9)],
    ]


def _delta(span: float) -> list[Polygon]:
    return [
        [(0, -1), (0.08, -0.6), (0.11, -0.2), (0.1, 0.82), (0.07, 1), (0, 1)],
        _wing(span, -0.2, 0.7, 0.82, 0.1),
    ]


def _wing(span: float, front: float, tip: float, back: float, body: float) -> Polygon:
    return [(body, front), (span, tip), (span, tip + _TIP_CHORD), (body, back)]


def _drawn(half: list[Polygon], side: int) -> Array:
    """Draw at twice the size, about the centre of the smallest circle that holds it."""
    corners = np.array([complex(*point) for polygon in half for point in polygon])
    centres = 1j * np.linspace(-0.5, 0.5, 41)
    radii = np.abs(corners[:, None] - centres).max(axis=0)
    centre, zoom = centres[radii.argmin()].imag, side / (radii.min() * MARGIN)
    image = Image.new("L", (2 * side, 2 * side))
    for polygon in half:
        points = [(side + x * zoom, side + (y - centre) * zoom) for x, y in polygon]
        ImageDraw.Draw(image).polygon(points, 255)
    right = np.asarray(image.reduce(2))
    return np.maximum(right, right[:, ::-1])
