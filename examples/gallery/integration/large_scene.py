"""
Process a large scene on Dask
=============================

:mod:`imkern.dask` works a chunk at a time, so neither the scene nor its maps need fit in memory.
The chunks leave no seams: the result equals that for the whole array. See :doc:`/dask`.

The photographs are CC0, from scikit-image.
"""

import tempfile
from pathlib import Path

import dask.array as da
import matplotlib.pyplot as plt
import numpy as np
from skimage import data

import imkern as ik

# %%
# This mosaic stands in for your scene, which could be any Dask array: one from ``da.from_zarr``,
# for example, or ``da.from_array`` of a memory-mapped file.

materials = [data.brick(), data.grass(), data.gravel()]
mosaic = np.block([[materials[(row + column) % 3] for column in range(4)] for row in range(3)])
scene = da.from_array(mosaic, chunks=600)

# %%
# The call only describes the work. ``da.store`` does it, and writes each chunk to the file as soon
# as it is ready.

options = {"levels": 32, "range": (0, 256), "features": ["contrast"]}
contrast = ik.dask.texture_map(scene, 15, **options)["contrast"]

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "contrast.npy"
    stored = np.lib.format.open_memmap(path, "w+", contrast.dtype, contrast.shape)
    da.store(contrast, stored)

    # This scene is small enough to check against the function for arrays in memory.
    assert np.array_equal(stored, ik.texture_map(mosaic, 15, **options)["contrast"])
    overview = np.array(stored[::4, ::4])

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.7), layout="constrained")
left.imshow(mosaic, cmap="gray")
left.hlines(np.cumsum(scene.chunks[0][:-1]), 0, scene.shape[1] - 1, color="orange")
left.vlines(np.cumsum(scene.chunks[1][:-1]), 0, scene.shape[0] - 1, color="orange")
left.set_title("The scene and its chunks")
right.imshow(overview, vmax=np.quantile(overview, 0.99))
right.set_title("Contrast")
for ax in (left, right):
    ax.set_axis_off()
plt.show()
