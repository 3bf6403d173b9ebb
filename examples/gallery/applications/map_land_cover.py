"""
Map land cover from a few labelled pixels
=========================================

:func:`imkern.apps.hyperspectral.classify` labels every pixel of a cube. In this synthetic one, five
crops have spectra that differ by less than the noise. See :doc:`/hyperspectral`.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage

import imkern as ik
from imkern.apps import hyperspectral

rng = np.random.default_rng(0)
places = np.argwhere(np.ones((100, 100)))
fields = ik.assign(places, rng.uniform(0, 100, (15, 2))).reshape(100, 100)
truth = 1 + fields % 5  # class ids start at 1; 0 would mean unlabelled
spectra = ndimage.gaussian_filter1d(rng.normal(900, 80, (6, 40)), 3)
cube = rng.normal(spectra[truth], 50)  # (rows, columns, bands)

# %%
# Train on 20 pixels of each class, and measure the map on all the others.

train, test = hyperspectral.split(truth, 20, rng=0)
labels = hyperspectral.classify(cube, train, rng=0).labels
accuracy = hyperspectral.assess(test, labels)

figure, axes = plt.subplots(1, 3, figsize=(9, 3.4), layout="constrained")
axes[0].imshow(cube[..., 20], cmap="gray")
axes[0].set_title("One of 40 bands")
axes[1].imshow(truth, cmap="Set2", interpolation="nearest")
axes[1].scatter(*np.nonzero(train)[::-1], s=6, color="black")
axes[1].set_title("The truth, and the training pixels")
axes[2].imshow(labels, cmap="Set2", interpolation="nearest")
axes[2].set_title(f"The map: {accuracy.overall:.1%} right")
for ax in axes:
    ax.set_axis_off()
plt.show()
