"""Each way through the flat filters: plans, tiles, layouts, formats of keys, gaps and threads."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import ndimage

import imkern as ik
from tests.twins import DTYPES, each_way, everywhere, generators, random_values, refused, twins

FILTERS = ["erode", "dilate", "opening", "closing", "white_tophat", "black_tophat"]
filters, dtypes = st.sampled_from(FILTERS), st.sampled_from(DTYPES)
few = settings(max_examples=settings().max_examples // 4)


def picture(rng, shape, dtype, footprint):
    """Values whose extremes under the footprint still vary, and whose differences fit the dtype."""
    dtype, area = np.dtype(dtype), max(1, np.count_nonzero(footprint))
    rare = rng.random(shape) < min(0.5, 1 / area)
    if dtype.kind == "b":
        return rare ^ (rng.random() < 0.5)
    if dtype.kind == "f":
        return rng.normal(size=shape).astype(dtype)
    top = np.iinfo(dtype).max
    low, high = (-(top // 2), top // 2) if dtype.kind == "i" else (0, top)
    spikes = rng.integers(low, high, shape, dtype, endpoint=True)
    return np.where(rare, spikes, dtype.type((low + high) // 2))


def check(name, image, footprint, teams=(1,), **options):
    if "tophat" in name and image.dtype.kind == "i":
        # Without its origin a footprint can see nothing, which is too far from any value.
        footprint[*np.array(footprint.shape) // 2] = True
    return twins(name, image, footprint, teams=teams, **options)


def gaps(rng, shape):
    return rng.random(shape) < 0.8 if rng.random() < 0.5 else None


def cross(rows, columns):
    footprint = np.zeros((rows, columns), bool)
    footprint[rows // 2] = footprint[:, columns // 2] = True
    return footprint


def repeated(rng, side):
    """A random motif at an even step, perhaps far from the origin."""
    footprint = np.zeros((3 * side + 4, 3 * side + 4), bool)
    motif, (down, right) = rng.random((3, 3)) < 0.4, rng.integers(0, 4, 2)
    for i in range(side):
        footprint[i * down : i * down + 3, i * right : i * right + 3] |= motif
    return footprint[:, :: rng.choice([1, -1])]


SHAPES = {
    "rectangle": lambda rng, side: np.ones((side, rng.integers(1, 20)), bool).T,
    "column": lambda rng, side: np.ones((3 * side, 1), bool),
    "line": lambda rng, side: ik.line(3 * side, rng.random() * np.pi),
    "diagonal": lambda rng, side: np.eye(side, dtype=bool)[:: rng.choice([1, -1])],
    "disk": lambda rng, side: ik.disk(side / 4),
    "ring": lambda rng, side: ik.disk(side // 4 + 2) ^ np.pad(ik.disk(side // 4), 2),
    "cross": lambda rng, side: cross(side, rng.integers(1, 70)),
    "repeated": repeated,
}


@pytest.mark.parametrize("kind", SHAPES)
@few
@given(generators, st.integers(1, 70), dtypes, filters)
def test_footprints_with_runs(kind, rng, side, dtype, name):
    footprint = SHAPES[kind](rng, side)
    image = picture(rng, rng.integers(1, [70, 150]), dtype, footprint)
    check(name, image, footprint, mask=gaps(rng, image.shape))


@given(generators, dtypes, filters, st.sampled_from(["box", "ball", "noise"]))
def test_volumes(rng, dtype, name, kind):
    sides = rng.integers(1, 7, 3)
    footprint = ik.ball(3, 3 / sides.clip(2) * 2) if kind == "ball" else np.ones(sides, bool)
    footprint &= kind != "noise" or rng.random(sides) < 0.5
    image = picture(rng, rng.integers(1, [12, 12, 80]), dtype, footprint)
    check(name, image, footprint, mask=gaps(rng, image.shape))


@given(generators, dtypes, filters, st.sampled_from([2, 3, 4, 5, 13, 40, 300]), st.integers(0, 2))
def test_channels_in_any_layout(rng, dtype, name, channels, axis):
    footprint = rng.random(rng.integers(1, 7, 2)) < 0.8
    sides = rng.integers(1, [12, 70])
    image = picture(rng, np.insert(sides, axis, channels), dtype, footprint)
    image = np.flip(image, tuple(np.flatnonzero(rng.random(3) < 0.15)))
    mask = gaps(rng, sides if rng.random() < 0.7 else image.shape)
    result = check(name, image, footprint, mask=mask, channel_axis=axis)
    if mask is None:
        np.testing.assert_array_equal(
            getattr(ik, name)(image, np.expand_dims(footprint, axis)), result
        )


@few
@given(
    generators,
    st.sampled_from(["erode", "dilate", "opening", "closing"]),
    st.sampled_from(
        [
            # Rows that are cut into strips, in each format of keys
            ((9, 90_001), "?", (4, 9)),
            ((30, 12_001), "u1", (5, 12)),
            ((40, 1_301, 3), "i2", (3, 7, 1)),
            ((100_003,), "f4", (40,)),
            # Footprints that span too much memory
            ((150, 500), "f8", (120, 3)),
            ((12, 150, 100), "i8", (6, 3, 4)),
            ((45, 2_500), "f4", (40, 30)),
            # An image that is fetched ahead
            ((700, 1_000), "f8", (3, 3)),
            # Bands for threads
            ((2_000, 700), "u1", (5, 5)),
            ((3, 700, 300), "u2", (1, 4, 3)),
            ((301, 64, 64), "u1", (1, 3, 3)),
        ]
    ),
)
def test_tiles_join_up(rng, name, case):
    shape, dtype, sides = case
    footprint = rng.random(sides) < 10 / np.prod(sides)
    footprint.flat[[0, -1]] = True
    image = picture(rng, shape, dtype, footprint)
    twins(name, image, footprint, mask=gaps(rng, shape), teams=(1, 5))


@few
@given(generators, st.sampled_from([*DTYPES, "f2"]), st.sampled_from([3, 40, 150]))
def test_openings_by_several_lines_are_merged(rng, dtype, width):
    image = picture(rng, (rng.integers(1, 40), width), dtype, [1])
    lengths, angles = [int(rng.integers(1, 45))], list(rng.random(3) * np.pi)
    mask = gaps(rng, image.shape)
    twins("directional_profile", image, lengths, angles=angles, mask=mask, teams=(1,))


@given(generators, dtypes, filters, st.booleans())
def test_a_footprint_of_one_pixel(rng, dtype, name, member):
    image = picture(rng, rng.integers(1, 80, 2), dtype, [1])
    result = check(name, image, np.array([[member]]), mask=gaps(rng, image.shape))
    assert not np.shares_memory(result, image)


@pytest.mark.parametrize("workers", [None, 2])
def test_small_plain_calls_are_checked_like_any_other(rng, workers):
    image, cross_of_bytes = rng.integers(0, 999, (9, 20), np.int16), ik.disk(1).astype(np.uint8)
    expected = ik.reference.erode(image, cross_of_bytes)
    unaligned = np.frombuffer(b"\0" + image.tobytes(), np.int16, offset=1).reshape(image.shape)
    for same in (image, image.astype(">i2"), unaligned, np.asfortranarray(image)):
        np.testing.assert_array_equal(ik.erode(same, cross_of_bytes, workers=workers), expected)
    refused(ValueError, "flat", "erode", image, 2 * cross_of_bytes)
    refused(ValueError, "flat", "erode", image, np.full((3, 3), np.nan))
    refused(ValueError, "axes", "erode", image, np.ones(3, bool))
    refused(ValueError, "none empty", "erode", image, np.ones((0, 3), bool))
    refused(ValueError, "scalar", "erode", np.array(1), np.array(True))
    refused(TypeError, "real numbers", "erode", image * 1j, cross_of_bytes)
    refused(ValueError, "workers", "erode", image, np.ones((1, 1), bool), workers=0)


@pytest.mark.parametrize("sides", [(101, 101), (301, 1), (1, 301), (64, 200)])
def test_large_rectangles_are_scipys(rng, sides):
    image = rng.normal(size=(400, 1500)).astype(np.float32)
    expected = ndimage.minimum_filter(image, sides, mode="constant", cval=np.inf)
    np.testing.assert_array_equal(everywhere(ik.erode, image, np.ones(sides, bool)), expected)


@pytest.mark.parametrize("radius", [4, 15, 30])
def test_binary_balls_are_distances(rng, radius):
    image = np.ones((50, 70, 90), bool)
    image[*rng.integers(0, image.shape, (3, 3)).T] = False
    expected = ndimage.distance_transform_edt(image) > radius
    np.testing.assert_array_equal(everywhere(ik.erode, image, ik.ball(radius)), expected)
    np.testing.assert_array_equal(everywhere(ik.dilate, ~image, ik.ball(radius)), ~expected)


@given(generators, filters, st.integers(1, 200), st.sampled_from(["f4", "f8"]))
def test_any_nan_is_an_error_unless_it_is_missing(rng, name, width, dtype):
    footprint = rng.random(rng.integers(1, 9, 2)) < 0.1
    image = picture(rng, (rng.integers(1, 40), width), dtype, footprint)
    image.flat[rng.choice([0, -1, rng.integers(image.size)])] = rng.choice([np.nan, -np.nan])
    refused(ValueError, "NaN", name, image, footprint)
    twins(name, image, footprint, mask=~np.isnan(image), teams=(1,))


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8"])
@pytest.mark.parametrize("width", [3, 200])
def test_a_top_hat_overflows_only_where_it_is_used(dtype, width):
    image = np.full(width, np.iinfo(dtype).min, dtype)
    image[-2] = 0
    refused(ValueError, "too far apart", "white_tophat", image, [1, 1, 1])
    refused(ValueError, "too far apart", "black_tophat", ~image, [1, 1, 1])
    twins("white_tophat", image, [1, 1, 1], mask=image < 0)
    assert twins("white_tophat", image | 1, [1]).max() == 0


@pytest.mark.parametrize("name", FILTERS)
def test_zeros_of_either_sign_give_the_same_bits(rng, name):
    image = rng.choice([0.0, -0.0], (300, 700))
    results = {getattr(ik, name)(image, ik.disk(3), workers=n).tobytes() for n in each_way()}
    assert len(results) == 1


@pytest.mark.parametrize("name", FILTERS)
def test_a_bool_is_true_whatever_its_byte(rng, name):
    raw, footprint = rng.choice(np.uint8([0, 1, 2, 128]), (20, 131)), np.uint8([[2, 0, 1] * 4])
    result = everywhere(getattr(ik, name), raw.view(bool), footprint.view(bool))
    np.testing.assert_array_equal(result.view("u1"), getattr(ik, name)(raw != 0, footprint != 0))


@settings(max_examples=15)
@given(
    generators, st.sampled_from(DTYPES), st.sampled_from(["erode", "dilate", "opening", "closing"])
)
def test_a_large_footprint_by_sheets(rng, dtype, name):
    shape = [*rng.integers(1, 30, 3), *[2] * rng.integers(2)]
    volume = random_values(rng, shape, dtype, 300).transpose(rng.permutation(len(shape)))
    least = 63 if dtype == "?" else 32
    footprint = rng.random([*rng.integers(least, least + 3, 3), 1][: len(shape)]) < 0.001
    twins(name, volume, footprint)


def test_a_nan_that_no_sheet_sees_is_an_error():
    footprint = np.zeros((23, 23, 23), bool)
    footprint[0, 0, 0] = True
    refused(ValueError, "NaN", "erode", np.full((3, 3, 3), np.nan), footprint)
