import inspect
import pickle

import numpy as np
import pytest
import scipy.sparse
import sklearn.cluster
from hypothesis import given, settings, strategies as st
from sklearn.datasets import make_blobs
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from imkern.compat.sklearn import KMeans
from tests.twins import assert_same, generators

POINTS, BLOBS = make_blobs(300, centers=4, cluster_std=0.4, random_state=0)


def test_signature():
    assert inspect.signature(KMeans) == inspect.signature(sklearn.cluster.KMeans)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    results = check_estimator(KMeans(), on_fail=None, on_skip=None)
    failed = {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}
    for kind in ("dense", "sparse"):
        failed.pop(f"check_sample_weight_equivalence_on_{kind}_data", None)
    assert failed == {}
    assert sum(result["status"] == "passed" for result in results) > 45


def first_rows(points, k, random_state):
    return points[random_state.permutation(len(points))[:k]]


@settings(max_examples=60)
@given(
    generators,
    st.sampled_from(["k-means++", "random", first_rows, "array"]),
    st.sampled_from(["auto", 1, 3]),
    st.booleans(),
    st.sampled_from([0, 1e-4, 0.1]),
)
def test_one_random_state_gives_the_originals_result(rng, init, n_init, weighted, tol):
    points = rng.normal(size=(rng.integers(200, 3000), rng.integers(2, 40)))
    weights, k = rng.random(len(points)) if weighted else None, int(rng.integers(6, 12))
    if init == "array":
        init, n_init = points[:k], "auto"
    options = {"init": init, "n_init": n_init, "tol": tol, "random_state": int(rng.integers(99))}
    ours, theirs = (
        kind(k, max_iter=25, **options).fit(points, sample_weight=weights)
        for kind in (KMeans, sklearn.cluster.KMeans)
    )

    def results(model):
        fitted = model.cluster_centers_, model.labels_, model.inertia_, model.n_iter_
        new = points[:50] + 0.3
        return *fitted, model.predict(new), model.transform(new), model.score(new)

    assert_same(results(ours), results(theirs), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "u4", "f2", "f4", "f8"])
def test_dtypes_are_the_originals(dtype):
    points = (POINTS * 9 + 40).clip(0).astype(dtype) if dtype != "?" else POINTS > 2
    ours, theirs = (
        kind(3, random_state=0).fit(points) for kind in (KMeans, sklearn.cluster.KMeans)
    )
    for result in (lambda m: m.cluster_centers_, lambda m: m.transform(points)):
        assert_same(result(ours), result(theirs), atol=1e-3)
    assert_same(ours.labels_, ours.predict(points))


def test_float32_is_summed_in_float64():
    points = np.repeat(np.float32([[0.3], [255.3]]), 10**6, axis=0)
    centers = KMeans(2, init=[[0], [200]]).fit(points).cluster_centers_
    assert_same(centers, points[[0, -1]])


def test_pipeline_search_and_pickle():
    pipeline = make_pipeline(StandardScaler(), KMeans(n_init=3, random_state=0))
    search = GridSearchCV(
        pipeline, {"kmeans__n_clusters": [2, 4, 9]}, scoring="adjusted_rand_score", cv=KFold(3)
    ).fit(POINTS, BLOBS)
    assert search.best_params_ == {"kmeans__n_clusters": 4}
    loaded = pickle.loads(pickle.dumps(search.best_estimator_))
    assert type(loaded[-1]) is KMeans
    assert_same(loaded.predict(POINTS), search.predict(POINTS))
    assert loaded.get_feature_names_out()[-1] == "kmeans3"


def test_sparse_and_dense_can_be_mixed(monkeypatch):
    monkeypatch.setattr("imkern.compat.sklearn._SPARSE_BLOCK", 64)
    sparse, weights = scipy.sparse.csr_array(POINTS), BLOBS + 1
    for model in (KMeans(4, random_state=0).fit(points) for points in (POINTS, sparse)):
        assert_same(model.predict(sparse), model.labels_)
        assert model.score(sparse, None, weights) == pytest.approx(
            model.score(POINTS, None, weights)
        )


def test_warnings_and_refusals():
    with pytest.warns(ConvergenceWarning, match="distinct clusters"):
        KMeans(3).fit([[0], [0], [1], [1]])
    with pytest.warns(RuntimeWarning, match="only one init"):
        KMeans(2, init=POINTS[:2], n_init=5).fit(POINTS)
    with pytest.raises(ValueError, match="masked"):
        KMeans(2).fit(np.ma.masked_less(POINTS, 0))
    with pytest.raises(ValueError, match="negative"):
        KMeans(2).fit(POINTS, sample_weight=BLOBS - 1)


def test_rounding_does_not_keep_equal_points_moving():
    with pytest.warns(ConvergenceWarning, match="distinct clusters"):
        model = KMeans(8, random_state=0).fit(np.full((20_000, 3), 0.1))
    assert (model.n_iter_, model.inertia_) == (1, 0)
