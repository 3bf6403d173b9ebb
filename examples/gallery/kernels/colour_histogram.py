"""
Count the colours of a photograph
=================================

:func:`imkern.histogram` counts every channel in one call, and :func:`imkern.hsv_histogram` counts
hue, saturation and value together. Both take a mask. See :doc:`/histograms`.

The photograph of Eileen Collins is NASA's, from scikit-image.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import data

import imkern as ik

photo = data.astronaut()
lit = photo.max(axis=2) > 20  # leave out the black, which would dwarf the other counts

# %%
# Reducing the rows and columns leaves a histogram for each channel.

counts, edges = ik.histogram(photo, 64, (0, 256), axis=(0, 1), mask=lit[..., None])

# %%
# The HSV histogram has 16 × 4 × 4 bins. Greys have no clear hue, so drop the lowest of the four
# saturations before adding up each hue.

hues = ik.hsv_histogram(photo, mask=lit)[:, 1:].sum(axis=(1, 2))
hue_edges = np.array(
    [-15, 15, 25, 45, 55, 80, 108, 140, 165, 190, 220, 255, 275, 290, 316, 330, 345]
)
middles = (hue_edges[:-1] + hue_edges[1:]) / 2

figure, axes = plt.subplot_mosaic("ab;ac", figsize=(9, 4.5), layout="constrained")
axes["a"].imshow(photo)
axes["a"].set_axis_off()
for channel, colour in zip(counts, ["red", "green", "blue"], strict=True):
    axes["b"].stairs(channel, edges, color=colour)
axes["b"].set(xlabel="Value in each channel", ylabel="Pixels")
axes["c"].bar(middles, hues, np.diff(hue_edges), color=plt.cm.hsv(middles % 360 / 360))
axes["c"].set(xlabel="Hue, in degrees", ylabel="Pixels")
plt.show()
