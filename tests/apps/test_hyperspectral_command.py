"""`imkern hyperspectral`."""

import json
from pathlib import Path

import numpy as np
import pytest
import rasterio
import scipy.io

from benchmarks import toys
from imkern._io import cubes, labels as label_files
from imkern._io.formats import open_raster
from imkern.apps import hyperspectral
from imkern.apps.hyperspectral import _model, assess, split
from imkern.cli import hyperspectral_maps
from tests.files.saving import UTM, classes_in, save_raster
from tests.files.test_labels import box, save_geojson
from tests.twins import assert_same

CUBE, TRUTH = toys.farmland(np.random.default_rng(0))
HALVES = np.repeat([[1, 2]], 15, axis=1).repeat(20, axis=0)


@pytest.fixture
def run(imkern):
    return lambda words, **options: imkern("hyperspectral", *words.split(), **options)


@pytest.fixture
def without_pictures(monkeypatch):
    """Drawing takes longer than mapping a small scene."""
    monkeypatch.setattr(hyperspectral_maps, "draw", lambda *_: None)
    monkeypatch.setattr(hyperspectral_maps.figures, "save_figure", lambda *_: None)


def test_a_map_keeps_its_place_and_is_measured_on_pixels_for_want_of_regions(run, rng):
    cube = rng.normal(HALVES[..., None], 1.5, (20, 30, 5))
    cube[:2] = -1
    save_raster("cube.tif", cube, nodata=-1, **UTM)
    np.save("truth.npy", HALVES)
    result = json.loads(run("cube.tif truth.npy --per-class 10 --json").out)
    with rasterio.open(result["map"]) as dataset:
        assert (dataset.crs, dataset.transform, dataset.nodata) == (*UTM.values(), 0)
        assert len({dataset.colormap(1)[name] for name in result["classes"]}) == 2
        labels = dataset.read(1)
    assert not labels[:2].any()
    _, test = split(HALVES * (labels > 0), 10, rng=0)
    assert result["confusion"] == assess(test, labels).confusion.tolist()
    assert (result["held_out"], result["trained_on"], result["tested_on"]) == ("pixels", 20, 520)
    assert Path(result["picture"]).is_file()


@pytest.mark.usefixtures("without_pictures")
def test_separate_test_labels(run):
    train, _ = split(TRUTH, 10, rng=0)
    scipy.io.savemat("all.mat", {"cube": CUBE, "train": train, "test": TRUTH})
    printed = run("all.mat:cube all.mat:train --test all.mat:test -o map.npy").out
    assert f"trained on 50 pixels, tested on {3600 - 50}\nheld out: the labels of --test" in printed
    assert f"overall {assess(TRUTH * (train == 0), np.load('map.npy')).overall:.1%}" in printed
    assert np.mean(np.load("map.npy") == TRUTH) > 0.95


@pytest.mark.usefixtures("without_pictures")
@pytest.mark.parametrize("options", ["", "--components pca --largest-radius 0"])
def test_classes_that_mean_nothing_measure_as_chance(run, rng, options):
    """Each field has a spectrum of its own, so a map can learn its labels and nothing more."""
    fields = np.arange(64).reshape(8, 8).repeat(6, axis=0).repeat(6, axis=1)
    is_inside = (np.indices(fields.shape) % 6 < 4).all(axis=0)
    truth = (1 + rng.permutation(64) % 2)[fields] * is_inside
    np.save("cube.npy", rng.normal(rng.normal(size=(64, 12))[fields], 0.05))
    np.save("truth.npy", truth)
    result = json.loads(run(f"cube.npy truth.npy -o map.npy --json {options}").out)
    assert (result["held_out"], result["tested_on"]) == ("regions", 64 * 16)
    assert result["overall"] < 0.7
    assert assess(truth, np.load("map.npy")).overall > 0.95


def test_training_on_polygons_and_mapping_another_scene_in_tiles(run, rng, monkeypatch):
    save_raster("a.tif", rng.normal(HALVES[..., None], 0.3, (20, 30, 5)), **UTM)
    shapes = [box(0, 0, 5, 9), box(9, 0, 14, 9), box(0, 20, 9, 30)]
    save_geojson("a.geojson", shapes, cover=["wood", "wood", "lake"])
    assert run("train a.tif a.geojson --field cover -o model.npz").out.splitlines()[:5] == [
        "model.npz: trained on 180 pixels, tested on 180",
        "1 is lake, 2 is wood",
        "held out: whole regions, each tested by a model that was trained on others",
        "classes cut in two, for want of a second region: 1",
        "overall 100.0%, average 100.0%, kappa 1.000",
    ]

    truth = np.tile(HALVES, 10)
    other = rng.normal(truth[..., None], 0.3, (20, 300, 5))
    other[:3] = np.nan
    save_raster("b.tif", other, **UTM)
    monkeypatch.setattr(_model, "_TILE_SIDES", (256,))
    result = json.loads(run("predict model.npz b.tif --probabilities p.tif --workers 2 --json").out)
    assert result["names"] == {"1": "lake", "2": "wood"}
    expected = hyperspectral.load("model.npz").probabilities(other)
    with rasterio.open("b_classes.tif") as labels, rasterio.open("p.tif") as probabilities:
        assert np.mean((labels.read(1) == 3 - truth)[3:]) > 0.99
        assert labels.tags()["class_2"] == "wood"
        assert (probabilities.descriptions, probabilities.crs) == (("lake", "wood"), UTM["crs"])
        assert np.isnan(probabilities.read()[:, :3]).all()
        assert_same(probabilities.read()[:, 3:].transpose(1, 2, 0), expected[3:])


def test_refusals(run, rng):
    cube = rng.normal(HALVES[..., None], 0.3, (20, 30, 5))
    save_raster("a.tif", cube)
    np.save("fewer.npy", cube[..., :4])
    np.save("gap.npy", np.where(HALVES[..., None] == 2, np.nan, cube))
    np.save("truth.npy", HALVES)
    np.save("one.npy", HALVES.clip(0, 1))
    assert "held out: random pixels" in run("train a.tif truth.npy -o model.npz").out
    for words, message in {
        "a.tif truth.npy -o a.tif": "also an input",
        "a.tif truth.npy -o b.tif --probabilities b.tif": "also the map",
        "a.tif truth.npy --method paper --probabilities p.tif": "gives no probabilities",
        "a.tif truth.npy --test truth.npy --per-class 3": "can't go with --test",
        "a.tif one.npy": "from 2 to 255 classes",
        "train gap.npy truth.npy": "class 2 only where the cube has no data",
        "predict model.npz fewer.npy": "has 4 bands, but the model was trained on 5",
        "predict truth.npy a.tif": "not an imkern model",
    }.items():
        assert message in run(words, fails=True)


def test_bad_bands_keep_their_places_in_a_window(tmp_path):
    CUBE[..., :4].astype("<i2").tofile(tmp_path / "a.img")
    settings = "samples = 60", "lines = 60", "bands = 4", "data type = 2", "interleave = bip"
    (tmp_path / "a.hdr").write_text("\n".join(["ENVI", *settings, "bbl = {1, 0, 1, 1}", ""]))
    file = cubes.CubeFile(open_raster(tmp_path / "a.hdr"))
    assert file.shape == (60, 60, 4)
    assert_same(file[7:30, 2:9].filled(0), CUBE[7:30, 2:9, :4] * np.int16([1, 0, 1, 1]))
    assert_same(file.thinned(7, [3, 0]), CUBE[::7, ::7, [3, 0]])


def test_labels_are_read_in_strips_and_widened_as_needed(tmp_path, monkeypatch):
    monkeypatch.setattr(label_files, "_STRIP_PIXELS", 100)
    image = save_raster(tmp_path / "a.tif", np.zeros((20, 30), "u1"), **UTM)
    shapes = [box(0, 0, 9, 9), box(7, 7, 12, 12), box(15, 0, 20, 30)]
    path = save_geojson(tmp_path / "a.geojson", shapes, cover=[1, 2, 70_000])
    expected = np.zeros((20, 30), np.uint32)
    expected[:9, :9], expected[7:12, 7:12], expected[7:9, 7:9], expected[15:] = 1, 2, 0, 70_000
    assert_same(classes_in(path, image, field="cover"), expected)
