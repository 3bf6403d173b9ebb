import pickle

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import imkern as ik
from tests.twins import assert_same, everywhere, generators, refused


def noise(rng, shape, dtype):
    values = rng.normal(size=shape)
    return (values + 1j * rng.normal(size=shape) if np.dtype(dtype).kind == "c" else values).astype(
        dtype
    )


def energy(values):
    return np.sum(np.abs(values.astype(complex)) ** 2)


def layout(plan):
    return [(*w.shape, w.angle, w.start, w.stop) for scale in plan.wedges for w in scale]


@st.composite
def plans(draw):
    shape = draw(st.tuples(st.integers(8, 140), st.integers(8, 140)))
    return {
        "shape": shape,
        "scales": draw(st.none() | st.integers(2, (min(shape) - 1).bit_length())),
        "angles": min(draw(st.sampled_from([4, 8, 12, 16, 20, 64])), 4 * min(shape)),
        "finest": draw(st.sampled_from(["curvelets", "wavelets"])),
        "dtype": draw(st.sampled_from(["f4", "f8", "c8", "c16"])),
    }


@settings(max_examples=settings().max_examples // 2)
@given(generators, plans())
def test_is_the_references_tight_frame(rng, options):
    plan, twin = ik.Curvelet(**options), ik.reference.Curvelet(**options)
    tolerance = 1e-12 if plan.dtype.char in "dD" else 1e-5
    image = noise(rng, plan.shape, plan.dtype)
    c = everywhere(plan.forward, image)
    assert_same(c, twin.forward(image), atol=tolerance)
    np.testing.assert_allclose(layout(plan), layout(twin), atol=1e-15)
    assert energy(c.data) == pytest.approx(energy(image), rel=tolerance)
    assert_same(everywhere(plan.inverse, c), image, atol=tolerance)

    other = noise(rng, plan.size, c.data.dtype)
    back = everywhere(plan.inverse, other)
    assert_same(back, twin.inverse(other), atol=tolerance)
    left, right = np.vdot(c.data.astype(complex), other), np.vdot(image.astype(complex), back)
    assert (left.real if plan.dtype.kind == "f" else left) == pytest.approx(
        right, abs=300 * tolerance
    )


@pytest.mark.parametrize(
    "shape", [(8, 8), (9, 2003), (65, 65), (50, 70), (33, 1000), (509, 499), (768, 1024)]
)
@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_round_trip_at_odd_shapes_on_any_team(rng, shape, dtype):
    plan, image = ik.Curvelet(shape, dtype=dtype), noise(rng, shape, dtype)
    c = everywhere(plan.forward, image, teams=(1, 3))
    error = everywhere(plan.inverse, c, teams=(1, 3)) - image
    assert np.linalg.norm(error) < 3e-15 * np.linalg.norm(image)


@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_every_short_length_on_either_axis(rng, dtype):
    """With wavelets, one block has the image's own shape, so each FFT runs in both directions."""
    for length in [*range(8, 70), 125, 243, 256, 257, 720, 1024]:
        for shape in ((length, 9), (10, length)):
            options = {"shape": shape, "finest": "wavelets", "dtype": dtype}
            image = noise(rng, shape, dtype)
            c = ik.Curvelet(**options).forward(image)
            assert_same(c, ik.reference.Curvelet(**options).forward(image), atol=1e-13)


def test_a_block_too_large_for_scratch_is_transformed_where_it_lies(rng):
    options, image = {"shape": (301, 300), "finest": "wavelets"}, rng.normal(size=(301, 300))
    c = everywhere(ik.Curvelet(**options).forward, image)
    assert_same(c, ik.reference.Curvelet(**options).forward(image), atol=1e-12)


def test_many_workers_add_overlapping_wedges_in_one_order(rng):
    plan = ik.Curvelet((640, 600), dtype="f4")
    everywhere(plan.inverse, noise(rng, plan.size, "c8"), teams=(1, 2, 7))


@pytest.mark.parametrize("dtype", ["f4", "c16"])
def test_any_layout_of_the_image(rng, dtype):
    plan, image = ik.Curvelet((70, 45), dtype=dtype), noise(rng, (70, 45), dtype)
    wide = np.repeat(image[::-1], 2, axis=1)
    for same in (np.asfortranarray(image), wide[::-1, ::2], image.astype(f">{dtype}")):
        assert_same(plan.forward(same), plan.forward(image))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_tiny_values_keep_their_precision(library, rng, dtype):
    plan, image = library.Curvelet((64, 70), dtype=dtype), noise(rng, (64, 70), dtype)
    factor, tolerance = 2.0 ** (np.finfo(dtype).minexp + 8), 20 * np.finfo(dtype).eps
    c = plan.forward(image * factor)
    np.testing.assert_allclose(c.data / factor, plan.forward(image).data, atol=tolerance)
    np.testing.assert_allclose(plan.inverse(c) / factor, image, atol=tolerance)
    assert not plan.inverse(plan.forward(image * 0)).any()


@pytest.mark.parametrize("dtype", ["f8", "c16"])
@pytest.mark.parametrize("options", [{}, {"angles": 4, "scales": 4}, {"finest": "wavelets"}])
def test_the_picture_shows_each_coefficient_once(rng, dtype, options):
    plan = ik.Curvelet((40, 150), dtype=dtype, **options)
    c = plan.forward(noise(rng, plan.shape, dtype))
    magnitudes = [np.abs(np.concatenate([block.ravel() for block in scale])) for scale in c]
    expected = np.concatenate([scale / scale.max() for scale in magnitudes])
    picture = c.picture()
    np.testing.assert_allclose(np.sort(picture[~np.isnan(picture)]), np.sort(expected))


def test_the_pictures_wedges_run_clockwise():
    c, places = ik.Curvelet((128, 128), dtype=complex).forward(np.zeros((128, 128))), []
    for block in c[2]:
        c.data = 0
        block[...] = 1
        picture = c.picture()
        down, right = np.argwhere(picture == 1).mean(axis=0) - np.divide(picture.shape, 2)
        places.append(right + 1j * down)
    # Each side is the top, turned clockwise by some quarters.
    for quarters, side in enumerate(np.reshape(places, (4, -1))):
        as_the_top = side / 1j**quarters
        assert (as_the_top.imag < 0).all()
        assert (np.diff(as_the_top.real) > 0).all()


def test_wedge_counts(library):
    def counts(**options):
        return [len(scale) for scale in library.Curvelet((257, 300), **options).wedges]

    assert counts(dtype=complex) == [1, 16, 32, 32, 64, 64]
    assert counts() == [1, 8, 16, 16, 32, 32]
    assert counts(scales=4, angles=8, finest="wavelets") == [1, 4, 8, 1]


def test_a_real_plan_keeps_half_of_a_complex_one(rng):
    image = rng.normal(size=(96, 81))
    real, full = (ik.Curvelet(image.shape, dtype=d).forward(image) for d in (float, complex))
    np.testing.assert_allclose(real[0][0], full[0][0], atol=1e-13)
    for kept, circle in zip(real[1:], full[1:], strict=True):
        for index, block in enumerate(kept):
            np.testing.assert_allclose(block, np.sqrt(2) * circle[index], atol=1e-13)
            np.testing.assert_allclose(circle[index + len(kept)], circle[index].conj(), atol=1e-13)


def curvelet(plan, scale, index):
    """The atom in the middle of a wedge, and where the plan says that it lies."""
    c = plan.forward(np.zeros(plan.shape))
    block = c[scale][index]
    middle = np.array(block.shape) // 2
    block[tuple(middle)] = 1
    return plan.inverse(c), middle / block.shape * plan.shape


def test_wedges_run_clockwise_from_the_top_left():
    plan = ik.Curvelet((128, 128), dtype=complex)
    bearings = []
    for index in range(16):
        spectrum = np.abs(np.fft.fftshift(np.fft.fft2(curvelet(plan, 1, index)[0]))) ** 2
        down, right = ((np.indices(plan.shape) - 64) * spectrum).sum(axis=(1, 2))
        bearings.append((np.degrees(np.arctan2(right, -down)) + 45) % 360)
    assert 0 < bearings[0] < 22.5
    assert (np.diff(bearings) > 15).all()


def test_curvelets_scale_parabolically_and_lie_where_the_plan_says():
    plan, sizes = ik.Curvelet((1024, 1024), scales=6, dtype=complex), []
    for scale in (2, 4):
        index = len(plan.wedges[scale]) // 8
        atom, place = curvelet(plan, scale, index)
        mass, where = np.abs(atom.ravel()) ** 2, np.indices(plan.shape).reshape(2, -1)
        np.testing.assert_allclose(np.average(where, 1, mass), place, atol=0.1)
        variances, axes = np.linalg.eigh(np.cov(where, aweights=mass))
        assert np.arctan2(*axes[:, 1]) % np.pi == pytest.approx(
            plan.wedges[scale][index].angle, abs=0.03
        )
        sizes.append(np.sqrt(variances))
    # Two scales finer: a quarter of the width, and half the length.
    np.testing.assert_allclose(sizes[0] / sizes[1], [4, 2], rtol=0.05)


@pytest.mark.parametrize("shape", [(256, 256), (200, 330)])
def test_an_edge_lights_the_wedge_of_its_own_direction(shape):
    plan = ik.Curvelet(shape)
    y, x = np.indices(shape) - np.reshape(shape, (2, 1, 1)) / 2
    for index, wedge in enumerate(plan.wedges[3]):
        across = y * np.cos(wedge.angle) - x * np.sin(wedge.angle)
        edge = np.tanh(across) * np.exp(-(x**2 + y**2) / 40**2)
        energies = np.array([energy(block) for block in plan.forward(edge)[3]])
        assert energies[index] > 0.8 * energies.sum()


def test_blocks_are_views_with_5_smooth_sides(rng):
    plan = ik.Curvelet((67, 101))
    c = plan.forward(rng.integers(0, 256, plan.shape, np.uint8))
    for blocks, wedges in zip(c, plan.wedges, strict=True):
        for block, wedge in zip(blocks, wedges, strict=True):
            assert block.shape == wedge.shape
            assert 30**20 % block.size == 0
            block[...] = 1
    c.data *= 2
    assert (c.data == 2).all()
    c[1][3] = 5
    c[1][3] *= 2
    assert np.count_nonzero(c.data == 10) == c[1][3].size


def test_a_plan_is_immutable_and_pickles(rng):
    plan, image = ik.Curvelet((40, 40)), rng.random((40, 40))
    with pytest.raises(AttributeError, match="immutable"):
        plan.scales = 3
    c = pickle.loads(pickle.dumps(plan.forward(image)))
    np.testing.assert_allclose(pickle.loads(pickle.dumps(plan)).inverse(c), image)


@pytest.mark.parametrize(
    ("error", "match", "options"),
    [
        (ValueError, "shape", {"shape": (7, 64)}),
        (ValueError, "shape", {"shape": (64, 64, 3)}),
        (ValueError, "scales", {"scales": 1}),
        (ValueError, "scales", {"scales": 7}),
        (ValueError, "angles", {"angles": 10}),
        (ValueError, "finest", {"finest": "ridgelets"}),
        (TypeError, "dtype", {"dtype": "uint8"}),
        (ik.TooLargeError, "shape", {"shape": (10**7, 10**7)}),
    ],
)
def test_bad_plans(error, match, options):
    refused(error, match, "Curvelet", **{"shape": (64, 64), **options})


def test_bad_input(library):
    plan, image = library.Curvelet((64, 64)), np.zeros((64, 64))
    with pytest.raises(ValueError, match="shape"):
        plan.forward(image[1:])
    with pytest.raises(TypeError, match="complex"):
        plan.forward(image + 1j)
    with pytest.raises(ValueError, match="other settings"):
        plan.inverse(library.Curvelet((64, 64), angles=8).forward(image))
    with pytest.raises(ValueError, match="flat buffer"):
        plan.inverse(np.zeros(5))
    with pytest.raises(ValueError, match="not complex128 of shape"):
        plan.inverse(np.zeros(2 * plan.size, complex))
    c = plan.forward(image)
    image[40, 3] = c.data[-7] = np.nan
    with pytest.raises(ValueError, match="image holds NaN"):
        plan.forward(image)
    with pytest.raises(ValueError, match="coefficients holds NaN"):
        plan.inverse(c)


@pytest.mark.parametrize("dtype", ["f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("shape", [(64, 64), (37, 61)])
class TestHugeValues:
    """A checkerboard has all its energy at one frequency, where an FFT's sums are largest."""

    def test_results_that_fit_are_right(self, library, dtype, shape):
        plan = library.Curvelet(shape, dtype=dtype)
        board = (np.indices(shape).sum(axis=0) % 2 * 2 - 1).astype(dtype)
        factor = 2.0 ** (np.finfo(dtype).maxexp - 6)
        c = plan.forward(board * factor)
        np.testing.assert_allclose(c.data / factor, plan.forward(board).data, atol=1e-6)
        np.testing.assert_allclose(plan.inverse(c) / factor, board, atol=1e-5)

    def test_results_that_do_not_are_refused(self, library, dtype, shape):
        plan, largest = library.Curvelet(shape, dtype=dtype), np.finfo(dtype).max
        with pytest.raises(ValueError, match=r"would overflow .* scale the image down"):
            plan.as_operator() @ np.full(shape, largest).ravel()
        # An impulse is spread over many coefficients, each of which is smaller.
        impulse = np.zeros(shape)
        impulse[20, 20] = 1.5
        with pytest.raises(ValueError, match=r"would overflow .* scale the coefficients down"):
            plan.inverse(plan.forward(impulse).data * largest)
