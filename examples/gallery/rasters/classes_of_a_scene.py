"""
Cluster a scene that has gaps
=============================

Given a DataArray, :func:`imkern.kmeans` takes the bands as the features. A pixel that is missing in
any band takes no part, and gets the label −1, which is the class map's no-data value. See
:doc:`/xarray` and :doc:`/kmeans`.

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
# This photograph, on a made-up grid, stands in for your scene. A cloud has been cut out of it, and
# one band has lost some lines. Both hold the no-data value −9999.

folder = tempfile.TemporaryDirectory()
scene_path, classes_path = Path(folder.name, "scene.tif"), Path(folder.name, "classes.tif")

bands = np.moveaxis(load_sample_image("china.jpg"), -1, 0).astype(np.int16)
rows, columns = np.indices(bands.shape[1:])
bands[:, np.hypot(rows - 300, (columns - 480) / 2) < 45] = -9999
bands[1, (rows + columns // 12) % 90 < 5] = -9999
grid = {"band": [1, 2, 3], "y": 4_430_000 - 10 * rows[:, 0], "x": 437_000 + 10 * columns[0]}
xr.DataArray(bands, grid).rio.write_crs(32650).rio.write_nodata(-9999).rio.to_raster(scene_path)

# %%
# No cluster is spent on the no-data value. To label another scene with the same classes, use
# ``ik.assign(other, result.centers)``.

with rioxarray.open_rasterio(scene_path) as scene:
    result = ik.kmeans(scene, 6, rng=0)
    result.labels.rio.to_raster(classes_path)

print(result.centers.round().to_pandas())

# %%
# ``masked=True`` reads the file's gaps as NaN, which Matplotlib leaves blank.

with folder, rioxarray.open_rasterio(classes_path, masked=True) as stored:
    assert stored.rio.crs == scene.rio.crs
    classes = stored.sel(band=1).load()

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
left.imshow(np.moveaxis(bands, 0, -1).clip(0))
left.set_title("The scene")
right.imshow(classes, cmap="tab10", vmin=-0.5, vmax=9.5, interpolation="nearest")
right.set_title("Six classes, and the gaps")
for ax in (left, right):
    ax.set_axis_off()
plt.show()
