"""The default range, and quantile levels."""

from functools import reduce
from unittest import mock

import numpy as np
import pytest
import rasterio
from hypothesis import given, strategies as st
from hypothesis.extra import numpy as arrays
from skimage import data
from sklearn.metrics import roc_auc_score

import imkern as ik
from imkern._io.raster import Block
from imkern.cli.texture.levels import find_levels
from imkern.cli.texture.tally import Tally
from tests.files.saving import maps_of, rows_of, save_raster


def range_of(image):
    levels = find_levels(lambda function: [function(Block(image, None))], 32, None, False)
    return levels.low, levels.high


def sparse_cells(rng):
    """Five textured disks on a dark ground, a hundredth of the picture."""
    image = rng.normal(100, 3, (256, 256))
    for n in range(5):
        image[40 * n : 40 * n + 13, 99:112] += ik.disk(6) * rng.uniform(2000, 4000, (13, 13))
    return image


def thin_strokes(rng):
    image = rng.normal(245, 2, (256, 256))
    image[::64] = rng.uniform(20, 60, (4, 256))
    return image


ORDINARY = {
    "camera": lambda rng: data.camera(),
    "moon": lambda rng: data.moon(),
    "text": lambda rng: data.text(),
    "normal": lambda rng: rng.normal(1000, 0.01, (300, 300)),
    "exponential": lambda rng: rng.exponential(size=(300, 300)).astype("f4"),
    "a few marks on nothing": lambda rng: (rng.random((99, 99)) < 0.003) * np.uint8(255),
    "sparse cells": sparse_cells,
    "thin strokes": thin_strokes,
}


@pytest.mark.parametrize("name", ORDINARY)
def test_without_outliers_it_is_the_least_and_greatest(rng, name):
    image = ORDINARY[name](rng)
    assert range_of(image) == (image.min(), image.max())


@pytest.mark.parametrize("name", sorted(set(ORDINARY) - {"a few marks on nothing"}))
def test_a_hot_pixel_and_a_dead_one_change_nothing(rng, name):
    clean = ORDINARY[name](rng).astype(float)
    spoilt = clean.copy()
    spoilt[5, 5], spoilt[7, 30] = 65535, -32768
    assert range_of(spoilt) == range_of(clean)


@pytest.mark.parametrize(
    "fault",
    ["scattered", "row", "saturated patch", "fill value", "glint", "column", "two fills", "both"],
)
def test_other_kinds_of_outlier(camera, rng, fault):
    image = camera.astype(np.int32)
    hot = rng.integers(5000, 65536, image.shape)
    where, values = {
        "scattered": (rng.random(image.shape) < 0.01, hot),
        "row": (np.s_[9], 65535),
        "saturated patch": (np.s_[:60, :60], 65535),
        "fill value": (np.s_[:, :20], -9999),
        "glint": (np.s_[:9, :9], hot),
        "column": (np.s_[:, 9], 60000 + hot // 20),
        "two fills": (np.s_[:, :8], np.tile([-9999, -32768], 256)),
        "both": (
            np.s_[:30, :30],
            np.where(rng.random(image.shape) < 0.1, 60000 + hot // 20, 65535),
        ),
    }[fault]
    image[where] = np.broadcast_to(values, image.shape)[where]
    assert range_of(image) == (0, 255)


def test_a_heavy_tail_is_cut(rng):
    image = rng.pareto(1.3, (300, 300))
    assert np.quantile(image, 0.98) < range_of(image)[1] < np.quantile(image, 0.999)


def test_a_table_takes_its_range_from_its_regions(imkern, camera):
    image, labels = camera.astype(np.uint16), np.zeros(camera.shape, int)
    labels[100:400, 100:400], labels[:6, :6] = 1, 2
    image[:6, :6] += 4000  # the whole of a small region is bright
    np.save("labels.npy", labels)
    np.save("clean.npy", image)
    image[450, 450], image[460, 460] = 65535, 5000
    np.save("outside.npy", image)
    image[200, 200] = 65535
    np.save("inside.npy", image)
    for name in ("clean", "outside", "inside"):
        printed = imkern("texture", f"{name}.npy", "--labels", "labels.npy").out
        assert float(rows_of(f"{name}_texture.csv")[0]["range_high"]) == image[:6, :6].max()
    assert "1 far outlier" in printed
    assert rows_of("outside_texture.csv") == rows_of("clean_texture.csv")


def test_a_map_with_a_hot_pixel_and_undeclared_nodata(imkern, camera, monkeypatch):
    monkeypatch.setattr("imkern.cli.texture.chunks._CHUNK_VALUES", 1)
    image = camera.astype(np.int32)
    image[300, 300], image[:200] = 65535, -9999
    save_raster("a.tif", image)
    imkern("texture", "a.tif", "--nodata", -9999, "--features", "entropy")
    expected = ik.texture_map(
        image, 7, levels=32, range=(0, 255), mask=image >= 0, features="entropy"
    )
    np.testing.assert_equal(maps_of("a_texture.tif"), expected)


@pytest.mark.parametrize("limits", [None, (0.5, 9)])
def test_quantile_levels_are_the_librarys(imkern, rng, monkeypatch, limits):
    monkeypatch.setattr("imkern.cli.texture.chunks._CHUNK_VALUES", 1)
    image = np.where(rng.random((400, 600)) < 0.9, rng.lognormal(size=(400, 600)), np.nan)
    save_raster("a.tif", image)
    options = ["--range", *limits] if limits else []
    assert (
        "quantile" in imkern("texture", "a.tif", "--quantile", "--features", "mean", *options).out
    )
    valid = np.isfinite(image)
    grey = ik.reference.quantize(image, 32, method="quantile", range=limits, mask=valid)
    expected = ik.texture_map(grey, 7, levels=32, mask=valid, features="mean")
    np.testing.assert_equal(maps_of("a_texture.tif"), expected)


@given(
    st.sampled_from(["?", "u1", "i1", "i2", "u2", "i4", "i8", "u8", "f2", "f4", "f8"]).flatmap(
        lambda dtype: arrays.arrays(
            dtype,
            st.integers(1, 60),
            elements={"allow_nan": False, "allow_infinity": False},
            fill=st.nothing(),
        )
    ),
    st.integers(1, 7),
    st.integers(2, 9),
)
def test_any_chunks_give_one_tally_and_exact_quantiles(values, pieces, count):
    chunks = np.array_split(values, pieces)
    with mock.patch("imkern.cli.texture.tally._MOST_BINS", 8):
        whole = Tally.of(values)
        np.testing.assert_equal(reduce(Tally.plus, map(Tally.of, chunks[::-1]))[:3], whole[:3])
        levels = find_levels(lambda f: [f(Block(c, None)) for c in chunks], count, None, True)
    assert len(whole.counts) <= 8
    expected = ik.reference.quantize(values, count, method="quantile")
    np.testing.assert_array_equal(levels.of(Block(values, None), 1), expected)


@pytest.mark.parametrize("band", [1, 2])
def test_entropy_finds_water_in_radar_power(imkern, public_data, band):
    folder = public_data("sentinel_flood")
    with (
        rasterio.open(folder / "sentinel1_db.tif") as db,
        rasterio.open(folder / "water.tif") as file,
    ):
        save_raster("power.tif", 10 ** (db.read(band) / 10))
        water = file.read(1)
    imkern("texture", "power.tif")
    entropy = maps_of("power_texture.tif")["entropy"]
    known = (water >= 0) & np.isfinite(entropy)
    assert roc_auc_score(water[known] == 0, entropy[known]) >= 0.83


def test_many_hot_pixels_beside_sparse_objects(rng):
    clean = sparse_cells(rng)
    spoilt = clean.copy()
    spoilt[::5, 200] = 65535
    assert range_of(spoilt) == range_of(clean)
