import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image
from skimage import measure

import imkern as ik
from benchmarks import toys
from benchmarks.accuracy.poses import pose
from imkern.apps import aircraft
from imkern.apps._pictures import check_picture
from imkern.apps.aircraft._descriptors import band_moments
from imkern.apps.aircraft._ground import silhouette
from imkern.apps.aircraft._silhouettes import AREA, MIDDLE
from tests.twins import generators

TYPES = [*toys.AIRCRAFT] * 2
FLEET = [toys.aircraft(np.random.default_rng(seed), kind) for seed, kind in enumerate(TYPES)]
NAMES = [f"{kind} {number}" for number, kind in enumerate(TYPES)]


def normalize(image):
    return silhouette(check_picture(image, "image")).craft


@pytest.fixture(scope="module")
def model():
    return aircraft.train(FLEET, NAMES)


@settings(max_examples=20)
@given(generators)
def test_normalisation(rng):
    cover = (
        normalize(pose(FLEET[rng.integers(8)], rng, noise=5, ground=rng.random() < 0.5)).cover / 255
    )
    assert cover.sum() == pytest.approx(AREA, rel=0.01)
    assert measure.centroid(cover) == pytest.approx([MIDDLE] * 2, abs=0.1)


def test_the_papers_features_are_scikit_images_moments():
    craft = normalize(FLEET[0])
    plain, hu = (band_moments([craft], 8, hu)[0].reshape(2, 8) for hu in (False, True))
    mu = measure.moments_central(((craft.grey // 32 == 5) & (craft.cover > 127)) * 1.0)
    assert plain[:, 5] == pytest.approx([mu[0, 0] / AREA, (mu[2, 0] + mu[0, 2]) / AREA**2])
    assert np.expm1(hu[:, 5]) == pytest.approx(
        measure.moments_hu(measure.moments_normalized(mu))[:2]
    )
    assert plain[:, 0].tolist() == hu[:, 0].tolist() == [0, 0]


@pytest.mark.parametrize("change", [{}, {"cut": 0.1}, {"ground": True}], ids=str)
def test_identity(model, rng, change):
    posed = (pose(cutout, rng, noise=10, gain=True, **change) for cutout in FLEET * 3)
    assert np.sum(np.not_equal(model.predict(posed), NAMES * 3)) <= ("cut" in change)


@pytest.mark.parametrize("ground", [0, 255, "shaded"])
def test_grey_on_any_plain_ground(model, ground):
    grey, alpha = FLEET[2][..., 0], FLEET[2][..., 3] / 255
    behind = np.linspace(20, 90, 300) if ground == "shaded" else ground
    assert model.predict([(behind + (grey * 1.0 - behind) * alpha) / 255]) == [NAMES[2]]


def test_noise_that_is_clipped_on_a_black_ground(model, rng):
    clean = (cutout[..., 0] * (cutout[..., 3] / 255) for cutout in FLEET)
    assert model.predict(rng.normal(x, 10).clip(0, 255).astype(np.uint8) for x in clean) == NAMES


@pytest.mark.parametrize(
    ("method", "classifier"),
    [
        ("paper", None),
        ("paper", "nearest"),
        ("hu", None),
        ("eigencrafts", None),
        ("eigencrafts", "network"),
    ],
)
def test_the_papers_methods(rng, method, classifier, tmp_path):
    trained = aircraft.train(FLEET[:4], NAMES[:4], method=method, classifier=classifier, rng=0)
    trained.save(tmp_path / "model.npz")
    posed = [pose(cutout, rng) for cutout in FLEET[:4]]
    assert (
        aircraft.load(tmp_path / "model.npz").predict(posed) == trained.predict(posed) == NAMES[:4]
    )
    assert trained.network is None or len(trained.network.hidden_biases) <= 10 * 4


def test_type_with_the_airframe_held_out(rng):
    posed = [pose(cutout, rng, noise=10, gain=True) for cutout in FLEET[4:]]
    assert aircraft.train(FLEET[:4], TYPES[:4]).predict(posed) == TYPES[4:]


def test_unknown(model, rng, camera):
    others = [
        np.pad(ik.disk(40), 9),
        np.pad(np.ones((9, 99)), 9),
        np.zeros((50, 50)),
        rng.random((99, 99)),
        camera,
    ]
    assert model.predict(others) == ["unknown"] * 5
    assert model.identify(others[2]) == ("unknown", None, None)
    assert model.identify(others[0], limit=np.inf).name in NAMES


@pytest.mark.parametrize(
    ("images", "names", "options", "message"),
    [
        (FLEET, NAMES[1:], {}, "equally many"),
        ([], [], {}, "not none"),
        ([np.zeros((50, 50))], ["a"], {}, r"images\[0\] shows no object"),
        (FLEET[:1], ["unknown"], {}, "can't include"),
        (FLEET[:1], ["a"], {"method": "paper"}, "two or more"),
        (FLEET, NAMES, {"classifier": "network"}, "classifier"),
    ],
)
def test_refusals(images, names, options, message):
    with pytest.raises(ValueError, match=message):
        aircraft.train(images, names, **options)


def test_the_command(imkern, rng):
    for number, kind in enumerate(TYPES[:4]):
        Path("fleet", kind).mkdir(parents=True)
        Image.fromarray(FLEET[number]).save(f"fleet/{kind}/{number}.png")
    assert "4 names, from 4 pictures" in imkern("aircraft", "train", "fleet").out
    Image.fromarray(pose(FLEET[5], rng, ground=True)).save("new.jpg")
    Image.new("L", (50, 50)).save("blank.png")
    words = "aircraft", "classify", "aircraft.npz", "new.jpg", "gone.png", "blank.png"
    result = json.loads(imkern(*words, "--json", "--picture", "sheet.png", status=1).out)
    assert [(row["file"], row["name"]) for row in result["results"]] == [
        ("new.jpg", "delta"),
        ("blank.png", "unknown"),
    ]
    assert result["failed"] == [{"file": "gone.png", "error": "gone.png: no such file"}]
    assert "delta" in imkern(*words, status=1).out
    assert "--by-file" in imkern("aircraft", "train", "new.jpg", "new.jpg", fails=True)


def test_real_aircraft(public_data, rng):
    files = sorted(public_data("aircraft").glob("*/*/*.png"))
    cutouts = [np.asarray(Image.open(file).convert("RGBA")) for file in files]
    names = [str(file) for file in files]
    posed = (pose(cutout, rng, noise=10, gain=True, cut=0.1) for cutout in cutouts)
    assert np.mean(np.equal(aircraft.train(cutouts, names).predict(posed), names)) >= 0.9
