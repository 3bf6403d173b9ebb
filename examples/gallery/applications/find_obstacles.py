"""
Find obstacles in a field
=========================

:func:`imkern.apps.obstacles.detect` finds compact things of about a given size. It passes over crop
rows and tracks, because they go on in one direction. See :doc:`/obstacles`.

A result with no obstacle doesn't show that a field is safe.
"""

import matplotlib.pyplot as plt
import numpy as np

import imkern as ik
from imkern.apps import obstacles

rng = np.random.default_rng(0)
y, x = np.indices((400, 800))
light = rng.normal(1 + 0.1 * np.sin((x + 0.3 * y) / 4), 0.06)  # crop rows
light[abs(y - 0.2 * x - 150) < 9] *= 0.7  # a track, as dark as the obstacles
for top, left, radius in [(50, 120, 14), (290, 210, 17), (110, 480, 12), (60, 690, 15)]:
    side = 2 * radius + 1
    light[top : top + side, left : left + side] *= 1 - 0.3 * ik.disk(radius)
field = (light[..., None] * [160, 138, 104]).clip(0, 255).astype(np.uint8)

# %%
# ``object_size`` is a rough diameter in pixels. A score says how far an object stands out from
# the ground, and 1 is the least that is reported.

found = obstacles.detect(field, object_size=30)

figure, ax = plt.subplots(figsize=(8, 4.1), layout="constrained")
ax.imshow(field)
for (top, left, bottom, right), score in zip(found.boxes, found.scores, strict=True):
    ax.add_patch(plt.Rectangle((left, top), right - left, bottom - top, fill=False, color="white"))
    ax.text(left, top - 6, f"{score:.1f}", color="white", weight="bold")
ax.set_axis_off()
plt.show()
