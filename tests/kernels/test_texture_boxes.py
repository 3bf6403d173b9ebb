"""A small mask in a large image, whose work is confined to the mask's box."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import imkern as ik
from imkern.texture._args_features import AGGREGATES
from imkern.texture._boxes import find_crop
from tests.twins import assert_same, each_way, generators, refused

few = settings(max_examples=settings().max_examples // 4)


def stored_anyhow(rng, array):
    """The same values, with the axes in another order in memory, and perhaps reversed."""
    order, step = rng.permutation(array.ndim), rng.choice([1, 1, -1])
    return array.transpose(order)[..., ::step].copy()[..., ::step].transpose(np.argsort(order))


def spots(rng, shape, dtype):
    """A few of the labels 1 to 3 in a box that may touch the edges."""
    labels = np.zeros(shape, dtype)
    sides = rng.integers(1, np.array(shape) // 3 + 2)
    starts = np.clip(rng.integers(-sides, shape), 0, shape - sides)
    labels[tuple(map(slice, starts, starts + sides))] = rng.integers(0, 4, sides)
    return labels


@given(generators, st.sampled_from(["?", "u1", ">i2", "f4", "i8"]))
def test_the_box_is_the_least_that_holds_the_mask(rng, dtype):
    shape = [(190, 200), (3, 30_000), (30_000, 3), (30, 31, 70), (4, 20, 21, 33)][rng.integers(5)]
    mask = np.zeros(shape, dtype)
    first_third = np.array(shape) // 3 + 1
    points = rng.integers(0, first_third, (rng.integers(1, 5), len(shape)))
    points += rng.integers(0, shape - first_third + 1)
    mask[tuple(points.T)] = 256 if mask.itemsize > 1 else 1
    axis = 0 if len(shape) == 4 else None
    expected = tuple(map(slice, points.min(0), points.max(0) + 1))[len(shape) // 4 :]
    for workers in each_way():
        assert find_crop(mask, axis, stored_anyhow(rng, mask), workers).box == expected


def test_the_box_of_a_large_mask_on_threads():
    mask = np.zeros((90, 500, 500), bool)
    mask[[3, 40], [400, 200], [7, 300]] = True
    for workers in each_way():
        assert find_crop(mask, None, mask, workers).box == np.s_[3:41, 200:401, 7:301]


def with_and_without_boxes(function, *args, **options):
    found = function(*args, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("imkern.texture._boxes._FEWEST_PIXELS", np.inf)
        assert_same(found, function(*args, **options))
    return found


def case(rng):
    shape, axis = [((200, 190), None), ((25, 40, 41), None), ((130, 2, 140), 1)][rng.integers(3)]
    image = rng.integers(0, 200, shape).astype(rng.choice(["u1", ">i2", "f4"]))
    shared = axis is not None and rng.random() < 0.5
    labels = spots(rng, shape[::2] if shared else shape, rng.choice(["u1", "i8", "f4"]))
    options = {"levels": 200} if rng.random() < 0.5 else {"levels": 9, "range": (0, 180)}
    return stored_anyhow(rng, image), stored_anyhow(rng, labels), options | {"channel_axis": axis}


@few
@given(generators)
def test_glcm_and_haralick_keep_their_bits(rng):
    image, mask, options = case(rng)
    with_and_without_boxes(ik.glcm, image, mask=mask, **options)
    options |= {"aggregate": rng.choice([None, *AGGREGATES]), "features": "all"}
    with_and_without_boxes(ik.haralick, image, mask=mask, **options)
    if mask.shape == image.shape:
        with_and_without_boxes(ik.haralick, np.ma.array(image, mask=mask == 0), **options)


@few
@given(generators, st.sampled_from([None, [3, 1], [0, 2]]))
def test_regions_keep_their_bits(rng, index):
    image, labels, options = case(rng)
    mask = [None, labels < 3, spots(rng, labels.shape, bool)][rng.integers(3)]
    options |= {"aggregate": rng.choice([None, *AGGREGATES]), "index": index, "mask": mask}
    with_and_without_boxes(ik.haralick, image, labels=labels, **options)


@few
@given(generators, st.sampled_from([1, 3, 9, 31]))
def test_maps_keep_their_bits(rng, window):
    image, mask, options = case(rng)
    features = ["contrast", "homogeneity", "entropy", "correlation", "cluster_shade", "imc1"]
    offsets = rng.integers(-1, 2, (2, 3 if len(image) == 25 else 2))
    options |= {"features": features, "mask": mask}
    with_and_without_boxes(ik.texture_map, image, window, offsets, **options)


def test_large_maps_of_a_small_mask_are_ordinary_arrays(rng):
    image, mask = rng.integers(0, 256, (1500, 1501), np.uint8), np.zeros((1500, 1501), bool)
    mask[700:720, 1490:] = True
    options = {"mask": mask, "features": ["mean", "contrast"]}
    mean, contrast = with_and_without_boxes(ik.texture_map, image, 5, **options).values()
    mean[:600] = 7
    assert (mean[:600] == 7).all()
    assert_same([np.isnan(mean[600:]), np.isnan(contrast)], [~mask[600:], ~mask])


def test_an_empty_mask():
    image, mask = np.full((200, 200), np.nan), np.zeros((200, 200), bool)
    assert not ik.glcm(image, levels=2, mask=mask).any()
    assert np.isnan(ik.haralick(image, levels=2, mask=mask)["asm"]).all()
    assert ik.haralick(image, levels=2, labels=mask)["asm"].shape == (0, 4)
    assert np.isnan(ik.texture_map(image, 3, levels=2, mask=mask)["asm"]).all()


def test_bad_input_is_refused_as_it_is_for_a_small_image():
    image, mask = np.zeros((200, 200), np.uint8), np.zeros((200, 200))
    mask[5, 5] = 0.5
    refused(TypeError, "mask", "glcm", image, mask=mask)
    refused(ValueError, "mask", "glcm", image, mask=mask[1:] > 0)
    refused(ValueError, "labels", "haralick", image, mask=mask > 0, labels=image[1:], index=[1])
    refused(ValueError, "window", "texture_map", image, 4, mask=mask > 0)
