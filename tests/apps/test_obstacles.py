import csv
import json

import numpy as np
import pytest
import rasterio
from hypothesis import given, settings, strategies as st
from PIL import Image
from sklearn.datasets import make_blobs

import imkern as ik
from benchmarks import toys
from benchmarks.accuracy.fields import compose, hits
from benchmarks.accuracy.obstacles import photographs
from imkern.apps.obstacles import choose_k, detect, trace_paper
from imkern.apps.obstacles._paper import merge
from tests.files.saving import save_raster
from tests.twins import assert_same, generators

GROUND = toys.field(np.random.default_rng(0), (500, 700))
SCENE, OBJECTS = compose(GROUND, 5, 40, np.random.default_rng(0))


def assert_finds(found, objects):
    assert hits(found.centers, objects) == len(found.boxes) == len(objects)


@settings(max_examples=12)
@given(generators, st.sampled_from([0, 1, 5, 20]), st.sampled_from([20, 33]))
def test_objects_among_crop_rows(rng, count, size):
    scene, objects = compose(toys.field(rng, (500, 600)), count, size, rng)
    found = detect(scene, object_size=size)
    assert_finds(found, objects)
    assert (found.boxes.shape, found.boxes.dtype) == ((count, 4), np.int64)
    assert (np.diff(found.scores) <= 0).all()


@pytest.mark.parametrize("size", [6, 25, 90])
@pytest.mark.parametrize("level", [20, 220])
def test_a_box_fits_its_object_on_ground_without_noise(size, level):
    scene, spot = np.full((400, 500), 120, np.uint8), ik.disk(size // 2)
    scene[150:, 200:][: len(spot), : len(spot)][spot] = level
    (box,) = detect(scene, object_size=size).boxes
    np.testing.assert_allclose(
        box, [150, 200, 150 + len(spot), 200 + len(spot)], atol=0.25 * size + 1
    )


def test_nothing_in_an_empty_field(rng):
    shaded = np.tile(np.linspace(0, 255, 300).astype(np.uint8), (200, 1))
    for empty in (GROUND, shaded, np.zeros((99, 99)), rng.random((300, 300, 3))):
        assert detect(empty, object_size=25).boxes.shape == (0, 4)


def test_rows_may_end_at_a_road():
    scene = GROUND.copy()
    scene[200:260] = 190
    assert len(detect(scene, object_size=25).boxes) <= 1


def test_one_object_gets_one_box():
    scene = np.full((200, 300), 120, np.uint8)
    scene[90:110, 100:145] = 30
    assert len(detect(scene, object_size=25).boxes) == 1


def test_a_shadow_is_not_the_object():
    scene, (y, x) = GROUND.copy(), np.indices(GROUND.shape[:2])
    scene[np.hypot(y - 200, (x - 335) / 1.6) < 18] //= 3
    scene[np.hypot(y - 200, x - 300) < 20] = 230, 215, 150
    assert np.abs(detect(scene, object_size=40).centers - [200, 300]).max() < 8


def test_any_form_of_the_picture_and_a_rough_size():
    for form in (SCENE / 255, SCENE * np.uint16(16), SCENE // 2, SCENE[..., 1]):
        assert_finds(detect(form, object_size=40), OBJECTS)
    for size in (30, 56):
        assert_finds(detect(SCENE, object_size=size), OBJECTS)
    assert_finds(detect(SCENE[::2], object_size=(20, 40)), OBJECTS / [2, 1, 1])


def test_what_is_outside_the_field_takes_no_part(rng):
    y, x = np.indices(SCENE.shape[:2])
    field = np.hypot(y - OBJECTS[0, 0], x - OBJECTS[0, 1]) > 60
    clutter = rng.integers(0, 256, SCENE.shape, np.uint8)
    for found in (
        detect(np.where(field[..., None], SCENE, clutter), object_size=40, mask=field),
        detect(np.where(field[..., None], SCENE, np.nan), object_size=40),
        detect(np.dstack([SCENE, field * np.uint8(255)]), object_size=40),
    ):
        assert_finds(found, OBJECTS[1:])


class TestThePaper:
    @pytest.mark.parametrize("window", [4, 10])
    def test_the_rule_stops_at_the_first_window_that_is_mostly_above_its_mean(self, window):
        points, _ = make_blobs(600, centers=5, cluster_std=0.3, random_state=0)
        choice = choose_k(points, window=window, rng=0)
        windows = np.lib.stride_tricks.sliding_window_view(choice.inertias[1:], window)
        above = (windows > windows.mean(axis=1, keepdims=True)).sum(axis=1) > window / 2
        assert above.tolist() == [False] * (len(above) - 1) + [True]
        assert len(choice.centers) == choice.k == len(choice.inertias) - window + 1 >= 5
        assert choice.inertias[0] == pytest.approx(600 * points.var(axis=0).sum())

    def test_the_search_is_capped(self, rng):
        assert choose_k(rng.random((99, 3)), max_k=7, rng=0)[::3] == (7, False)
        assert choose_k([[1, 1]] * 9).k == 1

    def test_merging_goes_on_until_no_boxes_are_near(self):
        boxes = np.array([[0, 0, 2, 9], [3, 0, 9, 2], [7, 7, 9, 9], [0, 20, 2, 22]])
        assert_same(
            merge(boxes, np.ones(4), 1), [np.array([[0, 0, 9, 9], [0, 20, 2, 22]]), np.r_[3.0, 1]]
        )

    def test_on_calm_ground_it_keeps_the_large_and_drops_the_small(self):
        scene = np.full((300, 400), 120, np.uint8)
        for top, left, radius in [(40, 50, 20), (200, 90, 18), (120, 300, 21), (250, 350, 2)]:
            scene[top:, left:][: 2 * radius + 1, : 2 * radius + 1][ik.disk(radius)] = 40
        runs = trace_paper(scene, object_size=40, windows=[6, 10], rng=0)
        assert [(run.steps.window, *run.steps[3:]) for run in runs] == [(6, 4, 3), (10, 4, 3)]
        assert runs[1].boxes.tolist() == [
            [119, 299, 164, 344],
            [39, 49, 82, 92],
            [199, 89, 238, 128],
        ]
        assert_same(detect(scene, object_size=40, method="paper", rng=0).boxes, runs[1].boxes)
        assert detect(scene * 0, object_size=40, method="paper").steps == (10, 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"object_size": 1.5}, "at least 4"),
        ({"object_size": np.nan}, "finite"),
        ({"object_size": 200}, "a third"),
        ({"object_size": 40, "mask": np.zeros((500, 700), bool)}, "too little field"),
        ({"object_size": 40, "mask": np.indices((500, 700))[0] % 2}, "wide enough"),
        ({"object_size": 40, "threshold": 9}, "takes no threshold"),
        ({"object_size": 40, "window": 9}, "takes no window"),
        ({"object_size": 40, "treshold": 9}, "treshold"),
        ({"object_size": 40, "workers": 0}, "workers"),
        ({"object_size": 40, "workers": 0, "method": "paper"}, "workers"),
        ({"object_size": 40, "rng": "seed"}, "rng"),
    ],
)
def test_refusals(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        detect(SCENE, **options)


def test_the_command(imkern):
    Image.fromarray(SCENE).save("field.png")
    assert (
        "5 found. A clear result doesn't show" in imkern("obstacles", "field.png", "--size", 40).out
    )
    with open("field_obstacles.csv", newline="") as stream:
        boxes = [
            [int(row[side]) for side in ("top", "left", "bottom", "right")]
            for row in csv.DictReader(stream)
        ]
    assert boxes == detect(SCENE, object_size=40).boxes.tolist()
    assert Image.open("field_obstacles.png").width > 700

    words = "obstacles", "field.png", "--size", 40
    steps = json.loads(imkern(*words, "--method", "paper", "--threshold", 80, "--json").out)[
        "steps"
    ]
    assert [row["window"] for row in steps] == [6, 8, 10, 12, 14]
    assert "GeoJSON" in imkern(*words, "-o", "a.geojson", fails=True)
    assert "also an input" in imkern(*words, "-o", "field.csv", fails=True)
    assert "once" in imkern(*words, "--metres", 2, fails=True)
    assert "no place on the Earth" in imkern(*words[:2], "--metres", 2, fails=True)


@pytest.mark.parametrize(
    ("crs", "grid"),
    [
        ("EPSG:32633", (0.05, 0, 500_000, 0, -0.05, 6_651_411)),
        ("EPSG:3857", (0.1, 0, 1_669_792, 0, -0.1, 8_399_738)),
        ("EPSG:4326", (8.96e-7, 0, 15, 0, -4.49e-7, 60)),
    ],
)
def test_metres_and_geojson(imkern, crs, grid):
    """Each grid has pixels of 5 cm on the ground, from 15° east and 60° north."""
    place = {"crs": crs, "transform": rasterio.Affine(*grid)}
    save_raster("field.tif", SCENE, photometric="rgb", **place)
    save_raster("empty.tif", GROUND, photometric="rgb", **place)
    for name in ("field", "empty"):
        imkern("obstacles", f"{name}.tif", "--metres", 2, "-o", f"{name}.geojson")
    with open("field.geojson") as found, open("empty.geojson") as none:
        features, nothing = json.load(found)["features"], json.load(none)["features"]
    rings = np.array([feature["geometry"]["coordinates"][0] for feature in features])
    middles = (rings[:, :4].mean(axis=1) - [15, 60]) / [8.96e-7, -4.49e-7]
    assert (hits(middles[:, ::-1], OBJECTS), len(rings), nothing) == (5, 5, [])
    (x, y), (u, v) = (rings[:, 1] - rings[:, 0]).T, (rings[:, 2] - rings[:, 1]).T
    assert (x * v > y * u).all()


def test_the_bales(public_data):
    photo, bales = photographs(public_data("field_bales_tinted"))["000024"]
    assert hits(detect(photo, object_size=60).centers, bales) >= 28


def test_a_round_objects_box_is_centred_on_it():
    scene = np.full((480, 480), 120, np.uint8)
    scene[200:281, 200:281][ik.disk(40)] = 20
    (box,) = detect(scene, object_size=80).boxes
    np.testing.assert_allclose((box[:2] + box[2:]) / 2, 240.5, atol=2)
