import csv
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from PIL import Image
from scipy import ndimage

import imkern as ik
from benchmarks import toys
from imkern.apps import blur
from imkern.apps.blur import Blur, synthesize
from imkern.apps.blur._cases import CASES
from imkern.apps.blur._cepstrum import Evidence
from imkern.apps.blur._scales import Look, look
from imkern.apps.blur._sizes import find_dip, find_rings
from imkern.apps.blur._verdict import kind_probabilities
from tests.twins import assert_same, generators

CODES = [toys.code(np.random.default_rng(seed)) for seed in range(12)]


@pytest.fixture(scope="module")
def model():
    return blur.train(CODES[:6], samples=900, rng=0)


def blurred(rng, kinds, **options):
    return [
        synthesize(CODES[6 + n % 6], Blur.draw(k, rng), rng=rng, **options)
        for n, k in enumerate(kinds)
    ]


@given(st.floats(3, 30), st.floats(0, 7), st.floats(3, 12))
def test_kernels_have_the_moments_of_a_line_and_a_disk(length, angle, radius):
    kernel = Blur(length, angle, radius).kernel()
    places, way = (
        np.indices(kernel.shape).reshape(2, -1) - len(kernel) // 2,
        [np.sin(angle), np.cos(angle)],
    )
    expected = length**2 / 12 * np.outer(way, way) + radius**2 / 4 * np.eye(2)
    assert kernel.sum() == pytest.approx(1)
    np.testing.assert_allclose(places * kernel.ravel() @ places.T, expected, atol=0.45)


def test_synthesis_is_a_convolution(camera):
    expected = ndimage.convolve(camera[:99] * 1.0, Blur(9, 1, 2).kernel())
    assert np.abs(synthesize(camera[:99], Blur(9, 1, 2), noise=0) - expected).max() < 0.51
    assert np.std(
        synthesize(camera[:99], Blur(9, 1, 2), noise=3, rng=0) - expected
    ) == pytest.approx(3, abs=0.1)


def test_the_papers_features(rng):
    image = rng.integers(0, 256, (300, 280), np.uint8)
    power = (
        np.abs(np.fft.fftshift(np.fft.fft2(image * np.outer(np.hanning(300), np.hanning(280)))))
        ** 2
    )
    c = ik.reference.Curvelet((256, 256), scales=3, dtype=complex).forward(
        np.log1p(power[22:278, 12:268])
    )
    assert [len(scale) for scale in c] == [1, 16, 32]
    bands = [np.abs(c[0][0]), *(2**0.5 * np.abs(wedge) for wedge in [*c[1][:8], *c[2][:16]])]
    np.testing.assert_allclose(
        blur.curvelet_features(image), [*map(np.std, bands), *map(np.mean, bands)], rtol=1e-3
    )


@pytest.mark.parametrize("quality", [None, 75])
def test_other_codes_are_classified(model, rng, quality):
    kinds = blur.KINDS * 10
    assert np.mean(np.equal(model.predict(blurred(rng, kinds, quality=quality)), kinds)) >= 0.85


@settings(max_examples=15)
@given(generators)
def test_sizes(rng):
    (length, angle, radius), code = Blur.draw("combined", rng), CODES[rng.integers(12)]
    found = find_dip(
        Evidence(synthesize(code, Blur(length, angle), rng=rng)).spectrum, defocused=False
    )
    assert found[0] == pytest.approx(length, abs=1)
    assert abs(np.sin(found[1] - angle)) < 0.07
    rings = find_rings(Evidence(synthesize(code, Blur(radius=radius), rng=rng)).spectrum)
    assert rings.radius == pytest.approx(radius, abs=0.5)


@pytest.fixture(scope="module")
def large_code():
    return toys.code(np.random.default_rng(20), 900)


@pytest.mark.parametrize(
    ("applied", "expected"),
    [
        (Blur(), ("sharp", None, None, None)),
        (Blur(70, 2), ("motion", 70, 2, None)),
        (Blur(radius=22), ("defocus", None, None, 22)),
    ],
)
def test_a_large_blur_is_measured_in_the_pictures_own_pixels(model, large_code, applied, expected):
    found = model.diagnose(synthesize(large_code, applied, quality=90, rng=0))
    assert found.kind == expected[0]
    assert np.array(found[2:], float) == pytest.approx(
        np.array(expected[1:], float), rel=0.04, nan_ok=True
    )


@pytest.mark.parametrize("quality", [None, 80])
@pytest.mark.parametrize("sigma", [2, 3.5, 6])
def test_a_blur_with_no_rings_has_no_radius(model, sigma, quality):
    soft = ndimage.gaussian_filter(CODES[8], sigma)
    found = model.diagnose(synthesize(soft, Blur(), quality=quality, rng=0))
    assert (found.kind, *found[2:]) == ("defocus", None, None, None)


def test_a_smear_with_no_ends_has_no_length(model):
    smeared = ndimage.gaussian_filter1d(CODES[8], 5, axis=1)
    found = model.diagnose(synthesize(smeared, Blur(), rng=0))
    assert (found.kind, *found[2:]) == ("motion", None, None, None)


def test_a_dark_noisy_picture_is_sharp_only_if_it_is(model, rng):
    def darkened(grey):
        return (grey * 0.15 + 8 + rng.normal(0, 4, grey.shape)).round().clip(0, 255)

    defocused = [synthesize(code, Blur(radius=5), noise=0) for code in CODES[6:]]
    assert "sharp" not in model.predict(map(darkened, defocused))
    assert set(model.predict(map(darkened, CODES[6:]))) == {"sharp"}


def test_the_confidence_is_about_as_often_right_as_it_says(model, rng):
    # Small, noisy crops, so that there are mistakes to foresee.
    kinds = blur.KINDS * 25
    crops = [picture[:96, :96] for picture in blurred(rng, kinds, noise=6)]
    odds = np.array([model.probabilities(look(c, "cepstrum", 2, None, 1)) for c in crops])
    right, confidence = np.take(blur.KINDS, odds.argmax(axis=1)) == kinds, odds.max(axis=1)
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.1)
    assert confidence[right].mean() > confidence[~right].mean() + 0.1


def verdict(*opinions, pixels=10**6):
    """The answer, if the networks are 90% sure of one case at each scale."""
    cases = np.array([[0.9 if c == tuple(o.split()) else 0.01 for c in CASES] for o in opinions])
    looks = [Look(2**n, pixels // 4**n, None, None) for n in range(len(opinions))]
    odds = kind_probabilities(looks, cases)
    assert odds.sum() == pytest.approx(1)
    return blur.KINDS[odds.argmax()], odds.max()


def test_the_scales_outvote_one_that_is_misled():
    kind, confidence = verdict("sharp ideal", "motion oversized", "motion rough", "motion mild")
    agreed = verdict("motion oversized", "motion oversized", "motion rough", "motion mild")
    assert kind == agreed[0] == "motion"
    assert confidence < agreed[1]
    assert verdict("motion oversized", "defocus rough", "defocus mild")[0] == "defocus"
    # Nothing is amiss in a blur that vanishes as the picture shrinks.
    assert verdict("defocus ideal", "defocus mild", "sharp ideal", "sharp ideal")[0] == "defocus"


def test_mild_softness_counts_only_where_it_would_be_seen():
    story = "defocus mild", "sharp ideal", "sharp ideal"
    assert verdict(*story, pixels=10**6)[0] == "defocus"
    assert verdict(*story, pixels=6 * 10**6)[0] == "sharp"


def test_everyday_photographs(model, public_data):
    folder = public_data("real_blur")
    with (folder / "labels.csv").open(encoding="utf-8", newline="") as stream:
        labels = list(csv.DictReader(stream))
    found = model.predict(np.asarray(Image.open(folder / row["file"])) for row in labels)
    # This model knows six synthetic codes, and has had a thirteenth of the usual training.
    assert np.equal(found, [row["kind"] for row in labels]).sum() >= 11


@settings(max_examples=5)
@given(generators, st.integers(64, 250), st.integers(64, 250))
def test_any_shape_of_picture_gets_an_answer(model, rng, rows, columns):
    found = model.diagnose(rng.integers(0, 256, (rows, columns), np.uint8))
    assert 0.25 <= found.confidence <= 1


def test_workers_change_nothing_and_progress_is_told(model):
    steps = []
    options = {"workers": 2, "progress": lambda *step: steps.append(step)}
    picture = synthesize(CODES[7], Blur(14, 1), rng=0, workers=1)
    assert_same(synthesize(CODES[7], Blur(14, 1), rng=0, **options), picture)
    features = blur.curvelet_features(picture, workers=1)
    assert_same(blur.curvelet_features(picture, **options), features)
    assert model.diagnose(picture, **options) == model.diagnose(picture, workers=1)
    assert model.predict([picture, *CODES[7:9]], **options) == ["motion", "sharp", "sharp"]
    finished = [(stage, total) for stage, done, total in steps if done == total]
    assert finished == [("Blurring", 1), ("Describing", 1), ("Looking", 2), ("Classifying", 3)]
    for call in (model.diagnose, blur.curvelet_features):
        with pytest.raises(ValueError, match="workers"):
            call(picture, workers=0)


def test_a_camera_may_fill_one_buffer_again_and_again(model):
    def frames():
        buffer = np.empty(CODES[7].shape, np.float32)
        for blurred in (True, False):
            buffer[...] = synthesize(CODES[7], Blur(14, 1), rng=0) if blurred else CODES[7]
            yield buffer

    assert model.predict(frames(), workers=2) == ["motion", "sharp"]


def test_format_2_gives_the_answers_that_it_gave(tmp_path):
    folder = Path(__file__).with_name("format_2")
    blur.load(folder / "blur_cepstrum.npz").save(tmp_path / "again.npz")
    answers = json.loads((folder / "blur_answers.json").read_text("utf-8"))
    for model in map(blur.load, [folder / "blur_cepstrum.npz", tmp_path / "again.npz"]):
        for file, expected in answers.items():
            found = model.diagnose(np.asarray(Image.open(folder / file)))
            assert list(found) == pytest.approx(expected, abs=0.01)

    arrays = dict(np.load(folder / "blur_cepstrum.npz"))
    for edition in (0, 1, 3):
        np.savez(tmp_path / "wrong.npz", **arrays | {"edition": edition})
        with pytest.raises(ValueError, match="damaged"):
            blur.load(tmp_path / "wrong.npz")


def test_a_model_pickled_before_there_were_editions_keeps_its_answers():
    folder = Path(__file__).with_name("format_1")
    model = blur.load(folder / "blur_cepstrum.npz")
    del vars(model)["edition"]
    found = pickle.loads(pickle.dumps(model)).diagnose(np.asarray(Image.open(folder / "soft.png")))
    assert list(found) == pytest.approx(["defocus", 0.863, None, None, 1.5], abs=0.01)


def test_any_form_of_a_picture_gives_one_answer(model):
    grey = synthesize(CODES[9], Blur(radius=5), rng=0)
    rgb, first = np.dstack([grey] * 3), model.diagnose(grey)
    assert (first.kind, first.length, first.angle) == ("defocus", None, None)
    for form in (
        rgb,
        np.dstack([rgb, grey * 0 + 255]),
        grey / 255,
        grey * 1.0,
        grey * np.uint16(257),
    ):
        assert model.diagnose(form) == pytest.approx(first, abs=1e-3)
    assert (
        model.predict([grey * np.uint16(16), grey[::-1].T, grey[:64, :300]])[:2] == ["defocus"] * 2
    )


@pytest.mark.parametrize("method", ["paper", "cepstrum+curvelets"])
def test_the_other_methods(rng, method, tmp_path):
    blur.train(CODES[:6], method=method, samples=240, rng=0).save(tmp_path / "model.npz")
    kinds = blur.KINDS[1:] * 10
    assert np.mean(
        np.equal(blur.load(tmp_path / "model.npz").predict(blurred(rng, kinds)), kinds)
    ) > (0.45 if method == "paper" else 0.8)


def test_a_seed_gives_one_model_on_any_number_of_threads():
    first, second = (blur.train([CODES[0][:99]], samples=1, rng=5, workers=n) for n in (1, 2))
    assert_same(first.networks, second.networks)


def test_ctrl_c_stops_the_training(monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr("sklearn.neural_network.MLPClassifier._backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        blur.train([CODES[0][:64, :64]], samples=1)


def test_refusals(model):
    with pytest.raises(TypeError, match="list of pictures"):
        model.predict(CODES[0])
    with pytest.raises(ValueError, match=r"images\[1\] is blank"):
        model.predict([CODES[0], np.full((99, 99), 9)])
    with pytest.raises(ValueError, match="at least 64×64"):
        model.diagnose(CODES[0][:63])
    with pytest.raises(ValueError, match="at least one"):
        blur.train([])
    with pytest.raises(ValueError, match="length"):
        Blur(length=np.nan).kernel()


def test_the_command_goes_on_past_an_unreadable_picture(imkern, model):
    Path("sharp").mkdir()
    for name in ("a.png", "b.JPG", "._a.png", "notes.txt"):
        Image.fromarray(CODES[0][:99]).save(Path("sharp", name), "PNG")
    Path("sharp/cut.png").write_bytes(Path("sharp/a.png").read_bytes()[:99])
    printed = imkern("blur", "train", "sharp", "--samples", 1, status=1)
    assert "trained on 2 pictures" in printed.out
    assert "cut.png: truncated" in printed.err

    model.save("blur.npz")
    Image.fromarray(synthesize(CODES[9], Blur(16, np.pi / 6), rng=0)).save(name := "[b]$a^\x1b.png")
    words = "blur", "classify", "blur.npz", "sharp/cut.png", name
    result = json.loads(imkern(*words, "--json", "--picture", "sheet.png", status=1).out)
    expected = {
        "file": name,
        "kind": "motion",
        "confidence": 1,
        "length": 16,
        "angle_degrees": 30,
        "radius": None,
    }
    assert result["results"] == [pytest.approx(expected, abs=1.5)]
    assert [failure["file"] for failure in result["failed"]] == ["sharp/cut.png"]
    assert Path("sheet.png").exists()
    assert imkern(*words, status=1).out.splitlines()[1].split()[:2] == [r"[b]$a^\x1b.png", "motion"]
