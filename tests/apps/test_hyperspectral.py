import pickle
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings, strategies as st
from sklearn import decomposition, metrics
from sklearn.svm import SVC

from benchmarks import toys
from imkern.apps.hyperspectral import (
    _components as components,
    _svm as svm,
    assess,
    classify,
    describe,
    split,
)
from imkern.apps.hyperspectral._cube import Cube
from imkern.apps.hyperspectral._scene import Scene
from tests.twins import assert_same, generators

CUBE, TRUTH = toys.farmland(np.random.default_rng(0))
TRAIN, TEST = split(TRUTH, 10, rng=0)


def accuracy(cube=CUBE, test=TEST, **options):
    return assess(test, classify(cube, TRAIN, rng=0, **options).labels).overall


def test_space_helps_and_the_default_is_best():
    raw, paper = accuracy(components="bands", radii=()), accuracy(method="paper")
    assert raw < paper < accuracy() > 0.95


@pytest.mark.parametrize("name", ["pca", "ica", "kernel_pca", "mnf"])
@pytest.mark.parametrize(("reconstruction", "directional"), [("none", True), ("full", False)])
def test_every_variant(name, reconstruction, directional):
    assert accuracy(components=name, reconstruction=reconstruction, directional=directional) > 0.6


def test_a_seed_repeats_and_the_unit_does_not_matter():
    first, again = (classify(cube, TRAIN, rng=3).labels for cube in (CUBE, CUBE * 2.0**-40))
    assert_same(first, again)


@pytest.mark.parametrize("method", ["ensemble", "paper"])
def test_constant_bands_and_missing_data(rng, method):
    cube = np.dstack([CUBE, np.full((60, 60, 2), [7, -9999])]).astype(float)
    cube[rng.random(cube.shape) < 0.02] = np.nan
    cube[10:30, :, 5], cube[:3], cube[9, 9, 9] = -9999, -9999, np.inf
    labels = classify(cube, TRAIN, nodata=-9999, method=method, rng=0).labels
    assert (labels[:3] == 0).all()
    assert assess(TEST[3:], labels[3:]).overall > accuracy(method=method) - 0.06


def test_an_undeclared_filler_does_not_shape_the_components():
    cube, test = CUBE.copy(), TEST.copy()
    cube[:, :3], test[:, :9] = -9999, 0
    assert assess(test, classify(cube, TRAIN * (cube[..., 0] > 0), rng=0).labels).overall > 0.9


def test_the_end_of_float32_is_no_data():
    cube = CUBE.astype(np.float32)
    cube[:3], cube[40:, :, 9] = np.finfo("f4").min, np.finfo("f4").min
    labels = classify(cube, TRAIN, rng=0).labels
    assert assess(TEST[3:], labels[3:]).overall > 0.95 > labels[:3].max()


def test_pixels_in_no_order_are_classified_by_their_spectra(rng):
    order = np.unravel_index(rng.permutation(3600).reshape(60, 60), (60, 60))
    labels = classify(CUBE[order], TRAIN[order], rng=0).labels
    assert assess(TEST[order], labels).overall > accuracy(components="bands", radii=()) - 0.05


def test_regions_of_four_pixels_are_not_smoothed_away(rng):
    truth = rng.integers(1, 6, (30, 30)).repeat(2, 0).repeat(2, 1)
    cube, (train, test) = rng.normal(rng.normal(size=(6, 20))[truth], 0.7), split(truth, 10, rng=0)
    assert assess(test, classify(cube, train, rng=0).labels).overall > 0.9


@pytest.mark.parametrize("bands", [2, 100])
@pytest.mark.parametrize("pattern", ["checks", "stripes", "three classes"])
def test_classes_that_alternate_by_the_pixel(rng, pattern, bands):
    rows, columns = np.indices((32, 32))
    turns = {"checks": (rows + columns) % 2, "stripes": columns % 2}
    truth = 1 + turns.get(pattern, (rows + columns) % 3)
    cube = rng.normal(100, 1, (32, 32, bands))
    cube[..., 1] += 10 * truth
    assert_same(classify(cube, split(truth, 10, rng=0)[0], rng=0).labels, truth)


@pytest.mark.parametrize("side", [1, 3])
@pytest.mark.parametrize("trained_on_objects", [False, True])
def test_small_distinct_objects_are_kept(rng, side, trained_on_objects):
    """They are a class of their own, or else bits of the other field."""
    rows, columns = np.indices((60, 60))
    is_object, fields = (rows % 12 < side) & (columns % 12 < side), 1 + (columns >= 30)
    truth = np.where(is_object, 3 if trained_on_objects else 3 - fields, fields)
    cube = rng.normal(50 + 8 * np.eye(4, 13)[truth], 1)
    train, _ = split(truth * (trained_on_objects | ~is_object), 10, rng=0)
    assert_same(classify(cube, train, rng=0).labels, truth)


@pytest.mark.parametrize("method", ["ensemble", "paper"])
def test_features_found_once_give_the_same_map(method):
    once = describe(CUBE, method=method, rng=0, workers=2).classify(TRAIN, rng=0, workers=2)
    afresh = classify(CUBE, TRAIN, method=method, rng=0, workers=1)
    assert np.mean(once.labels == afresh.labels) > (0.999 if method == "ensemble" else 0.9)


def test_features_pickled_by_version_0_5_still_classify():
    with (Path(__file__).with_name("format_1") / "hyperspectral_features.pickle").open(
        "rb"
    ) as file:
        features = pickle.load(file)
    truth = np.repeat([[1, 2]], 6, axis=1).repeat(8, axis=0)
    assert_same(features.classify(split(truth, 5, rng=0)[0], rng=0).labels, truth)


def test_gaps_are_filled_from_the_other_bands(rng):
    cube = rng.normal(size=(40, 40, 2)) @ rng.normal(size=(2, 12))
    gappy = np.where(rng.random(cube.shape) < 0.03, np.nan, cube)
    filled = Scene(Cube(gappy, None), rng).bands.spectra(gappy)[0]
    assert (
        min(np.corrcoef(a, b)[0, 1] for a, b in zip(filled.T, cube.reshape(-1, 12).T, strict=True))
        > 0.999
    )


@pytest.mark.parametrize("pixels", [1, 2])
def test_a_tiny_class(pixels):
    train = TRAIN * (TRAIN != 300)
    train[*np.argwhere(TRUTH == 300)[::99][:pixels].T] = 300
    assert set(np.unique(classify(CUBE, train, rng=0).labels)) == {1, 4, 5, 20, 300}


@pytest.mark.parametrize("method", ["ensemble", "paper"])
@pytest.mark.parametrize("shape", [(1, 8, 1), (2, 4, 9), (8, 1)])
def test_a_tiny_scene_without_noise(method, shape):
    cube = np.repeat([0, 9], np.prod(shape) // 2).reshape(shape)
    labels = np.reshape([1, 0, 0, 0, 0, 0, 0, 2], shape[:2])
    assert classify(cube, labels, method=method, rng=0).labels.ravel().tolist() == [1] * 4 + [2] * 4


def test_components_are_scikit_learns(rng):
    cube = rng.normal(size=(20, 20, 3)) * [9, 5, 2] @ rng.normal(size=(3, 9))
    scene = Scene(Cube(cube, None), rng)
    spectra, _ = scene.bands.spectra(cube)
    gamma = 0.5 / components.pdist(spectra).mean() ** 2
    for ours, model in [
        (components.pca, decomposition.PCA(0.99)),
        (components.kernel_pca, decomposition.KernelPCA(3, kernel="rbf", gamma=gamma)),
    ]:
        expected = model.fit_transform(spectra)
        found = ours(scene, rng).reshape(400, -1)[:, : expected.shape[1]]
        np.testing.assert_allclose(np.abs(found), np.abs(expected), atol=1e-5)


def test_ica_unmixes(rng):
    sources = rng.random((50, 50, 2))
    found = components.ica(Scene(Cube(sources @ rng.normal(size=(2, 9)), None), rng), rng)
    assert (
        np.abs(np.corrcoef(found.reshape(-1, 2).T, sources.reshape(-1, 2).T)[:2, 2:])
        .max(axis=0)
        .min()
        > 0.99
    )


@settings(max_examples=12)
@given(generators, st.integers(2, 5))
def test_the_machine_decides_as_scikit_learns(rng, count):
    classes = np.arange(40) % count
    points, new = np.split(rng.normal(np.r_[classes, classes][:, None], 1, (80, 3)), 2)
    seed = int(rng.integers(99))
    gamma, cost = svm._tune(points, classes, np.random.default_rng(seed))
    called = svm.train(points, classes, np.random.default_rng(seed)).predict(new)
    assert_same(called, SVC(C=cost, gamma=gamma).fit(points, classes).predict(new))


@pytest.mark.filterwarnings("ignore:y_pred contains classes", "ignore:A single label")
@given(generators)
def test_accuracy_is_scikit_learns(rng):
    truth, called = rng.choice([0, 2, 9, 70], (2, 40))
    found, pair = assess(truth, called), (truth[truth > 0], called[truth > 0])
    scorers = metrics.accuracy_score, metrics.balanced_accuracy_score, metrics.cohen_kappa_score
    assert found[:3] == pytest.approx([scorer(*pair) for scorer in scorers])
    assert_same(found.confusion, metrics.confusion_matrix(*pair))


def test_a_split_shares_no_pixel():
    assert not (TRAIN * TEST).any()
    assert_same(TRAIN + TEST, TRUTH)
    assert np.unique(TRAIN, return_counts=True)[1][1:].tolist() == [10] * 5


@pytest.mark.parametrize(
    ("cube", "labels", "options", "message"),
    [
        (CUBE, TRAIN[1:], {}, "labels must have shape"),
        (CUBE, -TRAIN, {}, "whole numbers"),
        (CUBE, TRAIN / 2, {}, "whole numbers"),
        (CUBE, TRAIN.clip(0, 1), {}, "from 2 to 255 classes"),
        (CUBE * 0, TRAIN, {}, "no band that varies"),
        (np.where(TRUTH[..., None] == 4, np.nan, CUBE), TRAIN, {}, "class 4 only where"),
        (CUBE, TRAIN, {"components": "svd"}, "components must"),
        (CUBE, TRAIN, {"method": "ensemble", "radii": [1]}, "need method 'paper'"),
        (CUBE, TRAIN, {"workers": 0}, "workers must"),
    ],
)
def test_refusals(cube, labels, options, message):
    with pytest.raises(ValueError, match=message):
        classify(cube, labels, **options)


def test_pavia(public_data):
    folder = public_data("pavia_university")
    cube, truth = np.load(folder / "pca3_full_scene.npy"), np.load(folder / "gt_full_scene.npy")
    for options, least in [({}, 0.89), ({"components": "pca"}, 0.8)]:
        features, splits = (
            describe(cube, rng=0, **options),
            (split(truth, 10, rng=n) for n in range(4)),
        )
        assert (
            np.mean([assess(b, features.classify(a, rng=0).labels).overall for a, b in splits])
            > least
        )


def test_samson_is_no_worse_than_its_raw_spectra(public_data):
    file = scipy.io.loadmat(public_data("samson") / "samson.mat")
    splits = [split(file["labels"], 10, rng=n) for n in range(4)]

    def mean_accuracy(**options):
        features = describe(file["cube"], rng=0, **options)
        return np.mean([assess(b, features.classify(a, rng=0).labels).overall for a, b in splits])

    assert mean_accuracy() > mean_accuracy(components="bands", radii=())


def test_a_split_trains_on_half_a_small_class_rounded_up():
    train, test = split([[1, 2, 2, 3, 3, 3, 4, 4, 4, 4]], 9, rng=0)
    assert np.bincount(train[0])[1:].tolist() == [1, 1, 2, 2]
    assert np.bincount(test[0])[1:].tolist() == [0, 1, 1, 2]
