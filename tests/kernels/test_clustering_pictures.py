"""Channel axes and missing pixels. The result must be that of clustering `points[mask]`."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import imkern as ik
from tests.kernels.test_clustering import chebyshev
from tests.pictures_to_cluster import random_scene
from tests.twins import assert_same, everywhere, generators, refused, twins

features = st.sampled_from([1, 2, 3, 4, 5, 9, 21, 40])
dtypes = st.sampled_from(["?", "u1", "i2", "i4", "f4", "f8"])
METRICS = ["euclidean", "cosine", "manhattan", chebyshev]


def assert_placed(labels, expected, scene):
    assert labels.shape == scene.used.shape
    assert np.ma.isMaskedArray(labels) == np.ma.isMaskedArray(scene.points)
    np.testing.assert_array_equal(np.asarray(labels)[scene.used], expected)
    assert (np.asarray(labels)[~scene.used] == -1).all()
    if np.ma.isMaskedArray(labels):
        np.testing.assert_array_equal(labels.mask, ~scene.used)


class TestDefinition:
    @given(generators, features, dtypes, st.sampled_from(METRICS[:3]))
    def test_assign(self, rng, d, dtype, metric):
        scene, centers = random_scene(rng, 6000, d, dtype), rng.integers(0, 99, (5, d))
        labels = twins("assign", scene.points, centers, metric=metric, **scene.options)
        assert_placed(labels, ik.assign(scene.rows, centers, metric=metric), scene)

    @settings(max_examples=settings().max_examples // 4)
    @given(generators, dtypes)
    def test_a_users_metric(self, rng, dtype):
        scene, centers = random_scene(rng, 200, 3, dtype), rng.integers(0, 99, (3, 3))
        labels = twins("assign", scene.points, centers, metric=chebyshev, **scene.options)
        assert_placed(labels, ik.assign(scene.rows, centers, metric=chebyshev), scene)

    @given(generators, features, dtypes, st.booleans(), st.sampled_from(["k-means++", "random", 0]))
    def test_kmeans_has_the_bits_of_the_gathered_points(self, rng, d, dtype, weighted, init):
        scene = random_scene(rng, 12_000, d, dtype)
        k = min(len(scene.rows), rng.integers(1, 9))
        # Given centres are mostly far away, so that clusters fall empty.
        options = {"init": init or rng.random((k, d)) * 300, "rng": 1, "max_iter": 4, "tol": 0.01}
        weights = np.where(scene.used, rng.random(scene.used.shape), np.nan) if weighted else None
        result = everywhere(ik.kmeans, scene.points, k, weights=weights, **scene.options, **options)
        factors = weights[scene.used] if weighted else None
        expected = ik.kmeans(scene.rows, k, weights=factors, **options)
        np.testing.assert_array_equal(result.centers, expected.centers)
        assert (result.inertia, result.n_iter) == (expected.inertia, expected.n_iter)
        assert_placed(result.labels, expected.labels, scene)

    @given(generators, st.sampled_from(["k-means++", "random"]))
    def test_the_twin(self, rng, init):
        scene = random_scene(rng, 300, 3, "i2")
        weights = np.where(scene.used, rng.integers(1, 4, scene.used.shape), -1)
        options = {"init": init, "weights": weights, "rng": 2, "rtol": 1e-12, **scene.options}
        twins("kmeans", scene.points, min(len(scene.rows), 4), **options)

    @pytest.mark.parametrize("init", ["k-means++", "random"])
    def test_long_gaps_and_several_threads(self, rng, init):
        bands, used = rng.random((3, 900, 1000), np.float32), rng.random((900, 1000)) < 0.9
        used[:100] = used[300:700] = used[-70:] = False
        options = {"init": init, "rng": 0, "max_iter": 3}
        result = everywhere(ik.kmeans, bands, 7, mask=used, channel_axis=0, **options)
        expected = ik.kmeans(bands[:, used].T, 7, **options)
        assert_same([result.centers, result.labels[used]], [expected.centers, expected.labels])
        assert (result.labels[~used] == -1).all()

    @pytest.mark.parametrize("shape", [(2, 70, 90), (3, 2, 5000)])
    def test_other_metrics_cut_a_large_picture_on_any_axis(self, rng, shape):
        bands, used = rng.integers(0, 99, (40, *shape), np.uint8), rng.random(shape) < 0.5
        options = {"metric": "manhattan", "mask": used, "channel_axis": 0}
        twins("assign", bands, rng.integers(0, 99, (3, 40)), **options)

    def test_many_centres_along_one_axis(self, rng):
        points = rng.integers(0, 200, (20_000, 1)) + rng.random((20_000, 16))
        twins("assign", points, points[:70], mask=rng.random(20_000) < 0.6)


class TestMasks:
    def test_by_hand(self):
        picture = [[[0, 0], [2, 0], [np.nan, 1]], [[10, 8], [-9999, 0], [10, 10]]]
        options = {"mask": [[1, 1, 0], [1, 0, 1]], "channel_axis": -1}
        result = twins("kmeans", picture, 2, init=[[0, 0], [9, 9]], **options)
        assert result.centers.tolist() == [[1, 0], [10, 9]]
        assert (result.labels.tolist(), result.inertia) == ([[0, 0, -1], [1, -1, 1]], 4)

    @pytest.mark.parametrize("metric", METRICS)
    def test_a_mask_may_be_broadcast_read_only_or_of_odd_bytes(self, metric):
        flags = np.frombuffer(bytes([2, 0, 255] * 30), bool)
        for mask in (flags[None], np.broadcast_to(flags, (1, 2, 90)).transpose(1, 0, 2)):
            options = {"metric": metric, "mask": mask, "channel_axis": 0}
            assert twins("assign", np.ones((2, 1, 90)), [[1, 1]], **options).tolist() == [
                [0, -1, 0] * 30
            ]
        labels = twins("assign", np.ones((2, 3, 1)), [[1]], mask=[[1], [0]], channel_axis=2)
        assert labels.tolist() == [[0] * 3, [-1] * 3]

    def test_a_list_of_masked_bands(self):
        bands = [np.ma.masked_equal([[1, 0, 5]], 0), np.ma.masked_equal([[1, 1, 0]], 0)]
        labels = twins("assign", bands, [[1, 1]], channel_axis=0)
        assert (labels.tolist(), labels.filled().tolist()) == ([[0, None, None]], [[0, -1, -1]])

    def test_a_masked_array_with_nothing_masked_stays_one(self):
        assert np.ma.isMaskedArray(twins("kmeans", np.ma.array([[0], [1]]), 2, rng=0).labels)

    def test_a_masked_weight_is_a_missing_point(self):
        result = twins("kmeans", [[0], [2], [50]], 1, weights=np.ma.masked_less([1, 1, -9], 0))
        assert (result.centers.tolist(), result.labels.tolist()) == ([[1]], [0, 0, None])

    @pytest.mark.parametrize("metric", METRICS)
    def test_everything_missing_or_no_pixels(self, metric):
        options = {"metric": metric, "channel_axis": 0}
        labels = twins("assign", np.ma.masked_all((2, 3, 4)), [[0, 1]], **options)
        assert (labels.data == -1).all()
        assert twins("assign", np.ones((2, 3, 0)), [[0, 1]], mask=[[1]], **options).shape == (3, 0)

    @pytest.mark.parametrize("metric", METRICS)
    def test_nan_that_nothing_masks(self, metric):
        points = [[np.nan], [np.nan], [1]]
        refused(ValueError, "mask=", "assign", points, [[1]], metric=metric, mask=[0, 1, 1])

    @pytest.mark.parametrize(
        ("match", "options"),
        [
            ("every point is missing", {"mask": np.zeros((2, 3), bool)}),
            ("aren't missing, 1, not 2", {"mask": [[1, 0, 0], [0, 0, 0]]}),
            (r"mask must have shape \(2, 3, 4\), or \(2, 3\)", {"mask": np.ones((3, 4), bool)}),
            (r"weights must have shape \(2, 3\)", {"weights": np.ones(6)}),
            ("not all zero", {"weights": [[0] * 3, [1] * 3], "mask": [[1], [0]]}),
            ("none negative", {"weights": [[1, 1, -1], [1] * 3], "mask": [[1], [0]]}),
            ("channel_axis=0 for bands first", {"channel_axis": None}),
            ("channel_axis must be from -3 to 2", {"channel_axis": 3}),
        ],
    )
    def test_bad_input(self, match, options):
        options = {"channel_axis": -1, **options}
        refused(ValueError, match, "kmeans", np.ones((2, 3, 4)), 2, **options)

    def test_a_cropped_masked_scene_is_not_copied(self, rng):
        scene = np.ma.masked_equal(rng.integers(0, 99, (12, 500, 600), np.uint16), 0)[:, :, 50:550]
        tracemalloc.start()
        labels = ik.kmeans(scene, 3, channel_axis=0, max_iter=2, rng=0).labels
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        # The labels, their mask, and a byte for each pixel.
        assert peak < labels.size * (4 + 1 + 1) + 2**16
