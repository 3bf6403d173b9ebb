"""The parts of the default method, each against something independent."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import ndimage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge

from imkern._core.mapped import release_pages
from imkern.apps.hyperspectral import _holdout as holdouts, _labels, _ridge as ridge, assess, split
from imkern.apps.hyperspectral._smoothing import Smoother, smoothed
from imkern.apps.hyperspectral._spectra import Discriminant, Scatter
from tests.twins import assert_same, generators


@settings(max_examples=15)
@given(generators, st.integers(2, 4), st.integers(1, 4))
def test_the_ridge_and_its_held_out_scores_are_scikit_learns(rng, count, group_size):
    classes = np.arange(24) % count
    points, new = np.split(rng.normal(np.r_[classes, classes][:, None], 1, (48, 6)), 2)
    lesson = ridge.Lesson(classes, np.arange(24), list(np.arange(24).reshape(-1, group_size)))
    machine, held_out = ridge.fit(points, np.ones(6), lesson, ridge.Settings(2, 0.05))

    gamma = 2 / np.square(points[:, None] - points).sum(axis=2).mean()
    oracle = KernelRidge(alpha=0.05, kernel="rbf", gamma=gamma)
    expected = oracle.fit(points, lesson.targets).predict(new)
    np.testing.assert_allclose(machine.scorer()(new.T.astype("f4")).T, expected, atol=1e-4)
    rest = slice(group_size, None)
    expected = oracle.fit(points[rest], lesson.targets[rest]).predict(points[:group_size])
    np.testing.assert_allclose(held_out[:group_size], expected, atol=1e-6)


def test_the_discriminant_decides_as_scikit_learns(rng):
    classes = np.arange(6000) % 3
    points = rng.normal(rng.normal(size=(3, 5))[classes]) @ (np.eye(5) + 0.3)
    ours = Discriminant.fit(Scatter.of(points, classes, points.var(axis=0)))
    expected = LinearDiscriminantAnalysis().fit(points, classes).predict(points)
    assert np.mean(ours.evidence(points.T).argmax(axis=0) == expected) > 0.995


def smooth(image, guide, valid, levels, softness=8):
    shares = Smoother(guide[None], valid, 1).shares(levels, softness, valid)
    *_, result = smoothed(image.astype(np.float32), shares)
    return result


def test_smoothing_on_even_ground_is_a_convolution(rng):
    image = expected = rng.normal(size=(40, 40))
    for apart in (1, 2, 4):
        taps = np.zeros(2 * apart + 1)
        taps[::apart] = 1 / 3
        expected = ndimage.convolve(expected, np.outer(taps, taps))
    found = smooth(image, np.zeros((40, 40)), np.ones((40, 40), bool), 3)
    np.testing.assert_allclose(found[7:-7, 7:-7], expected[7:-7, 7:-7], atol=1e-6)


def test_smoothing_stops_at_edges_and_passes_over_gaps(rng):
    step = np.repeat([[0.0, 30.0]], 20, axis=1).repeat(40, axis=0)
    valid = rng.random(step.shape) > 0.05
    valid[:, 19:21] = True
    noisy = np.where(valid, step + rng.normal(size=step.shape), 1e4)
    assert np.abs(smooth(noisy, noisy, valid, 4) - step)[valid].mean() < 0.2


@settings(max_examples=30)
@given(generators, st.integers(1, 30))
def test_strips_change_no_split_and_no_count(rng, per_class):
    labels, called = rng.choice([0, 2, 9, 70], (2, 12, 9))
    expected, accuracy = split(labels, per_class, rng=0), assess(labels, called)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_labels.Labels, "strips", lambda _: [slice(n, n + 5) for n in (0, 5, 10)])
        assert_same(np.array(split(labels, per_class, rng=0)), np.array(expected))
        assert_same(assess(labels, called).confusion, accuracy.confusion)


@settings(max_examples=30)
@given(generators, st.sampled_from([2**22, 1000]))
def test_no_region_is_both_trained_on_and_tested(rng, most_cells):
    labels = np.zeros((12, 12), np.uint8)
    labels[::2, ::2] = rng.permutation(36).reshape(6, 6) % 4
    labels = labels.repeat(5, axis=0).repeat(4, axis=1)[:, : rng.integers(44, 49)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(holdouts, "_MOST_CELLS", most_cells)
        holdout = holdouts.hold_out(labels, 50, rng)
    regions, _ = ndimage.label(labels)
    assert (holdout.kind, holdout.cut) == ("regions", [])
    assert_same(holdout.tester > 0, labels > 0)
    for number, pixels in enumerate(holdout.halves, 1):
        assert not np.isin(regions.flat[pixels.places], regions[holdout.tester == number]).any()
        assert set(pixels.ids) == {1, 2, 3}


def test_a_class_with_one_region_is_cut_in_two(rng):
    labels = np.array([[1, 1, 1, 0, 2, 2, 2, 0, 1, 1, 1, 0, 2, 2, 2, 0, 3, 3, 3, 3, 0, 4]])
    holdout = holdouts.hold_out(labels, 9, rng)
    assert (holdout.kind, holdout.cut) == ("regions", [3, 4])
    assert holdout.tester[0, -6:].tolist() == [1, 1, 2, 2, 0, 0]
    assert all(4 in pixels.ids for pixels in holdout.halves)


def test_points_and_specks_are_not_regions(rng):
    points, specks = np.zeros((2, 20, 20), int)
    points[::4, ::4] = 1 + np.arange(5) % 2
    specks[:8, :10], specks[:8, 10:], specks[12, 3], specks[12, 15] = 1, 2, 1, 2
    assert {holdouts.hold_out(labels, 9, rng).kind for labels in (points, specks)} == {"pixels"}


@pytest.mark.parametrize("mode", ["r+", "c"])
def test_releasing_pages_loses_no_change(tmp_path, mode):
    np.save(tmp_path / "a.npy", np.zeros(10_000))
    array = np.load(tmp_path / "a.npy", mmap_mode=mode)
    array[::3] = 7
    release_pages(np.asarray(array)[5:])
    assert array.sum() == 7 * 3334
