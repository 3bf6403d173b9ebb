"""imkern.jit, and through it the entry points that C++ and Cython share."""

import gc
import runpy
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from hypothesis import given, strategies as st

import imkern as ik
from imkern import jit
from tests.processes import ROOT, run
from tests.twins import assert_same, generators, random_values

EXAMPLE = ROOT / "examples/numba/blocks.py"


def strided(rng, array):
    """The same values in a new layout. Numba has one type for all of these."""
    step = int(rng.choice([2, -1]))
    wide = np.zeros((*array.shape[:-1], 2 * array.shape[-1] + 2), array.dtype)
    view = wide[..., ::step][..., : array.shape[-1]]
    view[...] = array
    return view


def test_the_example(camera, astronaut):
    example = runpy.run_path(EXAMPLE)
    images = [camera[shift:, :128][:64] // 16 for shift in range(0, 400, 50)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda image: example["block_energy"](image, 64, 16), images))
    for image, energy in zip(images, found, strict=True):
        expected = ik.haralick(image[:, 64:], levels=16, aggregate="merged")["asm"]
        assert energy[0, 1] == pytest.approx(expected)

    image = camera * 1.0
    expected = ik.histogram(image - ik.reconstruct(image - 8, image), 4, (0, 8))[0]
    assert_same(example["dome_heights"](image, 8.0), expected)
    pixels, palette = astronaut.reshape(-1, 3), np.array([[0, 0, 0], [255, 0, 0], [255, 255, 255]])
    expected = np.bincount(ik.assign(pixels, palette)) / len(pixels)
    assert_same(example["palette_shares"](pixels, palette), expected)
    plan = ik.Curvelet(image.shape)
    c = plan.forward(image)
    c.data[np.abs(c.data) < 9] = 0
    assert_same(example["without_weak_curvelets"](plan, image, 9.0), plan.inverse(c))


def test_a_users_cached_function_works_in_the_next_process(tmp_path):
    script = shutil.copy(EXAMPLE, tmp_path / "cached.py")
    script.write_text(script.read_text().replace("nogil=True", "nogil=True, cache=True"))
    first = run(sys.executable, script)
    second = run(sys.executable, script, NUMBA_DEBUG_CACHE="1")
    assert second.count("data loaded") >= 4
    assert "data saved" not in second
    assert first.splitlines()[-1] == second.splitlines()[-1]


@given(
    generators, st.sampled_from([("u1", 2), ("i8", 3), ("u2", 2)]), st.sampled_from([2, 99, 300])
)
def test_glcm(rng, kind, levels):
    dtype, ndim = kind
    shape = rng.integers(2, 20, ndim)
    mask = rng.random(shape) < 0.8
    image = np.where(mask, rng.integers(0, min(levels, 256), shape), -1).astype(dtype)
    offsets, symmetric = rng.integers(-20, 20, (2, ndim)) // rng.choice([1, 8]), bool(shape[0] % 2)
    assert_same(
        jit.glcm(strided(rng, image), offsets, levels, strided(rng, mask), symmetric, 2),
        ik.glcm(image, offsets, levels=levels, mask=mask, symmetric=symmetric),
    )


def test_defaults(camera, astronaut):
    volume = camera.reshape(8, 64, 512)
    assert_same(jit.glcm(volume), ik.glcm(volume))
    assert_same(jit.glcm(camera > 99), ik.glcm(camera > 99))
    assert_same(jit.reconstruct(volume // 2, volume), ik.reconstruct(volume // 2, volume))
    mask = camera > 99
    assert_same(jit.hsv_histogram(astronaut, mask), ik.hsv_histogram(astronaut, mask=mask))


@given(generators, st.sampled_from(["?", "i2", "f4"]), st.sampled_from(["dilation", "erosion"]))
def test_reconstruct(rng, dtype, method):
    pair = np.sort(random_values(rng, (2, *rng.integers(2, 40, 2)), dtype), axis=0)
    seed, mask = pair if method == "dilation" else pair[::-1]
    footprint = rng.random(rng.integers(2, 5, 2)) < 0.6
    assert_same(
        jit.reconstruct(strided(rng, seed), mask, method, strided(rng, footprint)),
        ik.reconstruct(seed, mask, method=method, footprint=footprint),
    )


@given(generators, st.sampled_from(["i1", "f4"]))
def test_assign(rng, dtype):
    points, centers = (rng.normal(0, 3, (rng.integers(2, 99), 5)).astype(dtype) for _ in range(2))
    assert_same(jit.assign(points, strided(rng, centers)), ik.assign(points, centers))


@given(generators, st.sampled_from(["u1", "f4", "f8"]), st.integers(1, 99))
def test_histogram(rng, dtype, bins):
    values = (rng.random((rng.integers(1, 9), 7)) * 99).astype(dtype)
    mask, weights = rng.random(values.shape) < rng.choice([0, 0.1, 0.9]), rng.random(values.shape)
    assert_same(jit.histogram(values, bins, mask=mask), ik.histogram(values, bins, mask=mask))
    limits = tuple(np.sort(rng.random(2) * 99).tolist())
    assert_same(
        jit.histogram(values, bins, limits, weights),
        ik.histogram(values, bins, limits, weights=weights),
    )
    if dtype == "u1":
        edges = np.sort(rng.integers(0, 99, bins + 1))
        assert_same(jit.histogram(values, edges), ik.histogram(values, edges))


def test_empty_arrays():
    nothing = np.zeros((0, 5), "u1")
    assert not jit.glcm(nothing).any()
    assert jit.reconstruct(nothing, nothing).shape == (0, 5)
    assert jit.assign(nothing, np.ones((2, 5))).shape == (0,)
    assert_same(jit.histogram(nothing), ik.histogram(nothing))


BYTES, REALS = np.zeros((3, 5), "u1"), np.zeros((3, 5))


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (jit.glcm, (BYTES + 4, None, 4), "grey levels from 0"),
        (jit.glcm, (BYTES, None, 0), "levels must"),
        (jit.glcm, (REALS,), "integers"),
        (jit.glcm, (BYTES, BYTES), "offsets must"),
        (jit.glcm, (BYTES, None, 4, BYTES[1:]), r"mask must have shape \(3, 5\), not \(2, 5\)"),
        (jit.reconstruct, (BYTES + 1, BYTES), "seed"),
        (jit.reconstruct, (BYTES, BYTES[1:]), "one shape"),
        (jit.reconstruct, (BYTES, REALS), "one dtype"),
        (jit.reconstruct, (BYTES, BYTES, "both"), "method"),
        (jit.reconstruct, (BYTES, BYTES, "erosion", BYTES[0]), "footprint"),
        (jit.assign, (REALS + np.nan, REALS), "points holds NaN"),
        (jit.assign, (REALS, REALS + np.inf), "centers holds NaN"),
        (jit.assign, (REALS, REALS[:0]), "centers must"),
        (jit.assign, (REALS, REALS, 0), "workers"),
        (jit.histogram, (np.array([[0, np.nan, 1]]),), "finite"),
        (jit.histogram, (REALS, np.array([1, np.nan])), "ascending"),
        (jit.hsv_histogram, (BYTES,), "3 channels"),
    ],
)
def test_refusals(function, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(*arguments)


def test_a_wrong_type_is_named():
    with pytest.raises(numba.TypingError, match="needs real arrays"):
        jit.assign(REALS + 1j, REALS)


@pytest.mark.parametrize("dtype", ["f8", "c8"])
def test_curvelets(rng, dtype):
    plan = ik.Curvelet((37, 50), dtype=dtype)
    image = (rng.random(plan.shape) * (1 if dtype == "f8" else 1 + 2j)).astype(dtype)
    c = jit.curvelet_forward(plan, strided(rng, image))
    assert_same(c, plan.forward(image).data)
    assert_same(jit.curvelet_inverse(plan, c), plan.inverse(c))
    with pytest.raises(ValueError, match="plan's shape"):
        jit.curvelet_forward(plan, strided(rng, image[1:]))
    with pytest.raises(ValueError, match="coefficients must be"):
        jit.curvelet_inverse(plan, c[1:])
    image[3, 3] = np.nan
    with pytest.raises(ValueError, match="image holds NaN"):
        jit.curvelet_forward(plan, strided(rng, image))


def test_compiled_code_lets_go_of_a_plan():
    plan = ik.Curvelet((8, 8))
    references = sys.getrefcount(plan)
    jit.curvelet_inverse(plan, np.zeros(plan.size, complex))
    gc.collect()
    assert sys.getrefcount(plan) == references
