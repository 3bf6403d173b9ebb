"""
Find peaks and fill holes
=========================

:func:`imkern.h_maxima` finds the peaks that stand out by at least a given height, and
:func:`imkern.fill_holes` turns outlines into solid shapes. See :doc:`/reconstruction`.

The pictures come with scikit-image: NASA's Hubble eXtreme Deep Field, and coins from the Brooklyn
Museum.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy import ndimage
from skimage import data, feature

import imkern as ik

# %%
# Peaks
# -----
# Noise makes thousands of local maxima. A peak counts here only if every path from it to a higher
# one first descends by 150 grey levels. A flat top has several pixels, so label the result to get
# one point for each peak.

sky = data.hubble_deep_field()[:260, :520].mean(axis=2)
peaks, count = ndimage.label(ik.h_maxima(sky, 150), np.ones((3, 3)))
rows, columns = np.transpose(ndimage.center_of_mass(peaks > 0, peaks, range(1, count + 1)))

figure, ax = plt.subplots(figsize=(8, 4.3), layout="constrained")
ax.imshow(sky, cmap="gray")
ax.scatter(columns, rows, s=120, facecolors="none", edgecolors="orange")
ax.set_title(f"{count} peaks")
ax.set_axis_off()
plt.show()

# %%
# Holes
# -----
# An edge detector gives outlines. Closing mends their small gaps, filling makes them solid, and an
# opening removes the stray edges that enclose nothing.

edges = feature.canny(data.coins())
solid = ik.opening(ik.fill_holes(ik.closing(edges, ik.disk(1))), ik.disk(5))

figure, axes = plt.subplots(1, 2, figsize=(8, 3.5), layout="constrained")
for ax, title, panel in zip(axes, ["Edges", "Filled"], [edges, solid], strict=True):
    ax.imshow(panel, cmap="gray")
    ax.set_title(title)
    ax.set_axis_off()
plt.show()
