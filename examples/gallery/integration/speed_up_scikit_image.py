"""
Speed up scikit-image code
==========================

Put :func:`imkern.compat.patched` round code that you can't edit, or start the whole program with
``imkern run``. The results stay the same. See :doc:`/compat`.

The photograph is CC0, from scikit-image.
"""

import timeit

import matplotlib.pyplot as plt
import numpy as np
import skimage

import imkern as ik

image = skimage.data.gravel()

# %%
# Here is some code that knows nothing of imkern.


def contrast_of_patches() -> np.ndarray:
    found = []
    for left in range(0, 500, 25):
        patch = image[:25, left : left + 25]
        matrix = skimage.feature.graycomatrix(patch, [1], [0, np.pi / 2], symmetric=True)
        found.append(skimage.feature.graycoprops(matrix, "contrast"))
    return np.array(found)


def peaks() -> np.ndarray:
    return skimage.morphology.h_maxima(image, 30)  # this calls reconstruction


def spots() -> np.ndarray:
    return skimage.morphology.white_tophat(image, skimage.morphology.disk(5))  # and this, SciPy


# %%
# Run it as it is, and again within ``patched``. The results agree.

before, after = {}, {}
for job in (contrast_of_patches, peaks, spots):
    expected = job()
    before[job.__name__] = 1000 * min(timeit.repeat(job, number=1, repeat=3))
    with ik.compat.patched():
        np.testing.assert_allclose(job(), expected)
        after[job.__name__] = 1000 * min(timeit.repeat(job, number=1, repeat=3))

figure, ax = plt.subplots(figsize=(7, 3), layout="constrained")
for shift, label, times in [(-0.2, "scikit-image", before), (0.2, "patched", after)]:
    bars = ax.barh(np.arange(3) + shift, list(times.values()), 0.4, label=label)
    ax.bar_label(bars, fmt="%.1f", padding=3)
ax.set_yticks(range(3), list(before))
ax.set_xlabel("Milliseconds, on the machine that ran this recipe")
ax.invert_yaxis()
ax.margins(x=0.1)
figure.legend(loc="outside upper center", ncols=2)
plt.show()
