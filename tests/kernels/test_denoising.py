"""What is built on a curvelet plan: its operator, its noise levels and denoising."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy.sparse.linalg import aslinearoperator, lsqr
from skimage.metrics import peak_signal_noise_ratio
from skimage.restoration import denoise_wavelet

import imkern as ik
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
        np.testing.assert_allclose(ik.curvelet_denoise(np.full((5, 9), value)), value)


def test_refusals():
    refused(ValueError, "NaN", "curvelet_denoise", np.full((9, 9), np.nan))
    refused(ValueError, "rows, columns", "curvelet_denoise", np.ones(9))
    refused(ValueError, "sigma", "curvelet_denoise", np.ones((9, 9)), -1)
    refused(ValueError, "sigma must be given", "curvelet_denoise", np.ones((2, 9)))
    refused(ValueError, "sigma must be", "curvelet_denoise", np.ones((9, 9, 2)), channel_axis=0)
    refused(ValueError, "channel_axis=0", "curvelet_denoise", np.ones((3, 40, 50)))
    refused(ValueError, "volume", "curvelet_denoise", np.ones((9, 9, 9)), channel_axis=None)
    refused(ValueError, "no channels", "curvelet_denoise", np.ones((9, 9)), channel_axis=0)
    refused(ValueError, "masked.*interpolate", "curvelet_denoise", np.ma.masked_equal(np.eye(9), 1))
