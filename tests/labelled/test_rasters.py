"""A raster that rioxarray opens, after one call, is written where the input lay."""

import numpy as np
import pytest
import rasterio
import rioxarray
from affine import Affine

import imkern as ik

PLACE = {"crs": "EPSG:32633", "transform": Affine(10, 0, 500_000, 0, -10, 4_000_000)}
GREY = {"levels": 8, "range": (0, 100)}
CALLS = {
    "opening": lambda scene: ik.opening(scene, ik.disk(1)),
    "fill_holes": ik.fill_holes,
    "white_tophat": lambda scene: ik.white_tophat(scene, ik.disk(1)),
    "suppress_minima": lambda scene: ik.suppress_minima(scene, 9),
    "reconstruct": lambda scene: ik.reconstruct(scene // 2, scene),
    "regional_maxima": ik.regional_maxima,
    "profile": lambda scene: ik.profile(scene.sel(band=1), [1]),
    "quantize": lambda scene: ik.quantize(scene, 8),
    "texture_map": lambda scene: ik.texture_map(scene, 5, **GREY)["contrast"],
    "kmeans": lambda scene: ik.kmeans(scene, 2, init=[[20, 20], [70, 70]]).labels,
}


@pytest.mark.parametrize("name", CALLS)
@pytest.mark.parametrize(
    "reading", [{}, {"masked": True}, {"chunks": 16}, {"masked": True, "chunks": 16}], ids=str
)
def test_a_result_is_georeferenced_and_keeps_the_gaps(name, reading, rng, tmp_path):
    values = rng.integers(2, 100, (2, 24, 30), np.uint16)
    values[:, 5:9, 14:19] = 0
    profile = {"width": 30, "height": 24, "count": 2, "dtype": "uint16", "nodata": 0, **PLACE}
    with rasterio.open(tmp_path / "in.tif", "w", **profile) as file:
        file.write(values)
        file.update_tags(1, STATISTICS_MAXIMUM=99)

    with rioxarray.open_rasterio(tmp_path / "in.tif", **reading) as scene:
        result = CALLS[name](scene)
        result.rio.to_raster(tmp_path / "out.tif")
        expected = result.values

    with rasterio.open(tmp_path / "out.tif") as file:
        assert {"crs": file.crs, "transform": file.transform} == PLACE
        assert "STATISTICS_MAXIMUM" not in file.tags() | file.tags(1)
        stored = file.read(masked=True)
    gaps = (values[0] == 0) & (name != "regional_maxima")
    assert (np.ma.getmaskarray(stored) == gaps).all()
    np.testing.assert_array_equal(
        stored.data[..., ~gaps], expected.reshape(stored.shape)[..., ~gaps]
    )
