import csv
import math
import tracemalloc
from decimal import Decimal, localcontext

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from skimage.feature import graycoprops

import imkern as ik
from imkern.texture._args_features import AGGREGATES
from imkern.texture._reference_features import FORMULAS
from tests.twins import assert_same, everywhere, generators, refused, twins

ALL = ik.FEATURE_SETS["all"]
IBSI_NAMES = {
    "Joint maximum": "maximum",
    "Joint average": "mean",
    "Joint variance": "variance",
    "Joint entropy": "entropy",
    "Angular second moment": "asm",
    "Normalised inverse difference": "inverse_difference_normalized",
    "Inverse difference moment": "homogeneity",
    "Normalised inverse difference moment": "homogeneity_normalized",
    "Information correlation 1": "imc1",
    "Information correlation 2": "imc2",
}


def assert_features_close(actual, expected, rtol=1e-9, levels=1):
    assert list(actual) == list(expected)
    for name in expected:
        # A root magnifies rounding near 0, and an odd moment cancels.
        atol = {"imc2": 2e-7, "cluster_shade": 1e-14 * levels**3 + 1e-10}.get(name, 1e-10)
        assert_same(actual[name], expected[name], rtol, atol)


def both(name, *args, rtol=1e-9, **options):
    result = everywhere(getattr(ik, name), *args, **options)
    expected = getattr(ik.reference, name)(*args, **options)
    assert_features_close(result, expected, rtol, options.get("levels", 256))
    return result


def texture(rng, shape, levels):
    """Noise over a few levels or many, anywhere in the range."""
    spread = min(levels, rng.choice([1, 2, 5, levels]))
    return rng.integers(0, spread, shape) + rng.integers(0, levels - spread + 1)


class TestHaralick:
    @given(generators, st.sampled_from([2, 3]), st.sampled_from([1, 2, 7, 256, 600, 65536]))
    def test_regions_masks_and_conventions(self, rng, ndim, levels):
        shape, first = rng.integers(1, 16 if ndim == 2 else 6, ndim), rng.integers(2)
        options = {
            "levels": levels,
            "features": "all",
            "first_level": first,
            "base": rng.choice([None, 2]),
            "mask": rng.random(shape) < 0.9 if rng.random() < 0.5 else None,
            "labels": rng.integers(-1, 4, shape) if rng.random() < 0.5 else None,
            "aggregate": rng.choice([None, None, None, *AGGREGATES]),
        }
        offsets = None if options["aggregate"] else rng.integers(-2, 3, (2, ndim))
        both("haralick", texture(rng, shape, levels) + first, offsets, **options)

    @pytest.mark.parametrize("levels", [8, 256, 4096])
    @pytest.mark.parametrize("aggregate", [None, "merged"])
    def test_a_photograph(self, camera, levels, aggregate):
        options = {"levels": levels, "range": (0, 256), "features": "all", "aggregate": aggregate}
        whole = both("haralick", camera, **options)
        labelled = everywhere(ik.haralick, camera, labels=np.ones_like(camera), **options)
        assert_features_close({name: labelled[name][0] for name in ALL}, whole, levels=levels)

    @given(generators, st.sampled_from([1, 2, 31, 200, 256]), st.booleans())
    def test_patches(self, rng, levels, masked):
        shape = rng.integers(46, 110, 2)
        image = np.sort(texture(rng, shape, levels), axis=rng.choice([0, 1])).ravel()
        image = (image if rng.random() < 0.5 else rng.permutation(image)).reshape(shape)
        mask = rng.random(shape) < rng.choice([0, 0.5, 0.99]) if masked else None
        both("haralick", image, levels=levels, mask=mask, aggregate=rng.choice([None, "merged"]))

    @pytest.mark.parametrize(
        ("aggregate", "expected"),
        [
            ("2d-averaged", (1 / 1 + 9 / 1 + 0 / 2 + 8 / 2) / 4),
            ("2d-slice-merged", (10 / 2 + 8 / 4) / 2),
            ("2.5d-direction-merged", (1 / 3 + 17 / 3) / 2),
            ("2.5d-merged", 18 / 6),
        ],
    )
    def test_aggregations_by_hand(self, aggregate, expected):
        """Squared differences over pairs: across then down, in the first slice then the second."""
        volume = np.array([[[0, 1], [3, -1]], [[0, 0], [2, 2]]])
        options = {"levels": 4, "mask": volume >= 0, "aggregate": aggregate}
        found = both("haralick", volume, [(0, 0, 1), (0, 1, 0)], **options)
        assert found["contrast"] == pytest.approx(expected)

    @pytest.mark.parametrize("side", [40, 50, 255, 256])
    def test_a_flat_patch_is_exactly_flat(self, side):
        found = both("haralick", np.full((side, side), 255, np.uint8), (0, 1))
        assert (found["entropy"], found["asm"], found["variance"], found["imc1"]) == (0, 1, 0, 0)

    def test_many_labels_are_each_their_own_patch(self, camera):
        labels = np.arange(1, 4097).reshape(64, 64).repeat(8, 0).repeat(8, 1)
        result = everywhere(ik.haralick, camera, labels=labels, teams=(1, 3))
        for label in (1, 2000, 4096):
            patch = ik.reference.haralick(camera[labels == label].reshape(8, 8))
            assert_features_close(
                {name: result[name][label - 1] for name in patch}, patch, levels=256
            )

    @pytest.mark.parametrize("huge", [np.int64(10**15), np.uint64(2**64 - 1)])
    def test_index_chooses_and_orders_the_labels(self, huge):
        image, labels = [[1, 1, 0, 3, 0, 2]], np.array([[0, 0, 5, 5, huge, huge]], huge.dtype)
        index = np.array([huge, 7, 0, 5, huge], huge.dtype)
        result = both("haralick", image, (0, 1), levels=4, labels=labels, index=index)
        np.testing.assert_array_equal(result["contrast"][:, 0], [4, np.nan, 0, 9, 4])
        refused(ik.TooLargeError, "index", "haralick", image, levels=4, labels=labels)

    def test_labels_and_index_may_be_whole_floats(self):
        options = {"labels": np.float32([[2, 2, 1, 1]]), "index": [2.0], "levels": 4}
        assert both("haralick", [[0, 3, 1, 1]], (0, 1), **options)["contrast"] == 9

    @pytest.mark.parametrize("aggregate", ["2d-averaged", "2d-slice-merged"])
    def test_slices_of_many_regions_take_little_memory(self, rng, aggregate):
        image, labels = rng.integers(0, 8, (2, 200, 25, 25), np.uint16)
        labels = labels * 700 + 100
        tracemalloc.start()
        found = ik.haralick(image, levels=8, labels=labels, aggregate=aggregate)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 2**23
        last = ik.haralick(image, levels=8, mask=labels == 5000, aggregate=aggregate)
        assert_same({name: values[-1] for name, values in found.items()}, last)

    @given(generators, st.sampled_from([(3, 40), (200, 9), (200, 60), (200, 210), (9999, 99)]))
    def test_the_bits_depend_on_the_matrix_alone(self, rng, sizes):
        """However it was counted, and in whatever order its pairs were met."""
        levels, side = sizes
        image = np.sort(texture(rng, (side, side), levels), axis=rng.integers(2))
        features = [name for name in ALL if side < 10 or name != "max_correlation"]
        options = {"levels": levels, "features": ["maximum"] * rng.integers(2) + features[:18]}
        found = ik.haralick(image, (1, 1), **options | {"features": features})
        others = [
            ik.haralick(image[::-1, ::-1], (1, 1), **options),
            ik.haralick(image, (1, 1), labels=image >= 0, aggregate="merged", **options),
        ]
        if levels <= 256:
            others.append(
                ik.glcm_features(ik.glcm(image, (1, 1), levels=levels), features=features)
            )
        for other in others:
            assert_same(other, {name: found[name] for name in other})

    def test_no_regions(self):
        image = np.zeros((3, 3), np.uint8)
        assert both("haralick", image, labels=image)["mean"].shape == (0, 4)
        assert both("haralick", image, labels=image, index=[])["mean"].shape == (0, 4)

    def test_pixels_outside_every_region_may_hold_anything(self):
        result = both("haralick", [[np.nan, 1, 3]], (0, 1), levels=4, labels=[[0, 1, 1]])
        assert result["contrast"].tolist() == [[4]]

    def test_ibsis_150_values(self, library, public_data):
        folder = public_data("ibsi")
        phantom, mask = np.load(folder / "phantom.npy"), np.load(folder / "mask.npy")
        with open(folder / "glcm_reference.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        assert len(rows) == 150
        for row in rows:
            found = library.haralick(
                phantom,
                levels=6,
                mask=mask,
                features="ibsi",
                aggregate=row["aggregation"].lower().replace(", ", "-"),
            )
            name = IBSI_NAMES.get(row["feature"], row["feature"].lower().replace(" ", "_"))
            assert float(f"{found[name]:.3g}") == float(row["value"]), row

    @pytest.mark.parametrize(
        ("image", "options", "feature", "value"),
        [
            ([[5, 5, 0]], {"mask": [[1, 1, 0]]}, "contrast", 0),
            ([[0, 1, 0, 1]] * 4, {}, "difference_variance", 0),
            ([list(range(8))] * 8, {"offsets": (1, 0)}, "max_correlation", 1),
            ([list(range(8))] * 8, {}, "max_correlation", 1),
            ([[7] * 7] * 7, {}, "correlation", 1),
            ([[7] * 7] * 7, {}, "variance", 0),
            ([[7] * 7] * 7, {}, "entropy", 0),
            ([[0, 1, 0, 1]], {"base": 2}, "entropy", 1),
            ([[0, 1, 0, 1]], {}, "imc1", -1),
            ([[0, 1, 0, 1]], {}, "imc2", np.sqrt(0.75)),
            ([[0, 60000], [1, 2]], {"levels": 65536}, "contrast", (60000**2 + 1) / 2),
        ],
    )
    def test_known_values(self, image, options, feature, value):
        options = {"offsets": (0, 1), "levels": 8, "features": feature, **options}
        assert both("haralick", image, **options)[feature] == pytest.approx(
            [value], rel=1e-12, abs=0
        )

    def test_an_offset_with_no_pairs_is_nan_and_means_skip_it(self):
        image = np.uint8([[0, 2, 0]])
        assert np.isnan(both("haralick", image)["correlation"]).tolist() == [
            False,
            True,
            True,
            True,
        ]
        assert both("haralick", image, aggregate="averaged")["contrast"] == 4

    def test_max_correlation_is_haralicks_eigenvalue(self, camera):
        p = ik.glcm(camera // 8, (0, 1), levels=32, symmetric=True)[0].astype(float)
        q = (p / p.sum(1, keepdims=True)) @ (p / p.sum(0)).T
        expected = np.sqrt(np.sort(np.linalg.eigvals(q).real)[-2])
        found = both("haralick", camera // 8, (0, 1), levels=32, features="max_correlation")
        assert found["max_correlation"] == pytest.approx([expected], rel=1e-10)

    def test_max_correlation_of_a_long_chain_of_levels(self):
        both(
            "haralick",
            np.arange(900).repeat(2)[None],
            (0, 1),
            levels=900,
            features="max_correlation",
        )

    def test_the_sets_of_features(self):
        sizes = {name: len(names) for name, names in ik.FEATURE_SETS.items()}
        assert sizes == {"haralick": 14, "skimage": 10, "ibsi": 25, "all": len(FORMULAS)}
        image = np.eye(3, dtype=bool)
        assert len(ik.haralick(image)) == 18
        assert list(ik.haralick(image, features=["std", "asm", "std"])) == ["std", "asm"]

    @pytest.mark.parametrize(
        ("error", "match", "options"),
        [
            (ValueError, "features has 'ASM'", {"features": ["ASM"]}),
            (ValueError, "features", {"features": []}),
            (ValueError, "aggregate", {"aggregate": "mean"}),
            (ValueError, "offsets", {"aggregate": "2d-averaged", "offsets": (1, 0, 0)}),
            (ValueError, "base", {"base": 1}),
            (ValueError, "from 1 to 256", {"first_level": 1}),
            (ValueError, "labels", {"index": [1]}),
            (ValueError, "labels", {"labels": [1]}),
            (TypeError, "labels", {"labels": np.full((2, 2, 2), 1.5)}),
            (TypeError, "index", {"labels": np.ones((2, 2, 2)), "index": [np.nan]}),
        ],
    )
    def test_bad_input(self, error, match, options):
        refused(error, match, "haralick", np.zeros((2, 2, 2), np.uint8), **options)


class TestIbsiConventions:
    LEVELS = np.uint8([[2, 3, 2, 3]])

    def test_levels_are_taken_as_they_are_and_entropies_are_in_bits(self):
        for features in ("ibsi", ["std", "ibsi"]):
            options = {"levels": 4, "features": features}
            results = [
                both("haralick", self.LEVELS, (0, 1), **options),
                both("texture_map", self.LEVELS, 7, (0, 1), rtol=2e-7, **options),
                both("haralick", 10 * self.LEVELS, (0, 1), range=(10, 50), **options),
                both(
                    "glcm_features", ik.glcm(self.LEVELS - 1, (0, 1), levels=4), features=features
                ),
            ]
            for found in results:
                assert found["mean"] == pytest.approx(2.5)
                assert found["entropy"] == pytest.approx(1)
                assert found["inverse_difference_normalized"] == pytest.approx(4 / 5)

    def test_the_caller_may_say_otherwise(self):
        options = {"features": "ibsi", "first_level": 0, "base": math.e}
        found = both("haralick", self.LEVELS - 2, (0, 1), **options)
        assert (found["mean"], found["entropy"]) == (0.5, pytest.approx(math.log(2)))

    def test_levels_from_0_are_refused(self):
        grey = ik.quantize([[0.0, 0.5, 1]], 4)
        cure = r"range=\(0, 4\).*quantize.*first_level=1"
        refused(ValueError, cure, "haralick", grey, levels=4, features="ibsi")

    def test_8_bits_without_levels(self):
        """Only a 0 tells a picture from grey levels that start at 1."""
        assert both("haralick", np.uint8([[0, 255]]), (0, 1), features="ibsi")["mean"] == 128.5
        assert both("haralick", [[True, True]], (0, 1), features="ibsi")["mean"] == 2
        refused(ValueError, "levels=N", "haralick", self.LEVELS, features="ibsi")
        refused(ValueError, "levels=N", "texture_map", self.LEVELS, 3, features="ibsi")


class TestGlcmFeatures:
    @pytest.mark.parametrize("symmetric", [False, True])
    @pytest.mark.parametrize(
        ("large", "small"),
        [(1, 1e-20), (0.3, 1e-60), (1, 1e-250), (10**15, 1), (10**6, 3), (1.7e308, 1e200)],
    )
    def test_a_tiny_probability(self, library, symmetric, large, small):
        matrix = np.diag([0, 0, 0, large, 0, small])
        found = library.glcm_features(matrix, features="all", symmetric=symmetric)
        with localcontext(prec=400):
            p = Decimal(small) / (Decimal(large) + Decimal(small))
            entropy, variance = -p * p.ln() - (1 - p) * (1 - p).ln(), 4 * p * (1 - p)
            imc2 = (1 - (-2 * entropy).exp()).sqrt()
        expected = {"imc1": -1, "correlation": 1, "max_correlation": 1, "imc2": imc2}
        expected |= {"entropy": entropy, "sum_entropy": entropy, "variance": variance}
        for name, value in expected.items():
            assert found[name] == pytest.approx(float(value), rel=1e-12, abs=0), name

    @given(generators, st.booleans())
    def test_amounts_of_any_sizes(self, rng, symmetric):
        matrix = 10 ** rng.uniform(-1, 1, (4, 4)) * 10.0 ** rng.choice(
            [-322, -150, -20, 0, 307], (4, 4)
        )
        matrix *= rng.random((4, 4)) < 0.4
        found = both("glcm_features", matrix, features="all", symmetric=symmetric)
        assert np.isfinite(list(found.values())).all() or not matrix.any()

    @given(generators, st.integers(1, 12), st.booleans(), st.sampled_from([1, 0.1, 1e-200, 1e200]))
    def test_any_matrices(self, rng, levels, symmetric, scale):
        shape = (2, 3, levels, levels)
        matrices = rng.integers(1, 9, shape) * (rng.random(shape) < rng.random() ** 2) * scale
        both("glcm_features", matrices, features="all", symmetric=symmetric)

    @pytest.mark.parametrize("symmetric", [False, True])
    def test_agrees_with_scikit_image(self, camera, symmetric):
        matrices = ik.glcm(camera[:90, 200:300], symmetric=symmetric)
        result = both("glcm_features", matrices, features="skimage", symmetric=False)
        for name, values in result.items():
            expected = graycoprops(
                matrices.transpose(1, 2, 0)[:, :, None], name.replace("asm", "ASM")
            )
            np.testing.assert_allclose(values, expected[0], rtol=1e-10)

    def test_correlation_is_1_where_one_side_is_constant(self):
        matrix = np.zeros((9, 9))
        matrix[7, 1:4] = 0.1, 0.2, 0.7
        assert twins("glcm_features", matrix, symmetric=False, features="correlation") == {
            "correlation": 1
        }

    def test_bad_input(self):
        refused(ValueError, "negative", "glcm_features", [[1, -1], [0, 0]])
        refused(ValueError, "finite", "glcm_features", [[1, np.nan], [0, 0]])
        refused(ValueError, "transpose", "glcm_features", np.ones((4, 4, 1, 2)))


def diagonal(p):
    return np.trace(p)


def spoiling(p):
    corner = p[0, 0]
    p[:] = 9
    return corner


class TestTextureMap:
    @settings(max_examples=settings().max_examples // 3)
    @given(generators, st.sampled_from([2, 3]), st.sampled_from([1, 3, 32, 256, 65536]))
    def test_is_haralick_of_each_window(self, rng, ndim, levels):
        shape, first = rng.integers(1, 9 if ndim == 2 else 5, ndim), rng.integers(2)
        both(
            "texture_map",
            texture(rng, shape, levels) + first,
            2 * rng.integers(0, 4, ndim) + 1,
            rng.integers(-2, 3, (2, ndim)),
            levels=levels,
            first_level=first,
            base=rng.choice([None, 2]),
            mask=rng.random(shape) < 0.85 if rng.random() < 0.5 else None,
            features="all",
            rtol=2e-7,
        )

    @pytest.mark.parametrize(("levels", "window"), [(16, 15), (256, 41), (65536, 7)])
    def test_nothing_drifts_and_tiles_agree(self, camera, rng, levels, window):
        image = ik.quantize(np.tile(camera[200:290], 3) + rng.random((90, 1536)), levels)
        options = {"levels": levels, "features": [f for f in ALL if not f.startswith("max")]}
        maps, r = everywhere(ik.texture_map, image, window, (1, -1), **options), window // 2
        for y, x in [(0, 0), (31, 255), (32, 256), (64, 1000), (89, 1535)]:
            around = image[max(0, y - r) : y + r + 1, max(0, x - r) : x + r + 1]
            expected = {
                k: np.float32(v[0])
                for k, v in ik.reference.haralick(around, (1, -1), **options).items()
            }
            assert_features_close({k: v[y, x] for k, v in maps.items()}, expected, 2e-7, levels)
        part = ik.texture_map(image[7:, 1001:], window, (1, -1), **options)
        assert_same(
            [m[r:, r:] for m in part.values()], [m[7 + r :, 1001 + r :] for m in maps.values()]
        )

    def test_a_flat_stretch_after_a_rough_one_is_exactly_flat(self, rng):
        image = np.c_[rng.integers(0, 256, (9, 200)), np.full((9, 30), 251)].astype(np.uint8)
        last = {name: found[4, -9] for name, found in everywhere(ik.texture_map, image, 9).items()}
        ones = {"homogeneity", "asm", "energy", "correlation"}
        assert last == {name: 251 if name == "mean" else name in ones for name in last}

    def test_a_huge_window_is_clipped_to_the_image(self, rng):
        image = rng.integers(0, 256, (10, 10), np.uint8)
        maps, whole = (
            everywhere(ik.texture_map, image, 1_000_001),
            ik.haralick(image, aggregate="averaged"),
        )
        for name, found in maps.items():
            np.testing.assert_allclose(found, whole[name], rtol=1e-6)

    @pytest.mark.parametrize("shape", [(6, 40), (3, 4, 20)])
    def test_a_users_function(self, rng, shape):
        image, mask = rng.integers(0, 4, shape), rng.random(shape) < 0.8
        offsets = rng.integers(-3, 4, (5, len(shape)))
        options = {"features": [diagonal, "asm", spoiling], "mask": mask, "rtol": 2e-7}
        assert list(both("texture_map", image, 5, offsets, levels=4, **options)) == [
            "diagonal",
            "asm",
            "spoiling",
        ]
        both(
            "texture_map",
            image,
            5,
            offsets[:2],
            levels=1000,
            features={"trace": diagonal},
            rtol=2e-7,
        )

    def test_empty_images(self):
        assert both("texture_map", np.empty((0, 5), bool), 3)["mean"].shape == (0, 5)

    def test_bad_input(self):
        image = np.zeros((4, 4), np.uint8)
        refused(ValueError, "odd", "texture_map", image, 4)
        refused(ValueError, "window", "texture_map", image, (3, 3, 3))
        refused(TypeError, "window", "texture_map", image, np.nan)
        refused(
            ValueError,
            "two of one name",
            "texture_map",
            image,
            3,
            features=[lambda p: 0, lambda p: 1],
        )
        refused(ValueError, "levels", "texture_map", image, 3, levels=4096, features=diagonal)
        with pytest.raises(TypeError, match="features must be a function"):
            ik.texture_map(image, 3, features=lambda p: p)
