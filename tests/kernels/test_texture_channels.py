"""Channels and batches in the texture functions, beside a loop over them."""

import signal
import threading
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import imkern as ik
from imkern.texture._args_features import AGGREGATES
from tests.kernels.test_features import both, diagonal
from tests.textures import Scene, scene
from tests.twins import (
    DTYPES,
    assert_same,
    everywhere,
    generators,
    random_values,
    refused,
    twins,
)

dimensions = st.sampled_from([2, 3])
few = settings(max_examples=settings().max_examples // 3)


@given(generators, st.sampled_from(DTYPES), st.sampled_from(["uniform", "quantile"]))
def test_quantize(rng, dtype, method):
    s = scene(rng, rng.integers(1, 4), 2)
    values = random_values(rng, s.image.shape, dtype)
    values = np.clip(values, -1e30, 1e30) if dtype[0] == "f" else values
    s = s._replace(image=np.ma.array(values, mask=np.ma.getmask(s.image)))
    options = {"levels": rng.choice([1, 5, 256]), "method": method, "first_level": rng.integers(2)}
    options["range"] = (-1, 99.5) if rng.random() < 0.3 else None
    found = twins("quantize", s.image, mask=s.mask, channel_axis=s.axis, **options)
    assert_same(found, s.looped(partial(ik.quantize, **options), s.axis, mask=s.mask))
    assert_same(np.ma.getmaskarray(found), np.ma.getmaskarray(s.image))


@given(generators, dimensions, st.booleans())
def test_glcm(rng, ndim, symmetric):
    s = scene(rng, ndim, 5)
    offsets = rng.integers(-2, 3, (2, ndim)) if rng.random() < 0.5 else None
    options = {"offsets": offsets, "levels": 5, "symmetric": symmetric}
    found = twins("glcm", s.image, mask=s.mask, channel_axis=s.axis, **options)
    assert_same(found, s.looped(partial(ik.glcm, **options), 0, mask=s.mask))


@few
@given(generators, dimensions, st.sampled_from([None, *AGGREGATES]), st.booleans())
def test_haralick(rng, ndim, aggregate, labelled):
    s = scene(rng, ndim, 6, longest=12 // ndim)
    options = {"levels": 6, "aggregate": aggregate, "features": ["entropy", "mean", "imc1"]}
    arrays = {"mask": s.mask}
    if labelled:
        arrays["labels"], options["index"] = s.labels, [3, 0, 1, 70]
    found = both("haralick", s.image, channel_axis=s.axis, **arrays, **options)
    assert_same(found, s.looped(partial(ik.haralick, **options), 0, **arrays))


@few
@given(generators, dimensions)
def test_texture_map(rng, ndim):
    s = scene(rng, ndim, 4, longest=10 // ndim)
    options = {"window": 2 * rng.integers(0, 3, ndim) + 1, "levels": 4}
    options |= {"offsets": rng.integers(-1, 2, (2, ndim)), "features": ["mean", diagonal, "asm"]}
    found = both("texture_map", s.image, mask=s.mask, channel_axis=s.axis, rtol=2e-7, **options)
    assert_same(found, s.looped(partial(ik.texture_map, **options), s.axis, mask=s.mask))


@pytest.mark.parametrize("shape", [(64, 64, 64), (2, 256, 512)])
def test_many_small_channels_and_few_large_ones_on_threads(camera, shape):
    image = camera.reshape(shape)
    s = Scene(image, 0, image[0] > 20, image // 100)
    for function, options, arrays in [
        (ik.quantize, {"levels": 9}, {}),
        (ik.quantize, {"levels": 9, "method": "quantile"}, {}),
        (ik.glcm, {"levels": 20, "range": (0, 256)}, {}),
        (ik.haralick, {}, {}),
        (ik.haralick, {"index": [1, 2]}, {"labels": s.labels}),
        (ik.texture_map, {"window": 3, "offsets": (0, 1), "features": "mean"}, {}),
    ]:
        call, arrays = partial(function, **options), {"mask": s.mask, **arrays}
        found = everywhere(call, image, channel_axis=0, teams=(1, 3), **arrays)
        assert_same(found, s.looped(call, 0, **arrays))


def test_an_error_in_one_channel_stops_the_call():
    image = np.zeros((99, 64, 64))
    image[70, 3, 3] = np.nan
    refused(ValueError, "NaN", "quantize", image, 4, method="quantile", channel_axis=0)


@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_is_heard_within_a_channel(workers, rng):
    """Each channel would take minutes."""
    image, offsets = rng.integers(0, 8, (9, 500, 500), np.uint8), [(0, 1)] * 999
    timer = threading.Timer(0.1, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            ik.texture_map(image, 101, offsets, features="maximum", channel_axis=0, workers=workers)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


def test_labels_are_numbered_over_all_the_channels():
    image, labels = np.uint8([[[0, 2]], [[0, 3]]]), [[[1, 1]], [[2, 2]]]
    found = both("haralick", image, (0, 1), labels=labels, channel_axis=0)["contrast"]
    assert_same(found[..., 0], np.array([[4, np.nan], [np.nan, 9]]))


def test_no_channels():
    image = np.empty((4, 5, 0), np.uint8)
    assert twins("quantize", image, 4, channel_axis=2).shape == image.shape
    assert twins("glcm", image, levels=2, channel_axis=2).shape == (0, 4, 2, 2)
    assert both("haralick", image, channel_axis=2)["asm"].shape == (0, 4)
    assert both("texture_map", image, 3, channel_axis=2)["asm"].shape == image.shape


class TestWhatMayBeColour:
    CALLS = (("quantize", 4), ("glcm",), ("haralick",), ("texture_map", 3))

    @pytest.mark.parametrize("call", CALLS)
    @pytest.mark.parametrize(("shape", "axis"), [((2, 16, 16), 0), ((16, 20, 4), -1)])
    def test_is_refused(self, call, shape, axis):
        name, *arguments = call
        image = np.zeros(shape, np.uint8)
        refused(ValueError, f"channel_axis={axis}", name, image, *arguments)
        refused(ValueError, "channel_axis", name, np.ma.array(image, mask=True), *arguments)
        for sign in ({"channel_axis": None}, {"mask": image == 0}):
            getattr(ik, name)(image, *arguments, **sign)

    @pytest.mark.parametrize("shape", [(1, 16, 16), (5, 16, 16), (3, 15, 99), (16, 3, 16)])
    def test_other_shapes_are_volumes(self, shape):
        assert len(ik.glcm(np.zeros(shape, bool))) == 13

    def test_other_signs_of_a_volume(self):
        image = np.zeros((3, 16, 16), np.uint8)
        assert len(ik.glcm(image, (1, 0, 0))) == 1
        assert ik.texture_map(image, (3, 3, 3))["asm"].shape == image.shape
        assert ik.haralick(image, labels=image + 1)["asm"].shape == (1, 13)
        assert ik.haralick(image, aggregate="2.5d-merged")["asm"] == 1
        assert not twins("quantize", image, 4, range=(0, 1)).any()
        refused(ValueError, "channel_axis", "haralick", image, aggregate="merged")
        refused(ValueError, "channel_axis", "glcm", image, (0, 1))

    def test_a_flat_colour_has_no_contrast(self):
        picture = np.full((20, 30, 3), (200, 30, 90), np.uint8)
        assert_same(ik.haralick(picture, channel_axis=-1)["contrast"], np.zeros((3, 4)))


def test_bad_input():
    image = np.zeros((3, 4, 5), np.uint8)
    refused(ValueError, "channel_axis", "glcm", image, channel_axis=3)
    refused(TypeError, "channel_axis", "glcm", image, channel_axis=True)
    refused(ValueError, "2-D or 3-D", "glcm", image[0], channel_axis=0)
    refused(ValueError, "channel_axis", "glcm", image[None])
    refused(ValueError, "offsets", "glcm", image, (0, 0, 1), channel_axis=0)
    refused(ValueError, "window", "texture_map", image, (3, 3, 3), channel_axis=0)
    refused(ValueError, "every channel", "glcm", image, mask=image[0], channel_axis=1)
    refused(ValueError, "every channel", "haralick", image, labels=image[0], channel_axis=1)
