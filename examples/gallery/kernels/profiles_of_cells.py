"""
Profile cells in two channels
=============================

:func:`imkern.texture_table` measures every cell in every channel in one call, and
:func:`imkern.granularity` says how large its bright grains are. In these made-up cells a protein is
either spread out, or gathered in small or large spots. The profiles sort them without being told.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import ndimage
from skimage import segmentation

import imkern as ik

rng = np.random.default_rng(0)
rows, columns = np.indices((300, 420))
dna, protein = np.zeros((2, *rows.shape))
for place in np.ndindex(5, 7):
    y, x = 60 * np.array(place) + rng.integers(26, 35, 2)
    radius = np.hypot(rows - y, columns - x)
    dna += 150 * (radius < 9)
    spots, width = [(900, 2.5), (25, 0.8), (5, 2.2)][rng.integers(3)]
    places = rng.choice(np.flatnonzero(radius < 20), spots, replace=False)
    seeds = np.isin(np.arange(radius.size), places).reshape(radius.shape)
    protein += ndimage.gaussian_filter(seeds * 25_000 / spots, width) + 15 * (radius < 23)
image = rng.poisson(np.stack([ndimage.gaussian_filter(dna, 1), protein]) + 5).astype(np.uint16)

# %%
# Grow the cells from their nuclei, and measure them. There is a row for each cell and channel.
# ``range`` puts them all on the same grey levels.

nuclei, count = ndimage.label(image[0] > 80)
cells = segmentation.expand_labels(nuclei, 14)
table = ik.texture_table(image, cells, levels=32, range=(0, 320), distances=[1, 3], channel_axis=0)
table = pd.DataFrame(table)
print(table.shape)
print(table[["label", "channel", "pixels", "glcm_contrast_d1", "glcm_contrast_d3"]].tail().round(2))

# %%
# Add the protein's granularity, once its background is gone. Then put the columns that vary on one
# scale, and cluster the cells.

spectra = ik.granularity(ik.white_tophat(image[1], ik.disk(10)), 5, labels=cells)
profiles = table[table["channel"] == 1].drop(columns=["label", "channel", "pixels"])
profiles = np.column_stack([profiles, spectra])
profiles = profiles[:, np.ptp(profiles, axis=0) > 0]
kinds = ik.kmeans((profiles - profiles.mean(axis=0)) / profiles.std(axis=0), 3, rng=0).labels

figure, (left, right) = plt.subplots(
    1, 2, figsize=(10, 4.2), width_ratios=[3, 2], layout="constrained"
)
left.imshow(np.dstack([0 * image[0], image[1] / 160, image[0] / 220]).clip(0, 1))
for kind, colour in enumerate(["tab:orange", "tab:pink", "tab:cyan"]):
    members = np.isin(cells, 1 + np.flatnonzero(kinds == kind))
    left.contour(members, [0.5], colors=colour, linewidths=1.5)
    right.plot(range(1, 6), spectra[kinds == kind].T, color=colour, alpha=0.6)
left.set_title(f"{count} cells, outlined by their cluster")
left.set_axis_off()
right.set(title="The protein's granularity", xlabel="Step", ylabel="Share", xticks=range(1, 6))
plt.show()
