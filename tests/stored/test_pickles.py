"""What users pickled with a released imkern loads, and works, in every later one.

The folder 349b865 was written by that commit. Never write it again.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest

import imkern as ik
from imkern.compat.sklearn import KMeans

FOLDER = Path(__file__).with_name("349b865")
with np.load(FOLDER / "inputs.npz") as inputs:
    IMAGE, POINTS = inputs["image"], inputs["points"]


def load(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def layout(owner):
    return [(*w.shape, w.angle, w.start, w.stop) for scale in owner.wedges for w in scale]


def test_a_plan_and_its_coefficients():
    plan, stored = load("plan"), load("coefficients")
    assert (type(plan), type(stored)) == (ik.Curvelet, ik.Coefficients)
    assert (plan.shape, plan.scales, plan.angles, plan.workers) == ((32, 40), 3, 8, 2)
    for today in (plan, ik.Curvelet((32, 40), scales=3, angles=8)):
        np.testing.assert_allclose(layout(today), layout(stored))
        np.testing.assert_allclose(today.forward(IMAGE).data, stored.data, atol=1e-10)
        np.testing.assert_allclose(today.inverse(stored), IMAGE, atol=1e-10)
    assert stored[2][1].shape == stored.wedges[2][1].shape


def test_a_reference_plan():
    plan = load("reference_plan")
    assert (type(plan), plan.finest, plan.dtype) == (ik.reference.Curvelet, "wavelets", "complex64")
    np.testing.assert_allclose(plan.inverse(plan.forward(IMAGE)), IMAGE, atol=1e-3)


def test_a_kmeans_result():
    stored, today = load("kmeans_result"), ik.kmeans(POINTS, 4, init=POINTS[:4])
    assert (type(stored), stored.n_iter) == (ik.KMeansResult, today.n_iter)
    np.testing.assert_array_equal(stored.labels, today.labels)
    np.testing.assert_allclose(stored.centers, today.centers)
    assert stored.inertia == pytest.approx(today.inertia)


@pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")
def test_a_fitted_kmeans():
    model = load("fitted_kmeans")
    assert type(model) is KMeans
    np.testing.assert_array_equal(model.predict(POINTS), model.labels_)
    np.testing.assert_array_equal(KMeans(4, random_state=0).fit(POINTS).labels_, model.labels_)


def test_the_classes_in_the_applications_results_are_found():
    classes = load("application_classes")
    assert len(classes) > 12
    assert all(name.endswith(f".{kind.__name__}") for name, kind in classes.items())
