import numba
import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans

import imkern as ik
from tests.twins import DTYPES, assert_same, everywhere, generators, refused, twins

dimensions = st.sampled_from([1, 2, 3, 4, 5, 16, 21, 70])


def column(*values, dtype=float):
    return np.array(values, dtype)[:, None]


def chebyshev(point, center):
    return np.abs(point - center).max()


class TestAssign:
    @given(generators, dimensions, st.sampled_from(DTYPES))
    def test_ties_go_to_the_first_centre(self, rng, d, dtype):
        points = rng.integers(0, 4, (rng.integers(0, 300), d)).astype(dtype)
        twins("assign", points, rng.integers(0, 8, (rng.integers(1, 40), d)) / 2)

    @given(generators, dimensions, st.sampled_from(["f4", "f8"]), st.integers(-30, 30))
    def test_near_ties_at_any_scale(self, rng, d, dtype, exponent):
        centers = (rng.normal(size=(9, d)) + rng.choice([0, 1e4])) * 10.0**exponent
        halfway = (centers[rng.integers(9, size=400)] + centers[rng.integers(9, size=400)]) / 2
        nudge = rng.normal(size=halfway.shape) * 10.0 ** rng.integers(-16, -3, (400, 1))
        twins("assign", (halfway * (1 + nudge)).astype(dtype), centers)

    @settings(max_examples=settings().max_examples // 8)
    @given(generators, st.sampled_from([16, 21, 40]), st.sampled_from(["u1", "f4", "f8"]))
    def test_many_centres_along_one_axis(self, rng, d, dtype):
        spread = rng.choice([1, 2, 20])
        points = (rng.integers(0, 200, (5000, 1)) + rng.integers(0, spread, (5000, d))).astype(
            dtype
        )
        centers = points[: rng.integers(64, 100)] + rng.choice([0, 0.5])
        centers[1] = rng.choice([0, 1e20])
        twins("assign", points, centers)

    @pytest.mark.parametrize("nodata", [-9999, 1e14, 2e15, -3.4e38, 1e150])
    def test_a_far_centre_spoils_nothing(self, rng, nodata):
        points, centers = rng.normal(size=(500, 3)), rng.normal(size=(5, 3))
        points[::7] = centers[2] = nodata
        assert (twins("assign", points, centers)[::7] == 2).all()

    def test_float32_far_from_the_origin(self):
        points = column(10000, 10000.25, 10001, 10001.25, dtype="f4")
        assert twins("assign", points, points[[0, -1]]).tolist() == [0, 0, 1, 1]

    @pytest.mark.parametrize(
        ("metric", "name"),
        [
            ("euclidean", "euclidean"),
            ("cosine", "cosine"),
            ("manhattan", "cityblock"),
            (chebyshev, "chebyshev"),
        ],
    )
    def test_agrees_with_scipy(self, rng, metric, name):
        points, centers = rng.normal(size=(3000, 50)), rng.normal(size=(11, 50))
        labels = twins("assign", points, centers, metric=metric)
        np.testing.assert_array_equal(labels, cdist(points, centers, name).argmin(axis=1))

    @given(generators, dimensions, st.sampled_from(["cosine", "manhattan"]))
    def test_other_metrics_break_ties_alike(self, rng, d, metric):
        points = rng.integers(0, 3, (rng.integers(0, 300), d), np.uint8)
        twins("assign", points, rng.integers(0, 3, (6, d)), metric=metric)

    def test_a_metric_may_be_compiled_already(self):
        farthest = numba.njit(lambda point, center: -abs(point[0] - center[0]))
        assert ik.assign(column(0, 9), column(0, 9), metric=farthest).tolist() == [1, 0]

    def test_a_faulty_metric_is_named(self):
        refused(ValueError, "metric", "assign", [[0]], [[0]], metric=lambda point, center: np.nan)
        refused(ValueError, "metric", "assign", [[0]], [[0]], metric="hamming")
        for faulty in (lambda point, center: object(), lambda point: 0.0, len):
            with pytest.raises(TypeError, match="metric must be a function"):
                ik.assign([[0]], [[0]], metric=faulty)

    @pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
    @pytest.mark.parametrize("bad", [np.nan, np.inf])
    def test_points_must_be_finite(self, metric, bad):
        points = np.ones((200, 3), np.float32)
        points[133, 1] = bad
        refused(ValueError, "points holds", "assign", points, [[0, 0, 1]], metric=metric)
        refused(ValueError, "centers holds", "assign", [[0]], [[bad]], metric=metric)


class TestKMeans:
    @given(generators, dimensions, st.booleans(), st.sampled_from(["k-means++", "random"]))
    def test_integers_give_the_references_bits(self, rng, d, weighted, init):
        n = rng.integers(1, 400)
        points = rng.integers(0, rng.choice([3, 256]), (n, d), np.uint8)
        weights = rng.integers(0, 4, n) + (np.arange(n) == 0) if weighted else None
        k, options = rng.integers(1, min(n, 20) + 1), {"init": init, "weights": weights, "rng": 5}
        result, expected = (
            everywhere(ik.kmeans, points, k, **options),
            ik.reference.kmeans(points, k, **options),
        )
        assert_same(result, expected, rtol=1e-12)
        np.testing.assert_array_equal(result.centers, expected.centers)

    @pytest.mark.parametrize(("n", "d", "k"), [(60_000, 3, 7), (9000, 33, 20)])
    def test_threads_change_no_bit(self, rng, n, d, k):
        points, weights = rng.normal(size=(n, d)), rng.random(n)
        twins("kmeans", points, k, weights=weights, max_iter=6, rng=1, rtol=1e-10, teams=(1, 2, 3))

    @pytest.mark.parametrize("tol", [0, 1e-4, 1e-2])
    @pytest.mark.parametrize("weighted", [False, True])
    def test_stops_where_scikit_learn_does(self, rng, tol, weighted):
        points = rng.normal(size=(2000, 4)) + rng.integers(0, 3, (2000, 1))
        weights = rng.random(2000) if weighted else None
        peer = KMeans(6, init=points[:6], tol=tol).fit(points, sample_weight=weights)
        result = twins("kmeans", points, 6, init=points[:6], tol=tol, weights=weights, rtol=1e-11)
        assert result.n_iter == peer.n_iter_
        assert result.inertia == pytest.approx(peer.inertia_)
        np.testing.assert_array_equal(result.labels, peer.labels_)
        np.testing.assert_allclose(result.centers, peer.cluster_centers_)

    def test_seeding_is_as_good_as_scikit_learns(self, rng):
        points = rng.normal(size=(3000, 5)) + rng.normal(size=(30, 5)).repeat(100, axis=0) * 20
        ours = [ik.kmeans(points, 30, max_iter=1, rng=s).inertia for s in range(30)]
        theirs = [KMeans(30, max_iter=1, random_state=s).fit(points).inertia_ for s in range(30)]
        assert np.mean(ours) < 1.15 * np.mean(theirs)

    def test_weights_are_repeats(self, rng):
        points, weights = rng.integers(0, 99, (300, 2)), rng.integers(0, 4, 300)
        weighted = everywhere(ik.kmeans, points, 5, weights=weights, tol=0, rng=3)
        repeated = ik.kmeans(points.repeat(weights, axis=0), 5, tol=0, rng=3)
        np.testing.assert_array_equal(weighted.centers, repeated.centers)

    def test_labels_follow_the_returned_centres(self, astronaut):
        pixels = astronaut.reshape(-1, 3)
        result = everywhere(ik.kmeans, pixels, 5, max_iter=2, rng=0)
        np.testing.assert_array_equal(result.labels, ik.reference.assign(pixels, result.centers))

    def test_the_best_of_several_starts_is_kept(self, rng):
        points, shared = rng.random((500, 2)), np.random.default_rng(4)
        singles = [ik.kmeans(points, 12, rng=shared).inertia for _ in range(5)]
        assert (
            twins("kmeans", points, 12, n_init=5, rng=4, rtol=1e-12).inertia
            == min(singles)
            < max(singles)
        )

    def test_an_empty_cluster_takes_the_farthest_point(self):
        result = twins("kmeans", column(0, 1, 10, 14), 3, init=column(0, 10, 100))
        assert result.centers.ravel().tolist() == [0.5, 10, 14]

    def test_a_huge_value_leaving_a_cluster_takes_nothing_with_it(self):
        points = column(-3.4e38, 1, 2, dtype="f4")
        result = twins("kmeans", points, 2, init=column(0, 50), max_iter=1)
        assert result.centers.ravel().tolist() == [1.5, float(points[0, 0])]

    def test_float32_sums_do_not_drift(self):
        points = np.float32([0.3, 255.3]).repeat(1_000_000)[:, None]
        centers = everywhere(ik.kmeans, points, 2, rng=0).centers
        np.testing.assert_allclose(np.sort(centers.ravel()), points[[0, -1], 0], rtol=1e-12)

    def test_fewer_distinct_points_than_clusters(self):
        result = twins("kmeans", column(1, 1, 1, 4, 4), 4, rng=0)
        assert result.inertia == 0
        assert set(result.centers.ravel()) == {1, 4}

    @pytest.mark.parametrize("tol", [0, 1e-4])
    @pytest.mark.parametrize("weighted", [False, True])
    @pytest.mark.parametrize("values", [[0.1], [1 / 3, -1e-7, 3e15 / 7], [2**62 + 1025, 2**61 + 7]])
    def test_rounding_does_not_keep_equal_points_moving(self, rng, values, weighted, tol):
        points = rng.choice(values, (20_000, 1)).repeat(3, axis=1)
        options = {"weights": rng.random(20_000) if weighted else None, "tol": tol, "rng": 0}
        result = twins("kmeans", points, 8, **options)
        assert (result.n_iter, result.inertia) == (1, 0)
        result = everywhere(ik.kmeans, points, 8, init=rng.random((8, 3)), **options | {"tol": 0})
        assert (result.n_iter <= 2 * len(values) + 1, result.inertia) == (True, 0)

    def test_a_weightless_point_does_not_widen_a_clusters_bounds(self):
        points, weights = column(*[0.1] * 999, 0, 0.2), [1] * 999 + [0, 0]
        result = twins("kmeans", points, 2, init=column(0.1, 9), weights=weights)
        assert result.centers.ravel().tolist() == [0.1, 9]

    def test_points_that_differ_in_their_last_bits_settle(self, library):
        for seed in range(20):
            steps = np.random.default_rng(seed).integers(0, 4, (300, 1))
            assert library.kmeans(0.1 + steps * np.spacing(0.1), 3, tol=0, rng=seed).n_iter < 50

    @pytest.mark.parametrize(
        ("error", "match", "points", "options"),
        [
            (ValueError, "points holds NaN", column(0, np.nan, 1), {}),
            (ValueError, "points holds NaN", column(0, np.nan, 1), {"tol": 0}),
            (
                ValueError,
                "points holds NaN",
                column(0, np.inf, 1),
                {"tol": 0, "init": column(0, 1)},
            ),
            (ValueError, "overflow", column(0, 1e200, -1e200), {}),
            (ValueError, "k must be at most", column(0), {}),
            (ValueError, "reshape", [0, 1, 2], {}),
            (ValueError, "init", column(0, 1), {"init": column(0)}),
            (ValueError, "init", column(0, 1), {"init": "kmeans"}),
            (ValueError, "weights", column(0, 1), {"weights": [1, -1]}),
            (ValueError, "weights", column(0, 1), {"weights": [0, 0]}),
            (ValueError, "weights", column(0, 1), {"weights": [1, np.nan]}),
            (ValueError, "weights", column(0, 1), {"weights": [1]}),
            (ValueError, "tol", column(0, 1), {"tol": np.nan}),
            (ValueError, "max_iter", column(0, 1), {"max_iter": 0}),
            (TypeError, "rng", column(0, 1), {"rng": "seed"}),
        ],
    )
    def test_bad_input(self, error, match, points, options):
        refused(error, match, "kmeans", points, 2, **options)
