"""Clustering pictures in chunks gives what it does in memory."""

import dask
import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import imkern as ik
import imkern.dask
from tests.pictures_to_cluster import random_scene
from tests.twins import assert_same, generators

few = settings(max_examples=settings().max_examples // 8)


@pytest.fixture(autouse=True, scope="module")
def _one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def chunked(rng, array):
    if array is None:
        return None
    return da.from_array(array, [rng.integers(side // 3 + 1, side + 1) for side in array.shape])


def assert_same_labels(lazy, expected):
    labels = lazy.compute()
    assert (lazy.shape, type(lazy._meta), type(labels)) == (expected.shape, *[type(expected)] * 2)
    assert_same([labels, np.ma.getmaskarray(labels)], [expected, np.ma.getmaskarray(expected)])


@few
@given(generators, st.sampled_from(["u1", "f4"]), st.sampled_from(["euclidean", "cosine"]))
def test_assign(rng, dtype, metric):
    scene, centers = random_scene(rng, 200, 3, dtype), rng.integers(0, 99, (4, 3))
    options = {**scene.options, "mask": chunked(rng, scene.options["mask"])}
    lazy = ik.dask.assign(chunked(rng, scene.points), centers, metric=metric, **options)
    assert_same_labels(lazy, ik.assign(scene.points, centers, metric=metric, **scene.options))


@few
@given(generators, st.sampled_from(["u1", "f8"]), st.booleans(), st.sampled_from([0, 0.05]))
def test_kmeans_from_one_start(rng, dtype, weighted, tol):
    scene = random_scene(rng, 200, 2, dtype)
    k = min(len(scene.rows), 4)
    weights = np.where(scene.used, rng.integers(1, 3, scene.used.shape), -1) if weighted else None
    options = {"init": rng.random((k, 2)) * rng.choice([99, 999]), "tol": tol, "max_iter": 3}
    expected = ik.kmeans(scene.points, k, weights=weights, **scene.options, **options)
    options |= {**scene.options, "mask": chunked(rng, scene.options["mask"])}
    ours = ik.dask.kmeans(chunked(rng, scene.points), k, weights=chunked(rng, weights), **options)
    assert_same_labels(ours.labels, expected.labels)
    assert_same(ours, expected, rtol=1e-12, atol=1e-20)


def test_the_first_of_equally_far_pixels_refills_a_cluster():
    picture = np.zeros((2, 4, 1))
    picture[0, 3], picture[1, 0] = 5, -5
    options = {"init": [[0], [99]], "channel_axis": -1, "max_iter": 1}
    assert ik.dask.kmeans(da.from_array(picture, 2), 2, **options).centers[1] == 5


@pytest.mark.parametrize("init", ["k-means++", "random"])
@pytest.mark.parametrize("weighted", [False, True])
def test_missing_pixels_are_never_drawn(init, weighted):
    bands = np.full((2, 6, 6), np.nan)
    bands[:, 0, :2], bands[:, 5, 5] = [1, 2], 3
    options = {"init": init, "weights": bands[0] if weighted else None, "max_iter": 1, "rng": 0}
    lazy = da.ma.masked_invalid(da.from_array(bands, 3))
    result = ik.dask.kmeans(lazy, 3, channel_axis=0, **options)
    assert (sorted(result.centers[:, 0]), result.inertia) == ([1, 2, 3], 0)


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_rounding_does_not_keep_equal_points_moving(init):
    result = ik.dask.kmeans(da.full((20_000, 3), 0.1, chunks=7000), 8, init=init, rng=0)
    assert (result.n_iter, result.inertia) == (1, 0)


def test_a_broadcast_mask_that_is_itself_masked():
    mask = np.ma.array([[1], [1], [0]], mask=[[0], [1], [0]])
    labels = ik.dask.assign(da.ones((2, 3, 2), chunks=1), [[1, 1]], mask=mask, channel_axis=0)
    assert labels.compute().tolist() == [[0, 0], [-1, -1], [-1, -1]]


def test_assign_reads_nothing_until_it_is_computed():
    unreadable = da.from_delayed(dask.delayed(lambda: 1 / 0)(), (3, 4, 5), float)
    labels = ik.dask.assign(unreadable, [[0, 0, 0]], mask=unreadable[0] > 0, channel_axis=0)
    with pytest.raises(ZeroDivisionError):
        labels.compute()


@pytest.mark.parametrize(
    ("message", "options"),
    [
        ("channel_axis", {"channel_axis": None}),
        ("mask must have shape", {"mask": np.ones((2, 4), bool)}),
        ("weights must have shape", {"weights": np.ones(16)}),
        ("every point is missing", {"mask": np.zeros((4, 4), bool)}),
        ("every point is missing", {"mask": np.zeros((4, 4), bool), "tol": 0}),
        ("aren't missing, 4, not 5", {"mask": np.eye(4), "tol": 0, "init": np.ones((5, 2))}),
        ("not all zero", {"mask": 1 - np.eye(4), "weights": np.eye(4)}),
    ],
)
def test_bad_input(message, options):
    with pytest.raises(ValueError, match=message):
        ik.dask.kmeans(da.ones((2, 4, 4), chunks=2), 5, **{"channel_axis": 0, **options})
