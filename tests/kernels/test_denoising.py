"""What is built on a curvelet plan: its operator, its noise levels and denoising."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import ndimage, signal
from scipy.sparse.linalg import aslinearoperator, lsqr
from skimage import data
from skimage.metrics import peak_signal_noise_ratio
from skimage.restoration import denoise_wavelet

import imkern as ik
from imkern.curvelets._denoising import ANGLES, NEIGHBOURHOOD, QUARTILE_OF_NOISE
from imkern.curvelets._white_noise import estimate_sigma
from tests.twins import assert_same, generators, refused, twins


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_the_operators_adjoint_is_its_adjoint(library, rng, dtype):
    plan = library.Curvelet((33, 40), dtype=dtype)
    operator = plan.as_operator()
    x, y = (rng.normal(size=(n, 2)) + 1j * rng.normal(size=(n, 2)) for n in operator.shape[::-1])
    assert np.vdot(operator @ x, y) == pytest.approx(np.vdot(x, operator.H @ y), rel=1e-4)
    assert_same(
        operator @ x[:, 0].real, plan.forward(x[:, 0].real.reshape(33, 40)).data.view(dtype)
    )


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
def test_inverse_takes_what_the_operator_returns(library, rng, dtype):
    plan, image = library.Curvelet((33, 40), dtype=dtype), rng.random((33, 40)).astype(dtype)
    assert_same(plan.inverse(plan.as_operator() @ image.ravel()), image, atol=1e-5)


def test_scipys_solvers_take_the_operator(rng):
    operator, image = ik.Curvelet((32, 32)).as_operator(), rng.random(1024)
    gains = aslinearoperator(np.diag(rng.uniform(0.5, 2, 1024)))
    np.testing.assert_allclose(
        lsqr(operator @ gains, operator @ (gains @ image))[0], image, atol=1e-4
    )


@pytest.mark.parametrize("options", [{}, {"finest": "wavelets"}, {"dtype": "c16"}])
def test_noise_levels_are_those_of_noise(rng, options):
    plan = ik.Curvelet((64, 75), **options)
    power = np.mean(
        [abs(plan.forward(rng.normal(size=plan.shape)).data) ** 2 for _ in range(200)], 0
    )
    measured = [np.sqrt(power[w.start : w.stop].mean()) for scale in plan.wedges for w in scale]
    np.testing.assert_allclose(np.concatenate(plan.noise_levels()), measured, rtol=0.04)


@settings(max_examples=10)
@given(generators, st.sampled_from(["u1", "f4", "f8"]), st.sampled_from([None, 0, 30]))
def test_denoising_equals_its_reference(rng, dtype, sigma):
    image = (rng.random((*rng.integers(3, 50, 2), 3)) * 255).astype(dtype)
    image = image if rng.random() < 0.5 else image[..., 0]
    result = twins("curvelet_denoise", image, sigma, atol=2e-3 if dtype == "f4" else 1e-9)
    assert result.shape == image.shape
    if sigma == 0:
        np.testing.assert_allclose(result, image, atol=1e-3)


@pytest.mark.parametrize("colour", [False, True])
def test_denoising_beats_wavelets(camera, astronaut, rng, colour):
    clean = (astronaut if colour else camera)[40:296, 120:376] / 255
    noisy = clean + rng.normal(0, 0.1, clean.shape)
    options = {"channel_axis": -1, "convert2ycbcr": True} if colour else {}
    ours, theirs = ik.curvelet_denoise(noisy), denoise_wavelet(noisy, **options)
    assert peak_signal_noise_ratio(clean, ours) > peak_signal_noise_ratio(clean, theirs) + 1


def gain(clean, noisy, **options):
    """How far denoising lowers the error, in dB."""
    left = ik.curvelet_denoise(noisy, **options) - clean
    return 10 * np.log10(np.mean((noisy - clean) ** 2) / np.mean(left**2))


@pytest.mark.parametrize(("name", "sigma"), [("grass", 10), ("grass", 7), ("gravel", 4)])
def test_fine_texture_is_not_taken_for_noise(rng, name, sigma):
    clean = getattr(data, name)() * 1.0
    assert gain(clean, clean + rng.normal(0, sigma, clean.shape)) > 0.2


@pytest.mark.parametrize("spoilt", ["nowhere", "clipped", "filled", "nearly all filled"])
def test_the_estimate_is_of_the_pixels_that_have_noise(rng, camera, spoilt):
    image = camera / 255 + rng.normal(0, 0.04, camera.shape)
    if spoilt == "clipped":
        image = image.clip(0.15, 0.8)
    elif spoilt != "nowhere":
        image[:, : 201 if spoilt == "filled" else 470] = 0.5
    assert estimate_sigma(image[None]) == pytest.approx(0.04, rel=0.1)


def test_a_large_image_is_sampled_as_in_the_reference(rng, astronaut):
    image = (astronaut[:300, :310] + rng.normal(0, 9, (300, 310, 3))).clip(0, 255)
    twins("curvelet_denoise", image, atol=1e-9, teams=(1,))


def with_seismic_noise(rng, gather):
    """Add noise of the gather's own power, from 5 to 60 Hz, with samples 4 ms apart."""
    band = signal.butter(4, [5, 60], "bandpass", fs=250, output="sos")
    noise = signal.sosfiltfilt(band, rng.normal(size=gather.shape))
    return gather + noise * gather.std() / noise.std()


def test_colored_noise_leaves_a_made_up_gather(rng):
    trace, time = np.ogrid[:48, :600]
    delays = [time - np.hypot(start, 3 * trace) for start in (150, 300, 420)]
    gather = sum((1 - 2 * (delay / 3) ** 2) * np.exp(-((delay / 3) ** 2)) for delay in delays)
    noisy = with_seismic_noise(rng, gather)
    assert gain(gather, noisy, noise="colored") > 9
    assert gain(gather, noisy) < 2


def test_colored_noise_leaves_a_real_gather(rng, public_data):
    gather = np.load(public_data("seismic") / "mobil.npy")
    assert gain(gather, with_seismic_noise(rng, gather), noise="colored") > 9


@settings(max_examples=10)
@given(generators, st.sampled_from(["f4", "f8"]), st.sampled_from([0, 1.2, 1e300]))
def test_colored_denoising_equals_its_reference(rng, dtype, threshold):
    shape = (rng.integers(1, 20), rng.integers(1, 200), 2)[: rng.integers(2, 4)]
    options = {"noise": "colored", "threshold": threshold, "atol": 1e-4 if dtype == "f4" else 1e-9}
    channel_axis = {"channel_axis": 2} if len(shape) == 3 else {}
    twins("curvelet_denoise", rng.random(shape).astype(dtype), **options, **channel_axis)


def test_the_quartile_of_noise_is_the_one_that_noise_has(rng):
    plan = ik.Curvelet((256, 256), angles=ANGLES)
    finest = plan.forward(rng.normal(size=plan.shape))[-1]
    energies = [ndimage.uniform_filter(abs(w) ** 2, NEIGHBOURHOOD, mode="wrap") for w in finest]
    shares = [np.quantile(energy, 0.25) / energy.mean() for energy in energies]
    assert np.mean(shares) == pytest.approx(QUARTILE_OF_NOISE, abs=0.02)


@pytest.mark.parametrize("factor", [2.0**-100, 2.0**100])
def test_denoising_does_not_depend_on_the_unit(rng, factor):
    image = rng.random((40, 40), np.float32)
    assert_same(ik.curvelet_denoise(image * factor), ik.curvelet_denoise(image) * factor)


@settings(max_examples=10)
@given(generators, st.integers(-3, 2), st.sampled_from([1, 3, 13]))
def test_channels_may_be_on_any_axis(rng, axis, count):
    image = rng.random((*rng.integers(4, 20, 2), count))
    moved = np.moveaxis(image, -1, axis).copy()
    result = ik.curvelet_denoise(moved, channel_axis=axis)
    assert_same(np.moveaxis(result, axis, -1), ik.curvelet_denoise(image))
    assert_same(result, ik.reference.curvelet_denoise(moved, channel_axis=axis), atol=1e-9)


def test_many_channels_are_mixed_in_strips(rng):
    twins("curvelet_denoise", rng.random((60, 40, 30)), channel_axis=2, atol=1e-9, teams=(1,))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_denoising_near_the_largest_float(rng, dtype):
    largest = np.finfo(dtype).max
    shaded = rng.uniform(0.7, 0.8, (20, 20, 5)).astype(dtype) * largest
    assert np.isfinite(twins("curvelet_denoise", shaded, rtol=1e-4, teams=(1,))).all()
    # Denoising overshoots at an edge.
    refused(ValueError, "would overflow", "curvelet_denoise", ik.disk(9) * largest, largest / 9)


def test_a_threshold_of_zero_keeps_the_image_whatever_the_noise(rng):
    image = rng.random((9, 9)) * 1e-300
    assert_same(twins("curvelet_denoise", image, 1e300, threshold=0, rtol=1e-9), image, rtol=1e-9)


def test_a_flat_image_stays():
    for value in (0, 7):
        for noise in ("white", "colored"):
            cleaned = ik.curvelet_denoise(np.full((5, 9), value), noise=noise)
            np.testing.assert_allclose(cleaned, value)


def test_refusals():
    refused(ValueError, "NaN", "curvelet_denoise", np.full((9, 9), np.nan))
    refused(ValueError, "rows, columns", "curvelet_denoise", np.ones(9))
    refused(ValueError, "sigma", "curvelet_denoise", np.ones((9, 9)), -1)
    refused(ValueError, "sigma must be given", "curvelet_denoise", np.ones((2, 9)))
    refused(ValueError, "sigma must be", "curvelet_denoise", np.ones((9, 9, 2)), channel_axis=0)
    refused(ValueError, "channel_axis=0", "curvelet_denoise", np.ones((3, 40, 50)))
    refused(ValueError, "noise must be", "curvelet_denoise", np.ones((9, 9)), noise="pink")
    refused(ValueError, "leave sigma out", "curvelet_denoise", np.ones((9, 9)), 1, noise="colored")
    refused(ValueError, "volume", "curvelet_denoise", np.ones((9, 9, 9)), channel_axis=None)
    refused(ValueError, "no channels", "curvelet_denoise", np.ones((9, 9)), channel_axis=0)
    refused(ValueError, "masked.*interpolate", "curvelet_denoise", np.ma.masked_equal(np.eye(9), 1))
