import inspect

import numpy as np
import pytest
import skimage.feature
import skimage.morphology
from hypothesis import given, strategies as st

import imkern as ik
from imkern.compat.skimage import graycomatrix, graycoprops, reconstruction
from tests.processes import python
from tests.twins import DTYPES, INTEGERS, assert_same, each_way, generators, random_values

PROPERTIES = [name.replace("asm", "ASM") for name in ik.FEATURE_SETS["skimage"]]
ORIGINALS = {
    graycomatrix: skimage.feature.graycomatrix,
    graycoprops: skimage.feature.graycoprops,
    reconstruction: skimage.morphology.reconstruction,
}


def same(ours, *args, rtol=0, atol=0, **kwargs):
    result = ours(*args, **kwargs)
    assert_same(result, ORIGINALS[ours](*args, **kwargs), rtol, atol)
    return result


@pytest.mark.parametrize("ours", ORIGINALS)
def test_signatures(ours):
    def parameters(function):
        return [
            (p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()
        ]

    assert parameters(ours) == parameters(ORIGINALS[ours])


def test_neither_library_is_needed():
    assert python("""
        import sys
        sys.modules.update(skimage=None, mahotas=None, sklearn=None)
        import imkern as ik, numpy as np
        ours, a = ik.compat.skimage, np.uint8([[0, 2], [2, 0]])
        print(ours.graycoprops(ours.graycomatrix(a, [1], [0])).item())
        print(ours.reconstruction(a, a).sum(), ik.compat.mahotas.haralick(a)[0, 1])
    """) == ["4.0", "4.0", "4.0"]


class TestGraycomatrix:
    @given(
        generators,
        st.sampled_from(["?", *INTEGERS]),
        st.sampled_from([2, 5, 16, 100, 300]),
        st.lists(st.integers(-9, 9) | st.floats(-50, 50), min_size=1, max_size=3),
        st.lists(
            st.integers(-24, 24).map(lambda n: n * np.pi / 12) | st.floats(-7, 7),
            min_size=1,
            max_size=4,
        ),
        st.booleans(),
        st.booleans(),
    )
    def test_equals_the_original(self, rng, dtype, levels, distances, angles, symmetric, normed):
        image = rng.integers(0, min(levels, 128), rng.integers(1, 90, 2)).astype(dtype)
        for _ in each_way([1]):
            result = same(graycomatrix, image, distances, angles, levels, symmetric, normed)
            assert result.flags.c_contiguous

    @pytest.mark.parametrize("normed", [False, True])
    def test_a_photograph(self, camera, normed):
        angles = np.arange(4) * np.pi / 4
        same(graycomatrix, camera.copy(), [1, 5], angles, symmetric=True, normed=normed)

    def test_halves_round_away_from_zero(self):
        counts = graycomatrix([[0, 1], [2, 3]], [1], [np.pi / 6], 4)
        assert np.argwhere(counts[..., 0, 0]).tolist() == [[0, 3]]

    def test_what_the_original_refuses_or_drops(self):
        image = np.array([[5, 5, 0]], ">u2")
        image.flags.writeable = False
        assert graycomatrix(image, [1, 1e300], [0], 6).sum(axis=(0, 1)).tolist() == [[2], [0]]
        masked = np.ma.masked_equal(np.uint8([[5, 5, 0]]), 0)
        assert graycoprops(graycomatrix(masked, [1], [0])) == 0

    @pytest.mark.parametrize(
        "arguments",
        [
            (np.zeros((3, 3)), [1], [0], 4),
            (np.zeros((3, 3), "u2"), [1], [0]),
            (np.full((3, 3), -1, "i1"), [1], [0]),
            (np.full((3, 3), 4, "u1"), [1], [0], 4),
            (np.zeros((3, 3, 3), "u1"), [1], [0]),
            (np.zeros((0, 3), "u1"), [1], [0]),
            (np.zeros((3, 3), "u1"), 1, [0]),
            (np.zeros((3, 3), "u1"), [1], []),
        ],
    )
    def test_both_refuse(self, arguments):
        for function in (graycomatrix, skimage.feature.graycomatrix):
            with pytest.raises(ValueError, match=r"\w"):
                function(*arguments)

    @pytest.mark.parametrize("wild", [np.nan, np.inf])
    def test_what_crashes_the_original_is_an_error(self, wild):
        with pytest.raises(ValueError, match="angles must"):
            graycomatrix(np.zeros((3, 3), "u1"), [1], [wild])
        with pytest.raises(ValueError, match="distances must"):
            graycomatrix(np.zeros((3, 3), "u1"), [wild], [0])


class TestGraycoprops:
    @given(generators, st.sampled_from(PROPERTIES), st.sampled_from(["u4", "i8", "f4", "f8"]))
    def test_equals_the_original(self, rng, prop, dtype):
        levels = rng.integers(1, 20)
        shape = (levels, levels, *rng.integers(1, 4, 2))
        matrices = (rng.random(shape) * 50 * (rng.random(shape) < rng.random())).astype(dtype)
        matrices[..., 0, 0] *= rng.random() < 0.8
        if prop == "correlation":  # where a side is constant, the original depends on rounding
            matrices[[0, -1], [0, -1]] += matrices.any(axis=(0, 1))
        same(graycoprops, matrices, prop, rtol=1e-11, atol=1e-13)

    def test_a_constant_side_has_correlation_1(self, rng):
        matrices = np.zeros((200, 200, 50, 1))
        matrices[177] = rng.random(matrices.shape[1:])
        assert (graycoprops(matrices, "correlation") == 1).all()

    @pytest.mark.parametrize(
        ("matrices", "prop", "message"),
        [
            (np.ones((2, 2, 1, 1)), "asm", "prop must"),
            (np.ones((2, 3, 1, 1)), "mean", "P must"),
            (np.ones((2, 2)), "mean", "P must"),
            (-np.ones((2, 2, 1, 1)), "mean", "not negative"),
        ],
    )
    def test_refusals(self, matrices, prop, message):
        with pytest.raises(ValueError, match=message):
            graycoprops(matrices, prop)


class TestReconstruction:
    @given(
        generators,
        st.sampled_from([*DTYPES, "f2"]),
        st.sampled_from(["dilation", "erosion"]),
        st.integers(1, 3),
        st.sampled_from(["default", "odd", "offset"]),
    )
    def test_equals_the_original(self, rng, dtype, method, ndim, neighbours):
        pair = np.sort(random_values(rng, (2, *rng.integers(1, 12, ndim)), dtype), axis=0)
        seed, mask = pair if method == "dilation" else pair[::-1]
        footprint = offset = None
        if neighbours == "odd":
            footprint = rng.integers(0, 3, 2 * rng.integers(0, 3, ndim) + 1)
        elif neighbours == "offset":
            footprint = rng.random(rng.integers(1, 5, ndim)) < 0.6
            # The original wants an offset with as many axes as the footprint.
            offset = np.array(rng.integers(0, footprint.shape)).view(Offset)
            offset.axes = ndim
        same(reconstruction, seed, mask, method, footprint, offset)

    @given(generators, st.sampled_from(DTYPES), st.sampled_from(DTYPES))
    def test_two_dtypes(self, rng, first, second):
        mask = (rng.random((9, 8)) * 99 + 1).astype(second)
        same(reconstruction, (mask * rng.random((9, 8)).round(1) * 0.99).astype(first), mask)

    def test_an_offset_in_two_dimensions(self):
        result = reconstruction(
            [[7, 0], [0, 0]], [[7, 7], [7, 5]], footprint=np.eye(2), offset=(0, 0)
        )
        assert result.tolist() == [[7, 0], [0, 5]]

    @pytest.mark.parametrize(
        ("seed", "mask", "options", "message"),
        [
            ([np.nan], [1.0], {}, "NaN"),
            ([0], [np.nan], {}, "NaN"),
            ([2], [1], {}, "seed"),
            ([1 + 1e-12], np.float32([1]), {}, "seed"),
            ([0, 0], [1], {}, "one shape"),
            ([0], [1], {"method": "both"}, "method"),
            ([0], [1], {"footprint": [1, 1]}, "odd"),
            ([0], [1], {"footprint": [1, 1], "offset": [2]}, "offset"),
        ],
    )
    def test_refusals(self, seed, mask, options, message):
        with pytest.raises(ValueError, match=message):
            reconstruction(seed, mask, **options)


class Offset(np.ndarray):
    ndim = property(lambda self: self.axes)
