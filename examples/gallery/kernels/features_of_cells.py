"""
Make a table of features for each cell
======================================

Given an image of labels, :func:`imkern.haralick` measures every region in one call. The synthetic
nuclei here are equally bright, but some are smooth and some are grainy. See :doc:`/features`.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import ndimage

import imkern as ik

rng = np.random.default_rng(0)
image = rng.normal(20, 4, (300, 360))
for row, column in np.ndindex(5, 6):
    nucleus = ik.disk(int(rng.integers(14, 22)))
    grain = ndimage.gaussian_filter(rng.normal(size=nucleus.shape), rng.choice([0.9, 2.5]))
    top, left = 60 * np.array([row, column]) + rng.integers(1, 60 - len(nucleus), 2)
    patch = image[top : top + len(nucleus), left : left + len(nucleus)]
    patch += nucleus * (130 + 25 * (grain - grain.mean()) / grain.std())

# %%
# Label the nuclei, and measure them. Giving ``range`` puts every cell, in every image, on the same
# grey levels. ``aggregate="averaged"`` averages the four directions, which leaves one number for
# each cell and feature.

labels, count = ndimage.label(ik.fill_holes(image > 60))
found = ik.haralick(
    image,
    labels=labels,
    levels=32,
    range=(0, 256),
    features=["mean", "contrast", "correlation", "entropy"],
    aggregate="averaged",
)
table = pd.DataFrame(found, index=pd.RangeIndex(1, count + 1, name="label"))
print(table.head(10).round(2))

# %%
# To paint each cell with its value, index the column by the labels. Label 0 is the background.

painted = np.r_[np.nan, table["contrast"]][labels]

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
left.imshow(image, cmap="gray")
left.set_title("Nuclei")
figure.colorbar(right.imshow(painted, interpolation="nearest"), shrink=0.8)
right.set_title("The contrast of each")
for ax in (left, right):
    ax.set_axis_off()
plt.show()
