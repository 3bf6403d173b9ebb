"""The default detector on crowds, relief, wrong sizes, odd pictures and many tiles."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import ndimage

from benchmarks import toys
from benchmarks.accuracy import obstacles_craters as craters
from benchmarks.accuracy.fields import bowls, compose, disks, hits
from benchmarks.accuracy.obstacles import GROUNDS, photographs
from imkern.apps.obstacles import _tiles, detect
from imkern.apps.obstacles._candidates import Candidates, beyond_chance
from tests.twins import assert_same, generators

SHAPE = 300, 360


def noisy(light, rng, noise=6):
    return (130 * light + rng.normal(0, noise, light.shape)).clip(0, 255).astype(np.uint8)


def lattice(spacing, margin=30):
    rows, columns = (range(margin, side - margin, spacing) for side in SHAPE)
    return np.array([(row, column) for row in rows for column in columns], float)


def errors(found, centers):
    """Each true centre's distance from the nearest found, which must be as many."""
    assert len(found.boxes) == len(centers)
    return np.linalg.norm(centers[:, None] - found.centers, axis=2).min(axis=1)


@settings(max_examples=8)
@given(generators, st.floats(1.15, 1.5), st.integers(2, 7), st.sampled_from([-0.4, 0.4]))
def test_each_object_of_a_close_row_gets_its_own_box(rng, spacing, count, contrast):
    angle = rng.uniform(0, np.pi)
    steps = (np.arange(count) - count / 2)[:, None] * [np.sin(angle), np.cos(angle)]
    centers = np.divide(SHAPE, 2) + 20 * spacing * steps
    found = detect(noisy(1 + contrast * disks(SHAPE, centers, 20), rng), object_size=20)
    assert errors(found, centers).max() < 3


@pytest.mark.parametrize("noise", [0, 6])
@pytest.mark.parametrize("spacing", [40, 60])
def test_an_orchard(rng, spacing, noise):
    centers = lattice(spacing)
    found = detect(noisy(1 - 0.4 * disks(SHAPE, centers, 20), rng, noise), object_size=20)
    assert errors(found, centers).max() < 3


@settings(max_examples=6)
@given(generators, st.floats(0, 2 * np.pi), st.sampled_from([14, 20, 28]))
def test_faint_craters_under_a_low_sun_are_boxed_whole(rng, sun, size):
    centers = lattice(48) + rng.uniform(-6, 6, (len(lattice(48)), 2))
    stages = set()
    picture = noisy(1 + 0.12 * bowls(SHAPE, centers, 20, sun), rng)
    found = detect(picture, object_size=size, progress=lambda stage, *_: stages.add(stage))
    assert "Searching for relief" in stages
    assert hits(found.centers, np.c_[centers, np.full(len(centers), 20)]) == len(centers)
    assert len(found.boxes) <= len(centers) + 3
    # The middle of either half is 6 pixels from the crater's.
    assert np.median(np.linalg.norm(centers[:, None] - found.centers, axis=2).min(axis=1)) < 3


@pytest.mark.parametrize("noise", [0, 6])
def test_lines_edges_and_wide_patches_are_not_obstacles(rng, noise):
    rows, columns = np.indices(SHAPE) - np.divide(SHAPE, 2)[:, None, None]
    across, along = rows * 0.98 - columns * 0.2, rows * 0.2 + columns * 0.98
    radius = np.hypot(rows, columns)
    tracks = (abs(across) < 6) | (abs(along) < 6)
    for dark in (abs(across) < 5, across < 0, tracks, radius < 60, abs(radius - 90) < 5):
        light = ndimage.gaussian_filter(1 - 0.4 * dark, 0.7)
        assert not len(detect(noisy(light, rng, noise), object_size=20).boxes)


@pytest.mark.parametrize("grain", [1, 2, 4])
def test_mottled_ground_is_quiet(rng, grain):
    assert not len(detect(128 + 15 * toys.clouds(rng, (400, 400), grain), object_size=16).boxes)


@pytest.mark.parametrize("wild", [-1e30, 1e30, np.nan])
def test_a_wild_pixel_hides_nothing(rng, wild):
    centers = lattice(100)
    picture = noisy(1 - 0.3 * disks(SHAPE, centers, 20), rng).astype(np.float32)
    picture[80, 80] = wild
    found = detect(picture, object_size=20)
    assert hits(found.centers, np.c_[centers, np.full(len(centers), 20)]) == len(centers)
    assert len(found.boxes) <= len(centers) + 1


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_value_for_missing_data_is_refused_unless_masked(rng, dtype):
    centers = lattice(100)
    picture = noisy(1 - 0.3 * disks(SHAPE, centers, 20), rng).astype(dtype)
    picture[:, 290:] = np.finfo(dtype).min  # too many to be taken for strays
    with pytest.raises(ValueError, match="missing data"):
        detect(picture, object_size=20)
    assert errors(detect(picture, object_size=20, mask=picture >= 0), centers).max() < 3


def test_scattered_missing_pixels_hide_nothing(rng):
    centers = lattice(120, 60)
    picture = noisy(1 - 0.3 * disks(SHAPE, centers, 40), rng)
    found = detect(picture, object_size=40, mask=rng.random(SHAPE) > 0.02)
    assert errors(found, centers).max() < 4


@settings(max_examples=25)
@given(generators, st.floats(4, 20), st.floats(3, 6), st.booleans())
def test_boxes_lie_in_any_small_picture(rng, size, sides, is_masked):
    shape = int(np.ceil(size * sides)), int(np.ceil(size * rng.uniform(3, 9)))
    light = 1 + rng.choice([-1, 3]) * disks(shape, rng.random((2, 2)) * shape, size)
    mask = np.indices(shape).sum(axis=0) > size if is_masked else None
    found = detect(noisy(light, rng, rng.choice([0, 5])), object_size=size, mask=mask)
    starts, stops = found.boxes[:, :2], found.boxes[:, 2:]
    assert ((starts >= 0) & (starts < stops) & (stops <= shape)).all()
    assert (found.scores >= 1).all()


@pytest.mark.parametrize(
    ("scores", "area", "believed"),
    [
        ([1.05], 400, 1),
        ([1.05], 40_000, 0),  # a field that large has such spots by chance
        ([1.7, 1.05], 4_000_000, 1),
        ([1.05] * 50, 40_000, 0),
        ([1.05] * 1000, 40_000, 1000),  # but not so many
    ],
)
def test_the_bar_rises_with_the_area_and_falls_with_the_count(scores, area, believed):
    places = np.outer(np.arange(len(scores)), [50, 50])
    found = Candidates(places, np.c_[places - 4, places + 4], np.array(scores), np.array(scores))
    assert len(beyond_chance(found, area)) == believed


def test_five_megapixels_of_weedy_stubble_are_quiet(public_data):
    photo, _ = photographs(public_data("field_bales_tinted"))["000232"]
    assert len(detect(photo[GROUNDS["000232"]], object_size=30).boxes) <= 5


class TestManyTiles:
    @pytest.fixture(autouse=True)
    def small_tiles(self, monkeypatch):
        monkeypatch.setattr(_tiles, "_LONGEST_SIDE", 80)  # 200 pixels, for objects of 20

    def test_objects_on_the_seams_are_found_once(self, rng):
        centers = np.array([[150, 180], [149, 60], [152, 300], [50, 181], [240, 178.0]])
        found = detect(noisy(1 - 0.3 * disks(SHAPE, centers, 20), rng), object_size=20)
        assert errors(found, centers).max() < 3

    def test_workers_change_nothing_and_progress_counts_the_tiles(self, rng):
        scene, _ = compose(toys.field(rng, (400, 600)), 12, 20, rng)
        field, calls = np.indices((400, 600)).sum(axis=0) > 600, []  # one tile is wholly outside
        job = {"object_size": 20, "mask": field}
        one = detect(scene, **job, workers=1, progress=lambda *call: calls.append(call))
        three = detect(scene, **job, workers=3)
        assert len(one.boxes)
        assert_same([one.boxes, one.scores], [three.boxes, three.scores])
        assert calls == [("Searching", done, 6) for done in range(7)]

    def test_memory_does_not_grow_with_the_picture(self, rng):
        def most_bytes(side):
            picture = noisy(np.ones((side, side)), rng)
            tracemalloc.start()
            detect(picture, object_size=4, workers=1)
            _, most = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            return most

        most_bytes(20)  # fills the caches
        assert most_bytes(240) < 1.2 * most_bytes(120)


def test_the_scoring_of_craters():
    centers = np.array([[0, 0], [0, 20], [100, 0], [200, 0.0]])
    labels = craters.Labelled(None, centers, np.r_[16, 16, 16, 50], np.r_[0, 0, 0, 1] == 1)
    # A hit; the same crater again; just too far; and two within the ignored one.
    found = np.array([[0, 9], [1, 0], [100, 10], [225, 0], [200, 1.0]])
    assert craters.match(found, labels) == (1, 2, 3, 1, 2)


@pytest.mark.parametrize(("name", "least_f1"), [("shell_craters", 0.7), ("mars_craters", 0.6)])
def test_real_craters(public_data, name, least_f1):
    pictures = craters.load(public_data(name))
    right, too_large = (craters.tally(craters.default, pictures, size) for size in (16, 22.4))
    assert right.f1 >= least_f1
    assert right.crowded_recall >= 0.65
    assert abs(right.recall - too_large.recall) <= 0.15
