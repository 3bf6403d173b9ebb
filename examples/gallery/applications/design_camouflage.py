"""
Design camouflage, and score it
===============================

:func:`imkern.apps.camouflage.design` makes a seamless tile from pictures of a terrain, and
:func:`~imkern.apps.camouflage.score` says how well a pattern hides on a terrain, from 0 to 1. See
:doc:`/camouflage`.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage

from imkern.apps import camouflage

rng = np.random.default_rng(0)
WOODLAND = [(20, 30, 18), (92, 70, 44), (62, 92, 44), (140, 165, 90)]
DESERT = [(110, 82, 55), (150, 130, 92), (196, 164, 118), (232, 208, 168)]


def terrain(colours: list[tuple[int, int, int]]) -> np.ndarray:
    """Return mottled ground, in place of a photograph."""
    tone = sum(s * ndimage.gaussian_filter(rng.normal(size=(256, 256)), s) for s in (1.5, 4, 10))
    stops = np.quantile(tone, [0.02, 0.3, 0.6, 0.98])
    channels = [np.interp(tone, stops, channel) for channel in np.transpose(colours)]
    return np.dstack(channels).astype(np.uint8)


pattern = camouflage.design([terrain(WOODLAND)], size=(256, 256), colors=5, rng=0)

# %%
# Score it on woodland that it was not designed from, and on desert. Use the scores to rank: even a
# poor match is well above 0. In a real photograph, leave out the sky with ``mask=``.

figure, axes = plt.subplots(1, 3, figsize=(9, 3.4), layout="constrained")
axes[0].imshow(pattern.image)
axes[0].set_title("The design")
for ax, name, colours in zip(axes[1:], ["woodland", "desert"], [WOODLAND, DESERT], strict=True):
    ground = terrain(colours)
    score = camouflage.score(pattern.image, ground)

    ground[78:178, 78:178] = pattern.image[:100, :100]
    ax.imshow(ground)
    ax.set_title(f"A square of it on {name}: {score.overall:.2f}")
for ax in axes:
    ax.set_axis_off()
plt.show()
