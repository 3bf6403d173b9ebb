"""
Tell materials apart by texture
===============================

Brick, grass and gravel have much the same greys, so no threshold separates them.
:func:`imkern.texture_map` measures the texture round each pixel, and :func:`imkern.kmeans` then
groups the pixels whose textures are alike. See :doc:`/features`.

The photographs are CC0, from scikit-image.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import data

import imkern as ik

image = np.hstack([picture()[:360, :200] for picture in (data.brick, data.grass, data.gravel)])

# %%
# The window must be wide enough to hold a fair sample of each material: here, more than one brick.
# These three features suit these materials. For your own, look at several maps and choose.

features = ["dissimilarity", "imc1", "cluster_shade"]
maps = ik.texture_map(image, 51, levels=32, range=(0, 256), features=features)

# %%
# k-means takes a row for each pixel. Standardise the columns, so that each feature counts equally.

points = np.column_stack([values.ravel() for values in maps.values()])
points = (points - points.mean(axis=0)) / points.std(axis=0)
materials = ik.kmeans(points, 3, n_init=3, rng=0).labels.reshape(image.shape)

figure, axes = plt.subplots(2, 2, figsize=(9, 6), layout="constrained")
panels = [
    ("Brick, grass and gravel", image, "gray"),
    ("Dissimilarity", maps["dissimilarity"], "viridis"),
    ("Cluster shade", maps["cluster_shade"], "viridis"),
    ("Three clusters", materials, "Set2"),
]
for ax, (title, panel, colours) in zip(axes.flat, panels, strict=True):
    ax.imshow(panel, cmap=colours, interpolation="nearest")
    ax.set_title(title)
    ax.set_axis_off()
plt.show()
