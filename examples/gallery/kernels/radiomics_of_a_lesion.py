"""
Measure the texture of a lesion
===============================

:func:`imkern.texture_table` finds IBSI's features of a region in a scan. This made-up CT has two
lesions of one size and one mean density. One is finely grained, and the other is patchy. For scans
in files, :doc:`the command </command>` does the same, and resamples them first.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy import ndimage

import imkern as ik
from imkern.compat.radiomics import extract

rng = np.random.default_rng(0)
scan = rng.normal(-820, 30, (48, 56, 104))  # lung, in Hounsfield units
labels = np.zeros(scan.shape, np.uint8)
ball = ik.ball(20)
for label, (left, grain) in enumerate([(8, 0.7), (56, 2.5)], 1):
    box = np.s_[4:45, 8:49, left : left + 41]
    pattern = ndimage.gaussian_filter(rng.normal(size=ball.shape), grain)[ball]
    scan[box][ball] = 30 + 60 * (pattern - pattern.mean()) / pattern.std()
    labels[box][ball] = label
scan[21:28, 17:24, 70:77][ik.ball(3)] = -950  # a pocket of air in the second
scan = scan.round().astype(np.int16)

# %%
# ``keep`` drops the air from its lesion. Bins of a fixed width start from its lower end, so a grey
# level stands for the same densities in every lesion and every scan.

table = ik.texture_table(scan, labels, keep=(-500, 400), bin_width=25, aggregate="3d-merged")
table = pd.DataFrame(table).set_index("label")
shown = [
    "statistics_mean",
    "statistics_variance",
    "glcm_contrast",
    "glrlm_long_run_emphasis",
    "glszm_zone_percentage",
    "ngtdm_busyness",
]
print(table[["pixels", *shown]].T.round(2))

# %%
# The statistics can't tell the lesions apart, and the texture can.

figure, (picture, bars) = plt.subplots(1, 2, figsize=(10, 3.2), layout="constrained")
picture.imshow(scan[24], cmap="gray", vmin=-300, vmax=250)
for label, colour in [(1, "C0"), (2, "C1")]:
    picture.contour(labels[24] == label, [0.5], colors=colour)
picture.set_title("The middle slice")
picture.set_axis_off()
(table[shown] / table[shown].max()).T.plot.barh(ax=bars, legend=False)
bars.invert_yaxis()
bars.set_title("Each feature, as a share of the greater")
plt.show()

# %%
# A model that was trained on pyradiomics's features needs its names and conventions, which
# :doc:`the drop-in </compat>` has.

found = extract(scan, labels, label=2, resegmentRange=[-500, 400], binWidth=25)
print(pd.Series(found).filter(like="ngtdm"))
