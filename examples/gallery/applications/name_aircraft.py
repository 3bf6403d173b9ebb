"""
Name an aircraft seen from above
================================

:func:`imkern.apps.aircraft.train` needs as little as one picture of each type. The model knows them
at any heading and size, and answers "unknown" if nothing fits. See :doc:`/aircraft`.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import draw, transform

import imkern as ik
from imkern.apps import aircraft

# The right half of each outline, from nose to tail, as (row, distance from the axis).
HALVES = {
    "airliner": [(9, 0), (25, 8), (70, 8), (115, 85), (125, 85), (100, 8), (170, 6), (188, 30)],
    "delta": [(9, 0), (40, 8), (70, 9), (170, 58), (178, 58), (172, 9), (188, 7)],
    "trainer": [(25, 0), (35, 9), (60, 9), (62, 90), (85, 90), (92, 9), (160, 4), (175, 36)],
}


def silhouette(half: list[tuple[int, int]]) -> np.ndarray:
    """Return a pale aircraft on a plain, dark ground."""
    outline = [(row, 100 + x) for row, x in half] + [(row, 100 - x) for row, x in half[::-1]]
    return np.pad(np.where(draw.polygon2mask((200, 200), outline), 0.8, 0.2), 20, "edge")


fleet = {name: silhouette(half) for name, half in HALVES.items()}
model = aircraft.train(list(fleet.values()), list(fleet))

# %%
# Show it each aircraft turned, shrunk and noisy, and then a thing that is no aircraft.

rng = np.random.default_rng(0)
seen = [transform.rotate(x, rng.uniform(0, 360), mode="edge") for x in fleet.values()]
seen.append(0.2 + 0.6 * np.pad(ik.disk(60), 60))
seen = [rng.normal(transform.rescale(x, 0.7), 0.03).clip(0, 1) for x in seen]

figure, axes = plt.subplots(1, 4, figsize=(9, 2.9), layout="constrained")
for ax, picture in zip(axes, seen, strict=True):
    answer = model.identify(picture)
    ax.imshow(picture, cmap="gray", vmin=0, vmax=1)
    ax.set(title=answer.name, xlabel=f"mismatch {answer.mismatch:.2f}", xticks=[], yticks=[])
plt.show()
