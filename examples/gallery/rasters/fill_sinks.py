"""
Fill a terrain model's sinks
============================

Water can't be routed out of a pit, so hydrology starts by raising each one to the level at which it
spills. :func:`imkern.fill_holes` does that. Water leaves over the model's edge and into any no-data
cell, such as the sea. See :doc:`/reconstruction` and :doc:`/xarray`.

**Hydrology needs 8 neighbours**, since water is routed diagonally too. ``fill_holes`` has 4 by
default, which would dam every valley that runs on a diagonal, so give it a 3×3 footprint.

The terrain is the Jacksboro Fault in Tennessee, and comes with Matplotlib.
"""

import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import rioxarray
import xarray as xr
from matplotlib import cbook

import imkern as ik

# %%
# First, a file to stand in for yours. Its lowest ground is marked as no-data, as a lake would be.

folder = tempfile.TemporaryDirectory()
terrain_path, filled_path = Path(folder.name, "terrain.tif"), Path(folder.name, "filled.tif")

sample = cbook.get_sample_data("jacksboro_fault_dem.npz")
heights = np.where(sample["elevation"] > 285, sample["elevation"], -9999).astype(np.int16)
north = max(sample["ymin"], sample["ymax"]) - sample["dy"] * (np.arange(heights.shape[0]) + 0.5)
east = sample["xmin"] + sample["dx"] * (np.arange(heights.shape[1]) + 0.5)
model = xr.DataArray(heights, {"y": north, "x": east})
model.rio.write_crs(4326).rio.write_nodata(-9999).rio.to_raster(terrain_path)

# %%
# The result has the terrain's grid, dtype and no-data value. For a model that is larger than
# memory, open it with ``chunks=4096``.

with rioxarray.open_rasterio(terrain_path) as terrain:
    filled = ik.fill_holes(terrain, footprint=np.ones((3, 3)))
    filled.rio.to_raster(filled_path)
    with_four = ik.fill_holes(terrain)

# %%
# With 4 neighbours, many more cells are raised.

with folder, rioxarray.open_rasterio(filled_path) as stored:
    assert stored.rio.nodata == -9999
    depths = {8: (stored - terrain)[0], 4: (with_four - terrain)[0]}

ground = np.ma.masked_equal(heights, -9999)
figure, axes = plt.subplots(1, 2, figsize=(9, 3.9), layout="constrained")
for ax, (neighbours, depth) in zip(axes, depths.items(), strict=True):
    ax.imshow(ground, cmap="gray", vmin=0, vmax=1300)
    raised = ax.imshow(depth.where(depth > 0), cmap="plasma", vmin=0, vmax=25)
    ax.set_title(f"{neighbours} neighbours: {int((depth > 0).sum()):,} cells raised")
    ax.set_axis_off()
figure.colorbar(raised, ax=axes, label="Depth filled, m", shrink=0.8)
plt.show()
