"""
Map the texture of every band
=============================

Given a DataArray, :func:`imkern.texture_map` takes each band on its own, leaves out the no-data
pixels, and returns a Dataset on the same grid. See :doc:`/xarray`.

The photograph is by danielbuechele, CC BY 2.0, and comes with scikit-learn.
"""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import rioxarray
import xarray as xr
from sklearn.datasets import load_sample_image

import imkern as ik

# %%
# This photograph, on a made-up grid, stands in for your scene. Like a satellite's swath it has a
# slanting edge, beyond which the pixels hold the no-data value 0.

folder = tempfile.TemporaryDirectory()
scene_path, map_path = Path(folder.name, "scene.tif"), Path(folder.name, "entropy.tif")

bands = np.moveaxis(load_sample_image("china.jpg"), -1, 0).clip(1)
rows, columns = np.indices(bands.shape[1:])
bands[:, columns < 110 - rows // 3] = 0
grid = {"band": [1, 2, 3], "y": 4_430_000 - 10 * rows[:, 0], "x": 437_000 + 10 * columns[0]}
xr.DataArray(bands, grid).rio.write_crs(32650).rio.write_nodata(0).rio.to_raster(scene_path)

# %%
# With ``chunks`` the call only describes the work, and ``to_raster`` does it. ``lock=True`` makes
# it write a chunk at a time. Leave both out for a scene that fits in memory.

with rioxarray.open_rasterio(scene_path, chunks=256) as scene:
    maps = ik.texture_map(scene, 9, levels=32, range=(0, 256), features=["entropy"])
    maps["entropy"].rio.to_raster(map_path, lock=True)

# %%
# The file has a band for each of the scene's. The edge of the swath has left no false texture.

with folder, rioxarray.open_rasterio(map_path) as entropy:
    assert (entropy.rio.crs, entropy.rio.transform()) == (scene.rio.crs, scene.rio.transform())
    panels = entropy.load()

figure, axes = plt.subplots(2, 2, figsize=(9, 6.4), layout="constrained")
axes[0, 0].imshow(np.moveaxis(bands, 0, -1))
axes[0, 0].set_title("The scene")
for ax, panel in zip(axes.flat[1:], panels, strict=True):
    ax.imshow(panel, vmin=0, vmax=5)
    ax.set_title(f"Entropy of band {panel.band.item()}")
for ax in axes.flat:
    ax.set_axis_off()
plt.show()
