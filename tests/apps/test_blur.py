import json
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
from imkern.apps.blur._cepstrum import Evidence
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
    found = Evidence(synthesize(code, Blur(length, angle), rng=rng)).motion(defocused=False)
    assert found[0] == pytest.approx(length, abs=1)
    assert abs(np.sin(found[1] - angle)) < 0.07
    assert Evidence(synthesize(code, Blur(radius=radius), rng=rng)).radius() == pytest.approx(
        radius, abs=0.5
    )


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
        "angle": 30,
        "radius": None,
    }
    assert result["results"] == [pytest.approx(expected, abs=1.5)]
    assert [failure["file"] for failure in result["failed"]] == ["sharp/cut.png"]
    assert Path("sheet.png").exists()
    assert imkern(*words, status=1).out.splitlines()[1].split()[:2] == [r"[b]$a^\x1b.png", "motion"]
