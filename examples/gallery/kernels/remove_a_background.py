"""
Remove an uneven background
===========================

The light on these coins fades across the picture, so one threshold can't find them all.
:func:`imkern.opening_by_reconstruction` levels every bright thing that a disk doesn't fit in. With
a disk wider than a coin, that leaves the background. See :doc:`/reconstruction`.

The photograph is scikit-image's, from the Brooklyn Museum.
"""

import matplotlib.pyplot as plt
from skimage import data

import imkern as ik

image = data.coins()
background = ik.opening_by_reconstruction(image, ik.disk(35))
coins = image - background  # an opening is never above the image, so uint8 can't wrap round

figure, axes = plt.subplots(2, 2, figsize=(8, 6.8), layout="constrained")
panels = {
    "The photograph": image,
    "With its background removed": coins,
    "A threshold on the photograph": 255 * ik.fill_holes(image > 110),
    "A threshold without the background": 255 * ik.fill_holes(coins > 35),
}
for ax, (title, panel) in zip(axes.flat, panels.items(), strict=True):
    ax.imshow(panel, cmap="gray", vmin=0, vmax=255)
    ax.set_title(title)
    ax.set_axis_off()
plt.show()
