"""k-means through a tree of boxes, which must change nothing but the order of float sums."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from sklearn.cluster import kmeans_plusplus

import imkern as ik
from imkern import _imkern_native as native
from imkern.clustering import _lloyd, _seeding, _tree
from imkern.clustering._args import Points
from imkern.clustering._seeding import greedy_seeds
from imkern.clustering._tree_costs import tree_if_it_pays
from tests.pictures_to_cluster import random_scene
from tests.twins import DTYPES, assert_same, everywhere, generators, random_values, refused, twins

features = st.sampled_from([1, 2, 3, 3, 4, 5, 13, 16])
fewer = settings(max_examples=settings().max_examples // 3)


def always_a_tree():
    """Make `kmeans` plant a tree, however little it would gain."""

    def plant(points, k, start, max_iter, workers):
        return _tree.plant(points, start is None, workers)

    return mock.patch.object(_seeding, "tree_if_it_pays", plant)


def gets_a_tree(points, k, max_iter=300, seeding=True):
    start = None if seeding else points[:: len(points) // k][:k].astype(float)
    return tree_if_it_pays(Points(points), k, start, max_iter, 1) is not None


def sums_by_tree(points, centers, weights=None, workers=1):
    sums = np.empty((len(centers), points.shape[1] + 1))
    tree = _tree.plant(Points(points, weights), False, workers)
    native.sum_by_boxes(tree, np.array(centers, float), sums, workers)
    return sums


def assert_members(points, centers, rng):
    """Random whole weights add exactly, and so show which points each cluster has."""
    weights = rng.integers(1, 2**30, len(points))
    expected = np.bincount(ik.reference.assign(points, centers), weights, len(centers))
    found = everywhere(sums_by_tree, points, centers, weights, teams=(1,))
    np.testing.assert_array_equal(found[:, -1], expected)


class TestSums:
    @given(generators, features, st.sampled_from(DTYPES))
    def test_ties_go_to_the_first_centre(self, rng, d, dtype):
        side = rng.choice([2, 4, 30])
        points = rng.integers(0, side, (rng.integers(1, 5000), d)).astype(dtype)
        assert_members(points, rng.integers(0, 2 * side, (rng.integers(1, 40), d)) / 2, rng)

    @given(generators, features, st.sampled_from(["f4", "f8"]), st.integers(-30, 30))
    def test_near_ties_at_any_scale(self, rng, d, dtype, exponent):
        centers = (rng.normal(size=(4, d)) + rng.choice([0, 1e4])) * 10.0**exponent
        halfway = (centers[rng.integers(4, size=4000)] + centers[rng.integers(4, size=4000)]) / 2
        nudge = rng.normal(size=halfway.shape) * 10.0 ** rng.integers(-18, -5)
        assert_members((halfway * (1 + nudge)).astype(dtype), centers, rng)

    def test_ties_that_only_rounding_makes(self, rng):
        # Far along the first feature, the second's difference is lost, and centre 0 ties.
        points = np.c_[rng.choice([-1e9, 1e9], 100), np.ones(100)]
        assert_members(points, [[0, 0], [0, 1]], rng)
        assert_members(rng.random((3000, 1)) * 1e-170, [[0], [1e-170]], rng)

    @given(generators, features, st.sampled_from(DTYPES), st.sampled_from(DTYPES))
    def test_every_value_of_every_dtype_is_kept(self, rng, d, dtype, weights_dtype):
        points = random_values(rng, (700, d), dtype)
        if points.dtype.kind == "f":
            points = points.clip(-1e38, 1e38)
        weights = rng.integers(0, 100, 700).astype(weights_dtype)
        terms = np.c_[points.astype(float), np.ones(700)] * weights[:, None]
        found = everywhere(sums_by_tree, points, np.zeros((1, d)), weights, teams=(1,))
        assert (abs(found[0] - terms.sum(axis=0)) <= 1e-13 * abs(terms).sum(axis=0)).all()

    @pytest.mark.parametrize("count", [1, 33, 140_001])
    def test_the_variance_ignores_weights(self, rng, count):
        points = rng.normal(1e4, [1, 5], (count, 2))
        tree = _tree.plant(Points(points, rng.random(count)), False, 1)
        found = everywhere(native.mean_variance, tree)
        assert found == pytest.approx(points.var(axis=0).mean(), rel=1e-12)

    @pytest.mark.parametrize(
        "make",
        [
            lambda rng: 2.0 ** -rng.integers(0, 1000, (70_000, 1)),
            lambda rng: 1 + rng.integers(0, 2, (70_000, 2), "i1") * np.spacing(np.float32(1)),
            lambda rng: rng.random((70_000, 3)) * (rng.random((70_000, 1)) < 0.02),
            lambda rng: rng.choice([0.0, -0.0], (70_000, 16)),
        ],
        ids=["deep", "adjacent floats", "mostly flat", "zeros of both signs"],
    )
    def test_points_that_are_hard_to_sort(self, rng, make):
        points = make(rng)
        assert_members(points, points[:5], rng)


class TestKMeans:
    @fewer
    @given(generators, features, st.booleans(), st.sampled_from(["u1", "i2"]))
    def test_integers_give_the_references_bits(self, rng, d, weighted, dtype):
        n = rng.integers(1, 3000)
        points = rng.integers(0, rng.choice([2, 5, 256]), (n, d), dtype)
        weights = rng.integers(0, 4, n) + (np.arange(n) == 0) if weighted else None
        k = rng.integers(1, min(n, 20) + 1)
        # Given centres are mostly far away, so that clusters fall empty.
        init = "k-means++" if rng.random() < 0.7 else rng.integers(0, 300, (k, d))
        options = {"init": init, "weights": weights, "max_iter": 5, "rng": 5}
        with always_a_tree():
            result = everywhere(ik.kmeans, points, k, **options)
        expected = ik.reference.kmeans(points, k, **options)
        assert_same(result, expected, rtol=1e-12)
        np.testing.assert_array_equal(result.centers, expected.centers)

    @pytest.mark.parametrize(("d", "dtype"), [(1, "f4"), (3, "f4"), (2, "f8")])
    def test_threads_change_no_bit(self, rng, d, dtype):
        points, weights = rng.normal(size=(100_000, d)).astype(dtype), rng.random(100_000)
        assert gets_a_tree(points, 16, max_iter=3)
        options = {"weights": weights, "max_iter": 3, "rng": 1}
        twins("kmeans", points, 16, **options, rtol=1e-10, teams=(1, 3))

    @fewer
    @given(generators, features, st.sampled_from(["u1", "f4", "f8"]), st.booleans())
    def test_a_masked_call_has_the_bits_of_the_gathered_points(self, rng, d, dtype, weighted):
        scene = random_scene(rng, 12_000, d, dtype)
        weights = np.where(scene.used, rng.random(scene.used.shape), np.nan) if weighted else None
        factors = weights[scene.used] if weighted else None
        options = {"k": min(len(scene.rows), 6), "rng": 1, "max_iter": 3}
        with always_a_tree():
            result = everywhere(
                ik.kmeans, scene.points, weights=weights, **scene.options, **options
            )
            expected = ik.kmeans(scene.rows, weights=factors, **options)
        assert_same([result.centers, result.inertia], [expected.centers, expected.inertia])
        np.testing.assert_array_equal(np.asarray(result.labels)[scene.used], expected.labels)

    @pytest.mark.parametrize("bad", [np.nan, np.inf, -1e200])
    @pytest.mark.parametrize("init", ["k-means++", [[0, 0], [1, 1]]])
    def test_points_must_be_finite(self, rng, bad, init):
        points = rng.random((3000, 2))
        points[rng.integers(3000, size=rng.choice([1, 2000])), 1] = bad
        with always_a_tree():
            refused(ValueError, "points holds", "kmeans", points, 2, init=init, tol=0, rng=0)

    def test_enormous_values_are_left_to_the_full_sweep(self, rng):
        points = rng.random((10_000, 1))
        assert gets_a_tree(points, 12, max_iter=9)
        twins("kmeans", points * 1e150, 12, rng=0, max_iter=9, rtol=1e-12)
        twins("kmeans", points, 12, init=np.r_[[[1e200]], points[:11]], rtol=1e-12)

    def test_refilling_searches_a_picture_part_by_part(self, rng):
        picture, used = rng.integers(0, 6, (3, 20, 30, 2)), rng.random((3, 20, 30)) < 0.8
        used[1] = False
        options = {"init": np.arange(20).reshape(10, 2) * 9, "mask": used, "channel_axis": -1}
        with mock.patch.object(_lloyd, "_LEAST_PART", 1):
            twins("kmeans", picture, 10, weights=picture[..., 0] % 3, **options, rtol=1e-12)


class TestSeeding:
    @fewer
    @given(generators, features, st.sampled_from([0, 1e9]), st.sampled_from([0, 1e7, -3e38]))
    def test_the_draws_survive_offsets_and_outliers(self, rng, d, offset, outlier):
        points = rng.normal(size=(4000, d)) + offset
        points[rng.integers(4000, size=300)] += outlier
        draws, chosen = rng.random((8, 4)), np.empty(8, np.int64)
        native.seed_by_boxes(_tree.plant(Points(points), True, 1), draws, chosen, 1)
        expected = np.empty_like(chosen)
        native.seed_centers(Points(points), draws, expected, 1)
        np.testing.assert_array_equal(points[chosen], points[expected])

    def test_a_leaf_may_have_many_owners(self, rng):
        points = Points(rng.integers(0, 1000, (600, 5)))
        draws, (chosen, expected) = rng.random((300, 7)), np.empty((2, 300), np.int64)
        native.seed_by_boxes(_tree.plant(points, True, 1), draws, chosen, 1)
        native.seed_centers(points, draws, expected, 1)
        np.testing.assert_array_equal(chosen, expected)

    def test_the_draws_are_scikit_learns(self, astronaut):
        points = astronaut[::2, ::2].reshape(-1, 3) / 255
        assert gets_a_tree(points, 40, max_iter=0)
        random = np.random.RandomState(0)
        draws = np.r_[[[random.uniform()] * 5], random.uniform(size=(39, 5))]
        expected = kmeans_plusplus(points, 40, random_state=0)[0]
        np.testing.assert_array_equal(points[greedy_seeds(Points(points), draws)], expected)


class TestChoice:
    def test_photographs_and_correlated_bands_get_a_tree(self, astronaut, rng):
        pixels = astronaut.reshape(-1, 3)
        assert gets_a_tree(pixels, 8, max_iter=20, seeding=False)
        assert gets_a_tree(pixels @ rng.random((3, 13), np.float32), 8)

    def test_noise_in_many_features_and_short_runs_do_not(self, astronaut, rng):
        assert not gets_a_tree(rng.random((100_000, 8), np.float32), 16)
        assert not gets_a_tree(astronaut.reshape(-1, 3), 8, max_iter=2, seeding=False)

    def test_nor_do_separate_clouds(self, rng):
        clouds = np.float32(rng.integers(0, 2, (100_000, 2)) * 50)
        noise = rng.random((100_000, 8), np.float32)
        assert not gets_a_tree(noise + clouds[:, :1], 16)  # its boxes would rule out no more
        assert gets_a_tree(noise[:, :2], 4)
        assert not gets_a_tree(noise[:, :2] + clouds, 4)  # it ends too soon

    @pytest.mark.parametrize("init", ["k-means++", "random", "given"])
    @pytest.mark.parametrize(("d", "odd"), [(2, 1e120), (2, np.nan), (6, 1e120), (6, np.inf)])
    def test_samples_of_odd_values_do_no_harm(self, rng, init, d, odd):
        points = rng.random((20_000, 1)).repeat(d, axis=1)
        points[0] = odd
        options = {"init": points[1:5] if init == "given" else init, "max_iter": 20, "rng": 0}
        if np.isfinite(odd):
            twins("kmeans", points, 4, **options, rtol=1e-10, teams=(1,))
        else:
            refused(ValueError, "points holds", "kmeans", points, 4, **options)

    def test_nor_do_points_too_large_to_copy(self, astronaut):
        with mock.patch("imkern._core.limits.memory", return_value=10 * astronaut.nbytes):
            assert not gets_a_tree(astronaut.reshape(-1, 3), 8)

    def test_a_tree_skips_most_distances(self, astronaut):
        pixels = astronaut.reshape(-1, 3)
        centers, sums = pixels[::4099].astype(float), np.empty((64, 4))
        taken = native.sum_by_boxes(_tree.plant(Points(pixels), False, 1), centers, sums, 1)
        assert taken < 2 * len(pixels)
