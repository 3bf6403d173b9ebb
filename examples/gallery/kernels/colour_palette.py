"""
Find a palette by k-means
=========================

:func:`imkern.kmeans` finds the few colours that best stand for a photograph, and
:func:`imkern.assign` applies them to another. See :doc:`/kmeans`.

The photographs are CC0, by Rachel Michetti and Stefan van der Walt, from scikit-image.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import data

import imkern as ik

coffee, cat = data.coffee(), data.chelsea()

result = ik.kmeans(coffee.reshape(-1, 3), 8, rng=0)  # a row for each pixel
palette = result.centers.round().astype(np.uint8)
shares = np.bincount(result.labels, minlength=len(palette)) / len(result.labels)

coffee_in_8 = palette[result.labels].reshape(coffee.shape)
cat_in_8 = palette[ik.assign(cat.reshape(-1, 3), result.centers)].reshape(cat.shape)

figure, axes = plt.subplot_mosaic("ab;cd", figsize=(8, 6), layout="constrained")
for key, title, picture in [
    ("a", "The photograph", coffee),
    ("b", "In 8 colours", coffee_in_8),
    ("d", "Another photograph, in the same colours", cat_in_8),
]:
    axes[key].imshow(picture)
    axes[key].set_title(title)
    axes[key].set_axis_off()
order = np.argsort(-shares)
axes["c"].bar(range(8), 100 * shares[order], color=palette[order] / 255, edgecolor="black")
axes["c"].set(title="The palette", ylabel="% of the pixels", xticks=[])
plt.show()
