"""k-means on points with many features, which skips panels of centres."""

import signal
import threading
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import imkern as ik
from imkern import _imkern_native as native
from imkern.clustering._args import NOT_FINITE, Points
from imkern.clustering._many_features import PanelSweeper, panels_pay, seeding_by_panels_pays
from tests.twins import DTYPES, assert_same, each_way, everywhere, generators, refused, twins

dimensions = st.sampled_from([16, 17, 31, 32, 33, 50, 100])
center_counts = st.sampled_from([1, 15, 16, 17, 40, 70, 300])
few_examples = settings(max_examples=settings().max_examples // 4)


def patches(rng, n, d, dtype="u1", grain=12):
    """Points that differ mostly in their level and their slope."""
    level, slope = rng.uniform(60, 180, (n, 1)), rng.uniform(-40, 40, (n, 1))
    return (level + slope * np.linspace(-1, 1, d) + rng.uniform(0, grain, (n, d))).astype(dtype)


def follow(points, path):
    """A sweeper must label the points as the twin does, for each set of centres in turn."""
    expected = [ik.reference.assign(points, centers) for centers in path]
    for workers in each_way():
        sweeper = PanelSweeper(Points(points), len(path[0]), workers)
        for centers, labels in zip(path, expected, strict=True):
            np.testing.assert_array_equal(sweeper.labels(centers), labels)


class TestLabels:
    @few_examples
    @given(generators, dimensions, center_counts, st.sampled_from(DTYPES))
    def test_ties_go_to_the_first_centre(self, rng, d, k, dtype):
        points = rng.integers(0, 3, (rng.integers(1, 300), d)).astype(dtype)
        pool = rng.integers(0, 5, (k, d)) / 2
        follow(points, [rng.choice(pool, k) for _ in range(3)])

    @given(generators, dimensions, st.sampled_from(["f4", "f8"]), st.integers(-30, 30))
    def test_near_ties_at_any_scale(self, rng, d, dtype, exponent):
        levels = rng.normal(size=(40, 1)) * rng.choice([0, 3, 1000])
        centers = (levels + rng.normal(size=(40, d)) + rng.choice([0, 1e4])) * 10.0**exponent
        halfway = (rng.choice(centers, 200) + rng.choice(centers, 200)) / 2
        nudge = rng.normal(size=halfway.shape) * 10.0 ** rng.integers(-16, -2, (200, 1))
        follow((halfway * (1 + nudge)).astype(dtype), [centers, centers * (1 + nudge[:40] / 100)])

    @pytest.mark.parametrize("d", [16, 100, 1000])
    def test_roundings_that_all_point_one_way(self, rng, d):
        """The first feature makes a code's unit about 1, and all the others are rounded alike."""

        def vectors(levels):
            return np.c_[np.full(len(levels), 32_000), np.outer(levels, np.ones(d - 1))]

        for _ in range(8):
            levels = np.cumsum(rng.uniform(1000, 1500, 8)) / d**0.5
            halfway = rng.choice((levels[:-1] + levels[1:]) / 2, 100)
            at_origin = np.zeros((12, d))
            follow(vectors(halfway + rng.uniform(-1, 1, 100)), [np.r_[at_origin, vectors(levels)]])

    @few_examples
    @given(generators, dimensions, center_counts, st.sampled_from(["u1", "f4", "f8"]))
    def test_centres_that_creep_and_jump(self, rng, d, k, dtype):
        points = patches(rng, 550, d, dtype, grain=rng.choice([1, 30]))
        path = [rng.choice(points, k).astype(float)]
        for _ in range(4):
            moved = path[-1] + rng.normal(size=(k, 1)) * rng.choice([0, 0.01, 1])
            if rng.random() < 0.5:
                moved[rng.integers(k)] = rng.choice(points)
            path.append(moved)
        follow(points, path)

    def test_a_repeated_centre_may_part_from_its_twin(self, rng):
        points = patches(rng, 600, 32, "f4")
        twinned = np.tile(points[:24], (2, 1)).astype(float)
        follow(points, [twinned, twinned + np.arange(48)[:, None] // 24 / 100, twinned])

    def test_points_that_are_as_far_from_every_centre(self, rng):
        centers = rng.normal(size=(70, 40))
        centers /= np.linalg.norm(centers, axis=1, keepdims=True)
        nearly_flat = 1e-6 * rng.normal(size=(4, 40))
        nearly_flat[1:, :-1] = 0  # so these differ in their last feature alone
        follow(rng.choice(np.r_[nearly_flat, centers[:2]], 300), [centers, centers[::-1].copy()])

    @pytest.mark.parametrize("nodata", [-9999, 1e13, 3e13, 1e14, 2e15, -3.4e38, 1e150])
    def test_far_points_and_centres_spoil_nothing(self, rng, nodata):
        points = patches(rng, 300, 20, "f8")
        near = points[1:51].copy()
        points[::7] = nodata
        far = near.copy()
        far[[2, 30]] = [[nodata], [nodata * 0.9]]
        follow(points, [near, far, near, far])
        follow(points, [np.where(np.arange(50)[:, None] % 5, nodata, near), near])

    @pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
    def test_distances_must_be_finite(self, rng, value):
        points = patches(rng, 3000, 96, "f8")
        start = points[:64].copy()
        points[2000, 5] = value
        assert panels_pay(Points(points), 64)
        refused(ValueError, NOT_FINITE[:20], "kmeans", points, 64, init=start, tol=0)


class TestSums:
    @few_examples
    @given(generators, st.sampled_from(["f4", "f8"]), st.integers(-149, 60), st.integers(0, 60))
    def test_sums_are_exact_only_if_they_are(self, rng, dtype, exponent, spread):
        whole = rng.integers(-(2 ** rng.integers(1, 24)), 2, (rng.integers(1, 9), 17))
        points = (whole * 2.0 ** (exponent + rng.integers(0, spread + 1, whole.shape))).astype(
            dtype
        )
        verdicts = {native.sums_are_exact(Points(points)) for _ in each_way([1])}
        sizes = [abs(Fraction(float(value))) for value in points.flat if value]
        grains = [Fraction(size.numerator & -size.numerator, size.denominator) for size in sizes]
        steps = len(points) * max(sizes, default=0) / min(grains, default=1)
        assert len(verdicts) == 1
        assert steps <= 2**53 if verdicts.pop() else steps > 2**51

    @pytest.mark.parametrize("outlier", [200, 3e38])
    def test_a_point_that_leaves_takes_nothing_else(self, rng, outlier):
        points = patches(rng, 1500, 16).astype("f4")
        points[0] = outlier
        first = points[:17].astype(float)
        sweeper = PanelSweeper(Points(points), 17, 2)
        for centers in first, first[::-1].copy(), first + 1, first + 2, first:
            sums, labels = sweeper.sums(centers), ik.reference.assign(points, centers)
            for label in set(labels) - {labels[0]}:
                members = points[labels == label]
                assert sums[label].tolist() == [*members.sum(axis=0, dtype=float), len(members)]
            if centers[0, 0] == first[0, 0] + 1:
                sweeper.labels(centers)[:] = sums[:] = 0  # as the refilling of clusters may


def seeds(points, draws, spare_bytes):
    """Seeding by panels must choose what seeding by float64 distances alone does."""
    expected, chosen = np.empty((2, len(draws)), np.int64)
    native.seed_centers(Points(points), draws, expected, 1)
    for workers in each_way():
        native.seed_by_panels(Points(points), draws, chosen, spare_bytes, workers)
        np.testing.assert_array_equal(chosen, expected)


class TestSeeding:
    @few_examples
    @given(generators, st.sampled_from([32, 33, 70]), st.sampled_from(DTYPES), st.integers(1, 11))
    def test_any_points_with_any_memory(self, rng, d, dtype, trials):
        distinct = patches(rng, rng.choice([1, 5, 1000]), d, dtype, grain=rng.choice([1, 30]))
        points = rng.choice(distinct, rng.integers(20, 1500))
        seeds(points, rng.random((20, trials)), rng.choice([0, 50_000, 10**6]))

    @given(generators, st.integers(-25, 25), st.sampled_from([0, 1e3, 1e7]))
    def test_rivals_whose_gains_are_equal(self, rng, exponent, apart):
        """Among few points, two rivals often take from each other and from no third."""
        points = rng.normal(size=(24, 40)) + apart * rng.integers(0, 3, (24, 1))
        seeds(points * 10.0**exponent, rng.random((24, 6)), 10**6)

    def test_against_the_twin(self, rng):
        points = patches(rng, 3000, 48, "f4")[::-1]
        assert seeding_by_panels_pays(Points(points), 20)
        twins("kmeans", points, 20, max_iter=1, rng=5, rtol=1e-12)

    @pytest.mark.parametrize("value", [np.nan, np.inf, 1e200])
    def test_distances_must_be_finite(self, rng, value):
        points = patches(rng, 600, 32, "f8")
        points[500, 5] = value
        refused(ValueError, NOT_FINITE[:20], "kmeans", points, 8, tol=0, rng=0)


class TestKMeans:
    @pytest.mark.parametrize(
        ("dtype", "weighted"), [("u1", False), ("f4", True), ("f8", False), ("i8", False)]
    )
    def test_against_the_twin(self, rng, dtype, weighted):
        points = patches(rng, 9000, 64, dtype)
        start = points[:32].astype(float)
        start[5] = start[4]  # so one cluster is refilled
        weights = rng.integers(0, 4, 9000) / 3 if weighted else None
        assert panels_pay(Points(points), 32)
        options = {"init": start, "weights": weights, "max_iter": 4, "tol": 0}
        twins("kmeans", points, 32, **options, rtol=1e-12, teams=(1, 2, 3))

    @pytest.mark.parametrize("dtype", ["u2", "f8"])
    def test_a_masked_picture_is_a_table_of_its_pixels(self, rng, dtype):
        bands = np.ascontiguousarray(patches(rng, 120 * 100, 70, dtype).T).reshape(70, 120, 100)
        mask = rng.random((120, 100)) < 0.8
        mask[30:40] = False
        bands[:, ~mask] = np.nan if dtype == "f8" else 0
        table = np.ascontiguousarray(bands[:, mask].T)
        assert panels_pay(Points(table), 40)
        result = everywhere(ik.kmeans, bands, 40, mask=mask, channel_axis=0, max_iter=4, rng=0)
        expected = ik.kmeans(table, 40, max_iter=4, rng=0)
        assert (result.labels[~mask] == -1).all()
        assert_same(
            [result.centers, result.labels[mask], result.inertia],
            [expected.centers, expected.labels, expected.inertia],
        )

    def test_white_noise_takes_panels_only_where_they_need_not_skip(self, rng):
        assert panels_pay(Points(patches(rng, 5000, 36)), 100)
        assert not panels_pay(Points(rng.normal(size=(5000, 36))), 100)
        assert panels_pay(Points(rng.normal(size=(5000, 200))), 128)

    @pytest.mark.parametrize("workers", [1, 2])
    def test_ctrl_c_is_heard(self, rng, workers):
        start = rng.normal(size=(2048, 1024))
        points = np.broadcast_to(start[0].astype("u1"), (2_000_000, 1024))
        sweeper = PanelSweeper(Points(points), 2048, workers)
        sweeper._labels[-1] = -7
        timer = threading.Timer(0.2, signal.raise_signal, [signal.SIGINT])
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            timer.start()
            with pytest.raises(KeyboardInterrupt):
                sweeper.sums(start)
        finally:
            timer.cancel()
            signal.signal(signal.SIGINT, previous)
        assert sweeper._labels[-1] == -7, "the sweep ran to its end"
