"""`texture_table`'s kernels against its twin, on inputs that take each of their paths."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import ndimage

import imkern as ik
from imkern.texture._args_features import AGGREGATES
from imkern.texture._table import _api, _reference
from tests.twins import DTYPES, assert_same, everywhere, generators, refused

MATRICES = ["glcm", "glrlm", "glszm", "gldzm", "ngtdm", "ngldm"]


def assert_close(table, expected):
    assert list(table) == list(expected)
    for name, column in expected.items():
        assert table[name].dtype == column.dtype
        if column.dtype.kind != "f":
            np.testing.assert_array_equal(table[name], column, err_msg=name)
            continue
        # These are roots of a rounding error, or sums whose terms cancel, where the truth is 0.
        atol = 1e-6 if "imc2" in name or "max_correlation" in name else 1e-9
        if "cluster_shade" in name:
            atol = 1e-9 * np.nanmax(np.abs(table[name.replace("shade", "prominence")]), initial=1)
        if not np.allclose(table[name], column, 1e-9, atol, equal_nan=True):
            np.testing.assert_allclose(table[name], column, 1e-9, atol, err_msg=name)


def both(*args, **options):
    table = everywhere(_api.measure_regions, *args, **options)
    assert_close(table, _reference.measure_regions(*args, **options))
    return table


def blobs(rng, shape, count):
    """Whole numbers below `count`, in patches of any size from a pixel upwards."""
    noise = ndimage.uniform_filter(rng.random(shape), rng.choice([1, 2, 5]))
    return (noise.argsort(axis=None).argsort() * count // noise.size).reshape(shape)


@st.composite
def scenes(draw):
    """An image, its labels, and the options that say which pixels count."""
    rng = draw(generators)
    shape = [rng.integers(1, 5), rng.integers(1, 12), rng.choice([1, 7, 19, 40])]
    shape = tuple(rng.permutation(shape[draw(st.booleans()) :]))
    image = blobs(rng, shape, rng.choice([1, 2, 5, 100])).astype(draw(st.sampled_from(DTYPES)))
    if image.dtype.kind == "f":
        image = image / image.dtype.type(7) - 3
    labels = blobs(rng, shape, rng.integers(2, 5))
    options = {"channel_axis": None}
    if rng.random() < 0.4:
        options["mask"] = blobs(rng, shape, 4) > 0
    if rng.random() < 0.3:
        options["keep"] = (int(rng.integers(-2, 2)), rng.choice([3, 60, np.inf]))
    return image, [labels, labels > 0, None][rng.choice([0, 0, 1, 2])], options


GRADINGS = st.sampled_from(
    [
        {"levels": 1},
        {"levels": 8},
        {"levels": 3000},
        {"levels": 65536, "range": (0, 50)},
        {"bin_width": 1},
        {"bin_width": 0.3, "range": (-1, 20)},
        {"bin_width": 25},
    ]
)


@settings(max_examples=settings().max_examples // 2)
@given(
    scenes(),
    GRADINGS,
    st.sampled_from([None, *AGGREGATES]),
    st.sampled_from([1, 1, 2, [1, 3]]),
    st.integers(-3, 2),
    st.sampled_from([0, 0, 1, 10**10]),
)
def test_the_kernels_equal_the_twin(scene, grading, aggregate, distances, slice_axis, tolerance):
    image, labels, options = scene
    options |= {"aggregate": aggregate, "distances": distances, "slice_axis": slice_axis}
    both(image, labels, **grading, **options, tolerance=tolerance)


@settings(max_examples=settings().max_examples // 5)
@given(scenes(), GRADINGS, st.sampled_from(AGGREGATES), st.booleans(), st.booleans())
def test_other_libraries_conventions(scene, grading, aggregate, symmetric, shells):
    image, labels, options = scene

    def weigh(offsets):
        lengths = np.abs(offsets) @ [2.5, 1, 0.5][: image.ndim]
        return np.exp(-lengths) * (lengths != 1)

    options |= {"weigh": weigh, "symmetric": symmetric, "shells": shells, "distances": [2, 1]}
    options["count_lone"] = shells
    families = ["glcm", "glcm_max_correlation", "glrlm", "ngtdm", "ngldm"]
    both(image, labels, families=families, aggregate=aggregate, **grading, **options)


class TestLargeAndOdd:
    @pytest.mark.parametrize("levels", [6, 256, 5000])
    @pytest.mark.parametrize("aggregate", ["averaged", "merged"])
    def test_a_photograph_with_gaps(self, camera, rng, levels, aggregate):
        image = camera[100:220, 200:330] + rng.random((120, 130))
        both(image, np.ones(image.shape, bool), levels=levels, keep=(20, 230), aggregate=aggregate)

    def test_rows_longer_than_a_stretch(self, rng):
        image = blobs(rng, (7, 4500), 3)
        image[2:5, 10:4400] = 1
        both(image, levels=3, families=MATRICES)

    def test_more_neighbours_than_a_byte_counts(self, rng):
        image = rng.integers(60000, 65536, (8, 9, 10))
        both(image, bin_width=1, range=(0, 65535), distances=4, families=["ngtdm", "ngldm"])

    def test_runs_longer_than_16_bits_count(self):
        image = np.uint16([0] * 70_000 + [65535])[None]
        for line in (image, image.T):
            table = ik.texture_table(line, bin_width=1, families="glrlm", aggregate="merged")
            singles = 3 * 70_001 + 1
            assert table["glrlm_long_run_emphasis"] == (70_000**2 + singles) / (singles + 1)

    def test_huge_zones(self):
        """Three zones of 90,000 pixels, of which two have one level."""
        image = np.uint16([0, 65535, 0]).repeat(300)[:, None].repeat(300, axis=1)
        table = everywhere(ik.texture_table, image, bin_width=1, families="glszm")
        assert table["glszm_large_zone_emphasis"] == 90_000**2
        assert table["glszm_zone_size_non_uniformity"] == 3
        assert table["glszm_grey_level_non_uniformity"] == pytest.approx(5 / 3)
        assert table["glszm_high_grey_level_zone_emphasis"] == pytest.approx((2 + 65536**2) / 3)

    def test_huge_and_negative_ids(self, rng):
        image = rng.random((6, 8))
        for ids in (np.int64([-5, 0, 2**63 - 1, 7]), np.uint64([0, 2**64 - 1, 2**63, 300])):
            table = both(image, ids.repeat(12).reshape(6, 8), levels=4)
            assert table["label"].tolist() == sorted(ids[ids > 0].tolist())

    def test_100_000_cells(self, rng):
        """Each of 10 patterns is repeated in 10,000 cells, whose labels are shuffled."""
        patterns, labels = rng.integers(0, 99, (3, 10 * 3)), rng.permutation(100_000) + 1
        image = np.tile(patterns, (100, 100))
        cells = labels.reshape(100, 1000).repeat(3, 0).repeat(3, 1)
        table = ik.texture_table(image, cells, levels=8)
        expected = ik.reference.texture_table(
            patterns, np.arange(30)[None].repeat(3, 0) // 3 + 1, levels=8
        )
        assert table.pop("label").tolist() == list(range(1, 100_001))
        rows = labels[[*range(10), *range(99_990, 100_000)]] - 1
        assert_close(
            {name: column[rows] for name, column in table.items()},
            {name: np.tile(expected[name], 2) for name in table},
        )

    def test_scattered_regions(self, rng):
        both(rng.random((60, 70)), rng.integers(1, 6, (60, 70)), levels=4)

    def test_a_regions_box_may_be_far_larger_than_memory_allows(self):
        """As float64, it would take 34 GB."""
        row = np.zeros(2**16, np.uint8)
        row[[0, 1, -1]] = 1
        labels = np.broadcast_to(row, (2**16 + 1, 2**16))
        table = ik.texture_table(labels, labels, families=["glszm", "gldzm"])
        assert table["pixels"] == 3 * len(labels)
        assert table["glszm_large_zone_emphasis"] == (1 + 2**2) / 2 * len(labels) ** 2

    def test_a_small_region_of_a_large_image_is_measured_as_in_its_box(self, rng):
        image, labels = rng.random((300, 400)), np.zeros((300, 400), int)
        image[0, 0], labels[50:70, 80:110] = np.nan, blobs(rng, (20, 30), 3)
        box = np.s_[50:70, 80:110]
        for cover in ("labels", "mask"):
            assert_same(
                ik.texture_table(image, **{cover: labels}, levels=5),
                ik.texture_table(image[box], **{cover: labels[box]}, levels=5),
            )

    @pytest.mark.parametrize("scale", [1e-120, 1e120])
    def test_the_shape_of_a_distribution_holds_at_any_scale(self, rng, scale):
        image = rng.exponential(size=(9, 9))
        plain, scaled = (both(image * s, families="statistics") for s in (1, scale))
        for name in ("statistics_skewness", "statistics_kurtosis"):
            assert scaled[name] == pytest.approx(plain[name])

    @pytest.mark.parametrize("shape", [(0, 5), (5, 0), (0, 3, 3)])
    def test_an_image_without_pixels(self, shape):
        assert both(np.zeros(shape, np.uint8), distances=2)["pixels"].tolist() == [0]
        assert both(np.zeros(shape, np.uint8), np.zeros(shape, int))["label"].size == 0


class TestChannels:
    @pytest.mark.parametrize("axis", [0, 1, -1])
    @pytest.mark.parametrize("shared", [True, False])
    def test_each_is_taken_on_its_own(self, rng, axis, shared):
        stack, masks = rng.random((3, 9, 11)), rng.random((3, 9, 11)) < 0.9
        labels = rng.integers(0, 3, (3, 9, 11)) * np.arange(1, 4)[:, None, None]
        labels = labels[[0, 0, 0]] if shared else labels
        image, mask, own = (np.moveaxis(a, 0, axis) for a in (stack, masks, labels))
        table = both(image, labels[0] if shared else own, mask=mask, levels=5, channel_axis=axis)
        assert list(table)[:3] == ["label", "channel", "pixels"]
        assert table.pop("channel").tolist() == [0, 0, 1, 1, 2, 2]
        for c in range(3):
            alone = ik.texture_table(stack[c], labels[c], mask=masks[c], levels=5)
            assert_same({name: column[2 * c : 2 * c + 2] for name, column in table.items()}, alone)

    def test_a_batch_of_masked_patches(self, rng):
        patches = np.ma.masked_less(rng.random((4, 6, 6)), [[[0]], [[0.3]], [[2]], [[0.1]]])
        table = both(patches, levels=4, channel_axis=0)
        assert table["pixels"].tolist() == patches.count(axis=(1, 2)).tolist()

    def test_what_may_be_colour_is_refused(self):
        picture = np.zeros((20, 20, 3), np.uint8)
        refused(ValueError, "channel_axis=-1", "texture_table", picture, np.ones((20, 20)))
        for shown in ({"channel_axis": None}, {"aggregate": "3d-merged"}, {"labels": picture == 0}):
            assert ik.texture_table(picture, **shown)["pixels"] == 1200


@pytest.mark.parametrize(
    ("error", "match", "options"),
    [
        (ValueError, "give levels", {"levels": None}),
        (TypeError, "either levels", {"bin_width": 1}),
        (ValueError, "levels", {"levels": 0}),
        (ValueError, "bin_width must be above 0", {"levels": None, "bin_width": 0}),
        (ValueError, "more than 65536", {"levels": None, "bin_width": 1e-6}),
        (ValueError, "range", {"range": (3, 3)}),
        (ValueError, "families has 'shape'", {"families": ["glcm", "shape"]}),
        (ValueError, "families", {"families": []}),
        (ValueError, "keep must be a pair", {"keep": 3}),
        (ValueError, "keep must be .* in that order", {"keep": (3, 1)}),
        (ValueError, "keep", {"keep": (np.nan, 1)}),
        (ValueError, "distances", {"distances": [1, 0]}),
        (ValueError, "distances", {"distances": []}),
        (TypeError, "distances", {"distances": 1.5}),
        (ValueError, "aggregate", {"aggregate": "3d"}),
        (ValueError, "slice_axis", {"slice_axis": 3}),
        (ValueError, "tolerance", {"tolerance": -1}),
        (ValueError, "labels must have shape", {"labels": [1, 1]}),
        (TypeError, "labels", {"labels": np.full((2, 2), 0.5)}),
        (ValueError, "mask must have shape", {"mask": [1, 1]}),
        (ValueError, "2-D or 3-D", {"image": [1, 2]}),
        (ValueError, "NaN or infinity", {"image": [[1, np.nan]], "keep": (0, 5)}),
        (ValueError, "NaN or infinity", {"image": [[1, np.inf]]}),
        (ValueError, "too far apart", {"image": [[-1e308, 1e308]]}),
    ],
)
def test_bad_input(error, match, options):
    refused(error, match, "texture_table", **{"image": np.eye(2), "levels": 4} | options)


def test_a_region_that_is_too_large_is_refused():
    with pytest.raises(ik.TooLargeError, match="several labels"):
        ik.texture_table(np.broadcast_to(np.uint8(0), (2**15, 2**16)))
