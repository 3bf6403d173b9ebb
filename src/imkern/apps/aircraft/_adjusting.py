"""Adjusting frames until the edges seen through them lie on those of a target."""

import numpy as np

from ..._core.arrays import Array
from ._edges import blurred, edges, rows
from ._scenes import Scene, reaches

_STIFFNESS = (
    16.0  # a slanting view stretches an aircraft a little, but proportions tell types apart
)
_DAMPING = 0.5  # for directions in which the target says nothing, as along a straight edge
_LONGEST_STEP = 0.08  # as a share of the frame's reach: about the width of an edge
_SIGMA = 0.6  # blurs the edges, in pixels, so that they attract each other from further off
# The two ways in which the six numbers of an affine step can change a shape: stretch and shear.
_STRAINS = np.array([[1.0, 0, 0, 0, -1, 0], [0, 1, 0, 1, 0, 0]])


def adjusted(scene: Scene, frames: Array, targets: Array, weights: Array, rounds: int) -> Array:
    """Move, turn, scale and slightly stretch each frame, until its edges lie on its target's.

    These are Gauss-Newton steps on the correlation. The slopes are taken of the target, so they
    are needed only once.
    """
    side = targets.shape[-1]
    targets = blurred(targets, _SIGMA) * weights
    wanted, slopes = rows(targets), _affine_slopes(targets)
    energy = np.vecdot(wanted, wanted)[:, None] + 1e-6
    curvature = slopes @ slopes.swapaxes(1, 2) / energy[..., None]
    curvature = curvature + _STIFFNESS * _STRAINS.T @ _STRAINS + _DAMPING * np.eye(6)
    for _ in range(rounds):
        seen = rows(blurred(edges(scene.views(frames, side)), _SIGMA) * weights)
        # Dividing by the overlap brings what is seen to the target's scale. The floor keeps a
        # hopeless fit from leaping about.
        floor = 0.2 * np.sqrt(energy * np.vecdot(seen, seen)[:, None]) + 1e-6
        overlap = np.maximum(np.vecdot(seen, wanted)[:, None], floor)
        pull = np.vecdot(slopes, (seen / overlap - wanted / energy)[:, None])
        pull = pull + _STIFFNESS * strains(frames) @ _STRAINS
        steps = -np.linalg.solve(curvature, pull[..., None]).clip(-_LONGEST_STEP, _LONGEST_STEP)
        frames = frames + frames[:, :, :2] @ steps.reshape(-1, 2, 3)
    return frames


def _affine_slopes(fields: Array) -> Array:
    """Return how each field changes with each of an affine map's six numbers, as rows."""
    side = fields.shape[-1]
    x = (np.arange(side, dtype=np.float32) + 0.5) * 2 / side - 1
    dy, dx = np.gradient(fields, 2 / side, axis=(1, 2))
    return np.stack([rows(d * factor) for d in (dx, dy) for factor in (x, x[:, None], 1)], axis=1)


def strains(frames: Array) -> Array:
    """Return each frame's stretch and shear: 0.05 is about 5%."""
    axes = frames[:, :2, :2] / reaches(frames)[:, None, None]
    metric = axes.swapaxes(1, 2) @ axes
    return np.c_[(metric[:, 0, 0] - metric[:, 1, 1]) / 2, metric[:, 0, 1]]
