"""`texture_table` against values worked out by hand, and against other functions."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import imkern as ik
from imkern.texture._args_features import AGGREGATES
from imkern.texture._table import _api, _reference

SQUARE = np.uint8([[1, 1, 2], [1, 2, 2], [3, 3, 2]])
STEPS = np.array([(0, 1), (1, 1), (1, 0), (1, -1)])


def assert_row(table, **expected):
    assert {name: table[name].item() for name in expected} == pytest.approx(expected, nan_ok=True)


class TestByHand:
    def test_statistics_and_histogram(self, library):
        table = library.texture_table(SQUARE * 10, bin_width=10)
        assert_row(table, label=1, pixels=9, statistics_mean=170 / 9, statistics_energy=3700)
        assert_row(
            table,
            histogram_variance=44 / 81,
            histogram_percentile_90=3,
            histogram_interquartile_range=1,
            histogram_quartile_coefficient_of_dispersion=1 / 3,
            histogram_mean_absolute_deviation=48 / 81,
            histogram_median_absolute_deviation=5 / 9,
            histogram_mode=2,
            histogram_uniformity=29 / 81,
            histogram_maximum_gradient=1,
            histogram_maximum_gradient_level=1,
            histogram_minimum_gradient=-2,
            histogram_minimum_gradient_level=3,
        )

    @pytest.mark.parametrize(("values", "mode"), [([1, 1, 3, 3, 9], 3), ([1, 1, 2, 3, 3], 1)])
    def test_of_two_modes_the_nearer_to_the_mean_and_then_the_lower(self, library, values, mode):
        assert_row(library.texture_table(np.uint8([values])), histogram_mode=mode)

    def test_directions_are_averaged_or_merged(self, library):
        """They have 6, 4, 6 and 4 pairs; and 6, 8, 6 and 7 runs, of which 19 are single."""
        assert_row(library.texture_table(SQUARE), glcm_contrast=(3 / 6 + 6 / 4 + 6 / 6 + 2 / 4) / 4)
        assert_row(
            library.texture_table(SQUARE, aggregate="merged"),
            glcm_contrast=17 / 20,
            glcm_maximum=5 / 20,
            glrlm_run_percentage=27 / 36,
            glrlm_long_run_emphasis=(19 + 7 * 2**2 + 3**2) / 27,
        )

    def test_zones_and_dependences(self, library):
        assert_row(
            library.texture_table(SQUARE),
            glszm_large_zone_emphasis=(3**2 + 4**2 + 2**2) / 3,
            glszm_small_zone_high_grey_level_emphasis=(1 / 9 + 4 / 16 + 9 / 4) / 3,
            glszm_zone_size_entropy=np.log2(3),
            ngldm_high_dependence_emphasis=(2 * 2**2 + 5 * 3**2 + 2 * 4**2) / 9,
            ngldm_dependence_count_energy=21 / 81,
        )
        assert_row(
            library.texture_table(SQUARE, tolerance=2),
            ngldm_high_dependence_emphasis=(4 * 4**2 + 4 * 6**2 + 9**2) / 9,
        )

    def test_grey_tone_differences(self, library):
        """The last pixel has no neighbour. Level 1 has differences of 0 and 1, and level 3 of 2."""
        assert_row(
            library.texture_table(np.uint8([[1, 1, 3, 0, 2]]), [[1, 1, 1, 0, 1]]),
            ngtdm_coarseness=3 / 4,
            ngtdm_contrast=8 / 9,
            ngtdm_busyness=2,
            ngtdm_complexity=16 / 9,
            ngtdm_strength=8 / 3,
        )

    def test_dropped_pixels_do_not_move_the_border(self, library):
        """A ring is at a distance of 1, and its centre of 3. One pixel beside that is taken out."""
        image = np.pad(np.uint8([[2]]), 2, constant_values=1)
        image[2, 1] = 9
        region, rest = image > 0, image < 9
        for options, distance in [
            ({"labels": region, "mask": rest}, 3),
            ({"labels": region, "keep": (1, 2)}, 3),
            ({"labels": rest}, 1),
            ({"mask": rest}, 1),
        ]:
            table = library.texture_table(image, **options)
            assert_row(table, pixels=24, gldzm_large_distance_emphasis=(1 + distance**2) / 2)

    @pytest.mark.parametrize(
        ("aggregate", "zones", "runs"),
        [
            ("2d-averaged", (2**2 + 1) / 2, (1 / 2 + 7) / 8),
            ("2d-slice-merged", (2**2 + 1) / 2, (7 / 8 + 1) / 2),
            ("2.5d-direction-merged", (2**2 + 1 + 1) / 3, (3 / 4 + 3) / 4),
            ("2.5d-merged", (2**2 + 1 + 1) / 3, 15 / 16),
            ("3d-averaged", (3**2 + 1) / 2, (3 * 3 / 4 + 10) / 13),
            ("3d-merged", (3**2 + 1) / 2, 49 / 52),
        ],
    )
    @pytest.mark.parametrize("axis", [0, 1, -1])
    def test_ibsis_aggregations(self, library, aggregate, zones, runs, axis):
        volume = np.moveaxis(np.uint8([[[1, 1]], [[1, 2]]]), 0, axis)
        table = library.texture_table(volume, aggregate=aggregate, slice_axis=axis)
        assert_row(table, glszm_large_zone_emphasis=zones, glrlm_run_percentage=runs)

    @pytest.mark.parametrize(
        ("options", "least", "greatest", "count"),
        [
            ({"levels": 4}, 1, 4, 4),
            ({"levels": 4, "keep": (0, 100)}, 1, 4, 4),
            ({"levels": 4, "range": (0, 100)}, 2, 3, 4),
            ({"bin_width": 10}, 1, 3, 3),
            ({"bin_width": 10, "keep": (0, np.inf)}, 4, 6, 6),
            ({"bin_width": 10, "keep": (-np.inf, 99)}, 1, 3, 3),
            ({"bin_width": 10, "keep": (0, 99), "range": (20, 45)}, 2, 3, 3),
        ],
    )
    def test_grey_levels_and_their_number(self, library, options, least, greatest, count):
        assert_row(
            library.texture_table([[30, 55]], **options),
            histogram_minimum=least,
            histogram_maximum=greatest,
            glcm_inverse_difference_normalized=1 / (1 + (greatest - least) / count),
        )

    def test_one_pixel_flat_and_empty_regions(self, library):
        image, labels = [[5, 7, 7, 7, np.nan]], [[1, 2, 2, 2, 3]]
        table = library.texture_table(image, labels, mask=np.isfinite(image), levels=8)
        single, flat, empty = ({name: c[n] for name, c in table.items()} for n in range(3))
        undefined = {name for name in single if np.isnan(single[name])}
        assert undefined == {name for name in table if name.startswith(("glcm", "ngtdm"))}
        assert_row(single, statistics_skewness=0, glszm_zone_percentage=1, histogram_entropy=0)
        assert np.isfinite(list(flat.values())).all()
        assert_row(flat, glcm_correlation=1, glcm_imc1=0, ngtdm_coarseness=1e6, ngtdm_busyness=0)
        assert_row(empty, label=3, pixels=0, **dict.fromkeys(ik.IBSI_TAGS, np.nan))
        assert_row(library.texture_table(SQUARE, SQUARE > 9), label=1, pixels=0)


class TestColumns:
    def test_all_of_them_have_tags(self, library):
        assert list(library.texture_table(SQUARE)) == ["label", "pixels", *ik.IBSI_TAGS]
        assert len(set(ik.IBSI_TAGS.values())) == 136
        assert ik.IBSI_TAGS["glrlm_short_run_emphasis"] == "rlm_sre"

    def test_the_manual_has_a_formula_for_each(self):
        manual = (Path(__file__).parents[2] / "docs" / "table-formulas.md").read_text("utf-8")
        features = [name.partition("_")[2] for name in ik.IBSI_TAGS if not name.startswith("glcm")]
        assert [name for name in features if f"| `{name}`" not in manual] == []

    def test_single_columns_and_several_distances(self, library):
        families = ["ngtdm_strength", "glszm_zone_percentage", "glcm_std"]
        table = library.texture_table(SQUARE, families=families, distances=[2, 1])
        assert list(table)[2:5] == ["ngtdm_strength_d2", "ngtdm_strength_d1", families[1]]
        for distance in (1, 2):
            alone = library.texture_table(SQUARE, distances=distance, families=["all", "glcm_std"])
            assert_row(table, **{f"{name}_d{distance}": alone[name][0] for name in families[::2]})


class TestOtherFunctions:
    def test_statistics_are_numpys_and_scipys(self, library, rng):
        x = rng.gamma(2, size=(1, 57)) - 1
        middle = x[(x >= np.percentile(x, 10)) & (x <= np.percentile(x, 90))]
        assert_row(
            library.texture_table(x, families="statistics"),
            statistics_variance=x.var(),
            statistics_skewness=stats.skew(x[0]),
            statistics_kurtosis=stats.kurtosis(x[0]),
            statistics_percentile_10=np.percentile(x, 10),
            statistics_interquartile_range=stats.iqr(x),
            statistics_coefficient_of_variation=stats.variation(x[0]),
            statistics_robust_mean_absolute_deviation=np.abs(middle - middle.mean()).mean(),
        )

    @pytest.mark.parametrize("dtype", ["i2", "f4"])
    @pytest.mark.parametrize(
        "options",
        [{"levels": 49}, {"bin_width": 0.1}, {"bin_width": 0.7, "range": (-20.3, 30.1)}],
    )
    def test_grey_levels_are_those_of_quantize(self, dtype, options):
        image = np.arange(-49, 50, dtype=dtype)[None]
        grey = ik.quantize(image, first_level=1, **options)
        table = ik.texture_table(image, families="histogram", **options)
        assert_row(table, histogram_mean=grey.mean(), histogram_variance=grey.var())

    @pytest.mark.parametrize("aggregate", AGGREGATES)
    def test_co_occurrence_features_are_haralicks(self, rng, aggregate):
        image, labels = rng.random((4, 9, 10)), rng.integers(0, 3, (4, 9, 10))
        options = {"levels": 7, "range": (0, 1), "aggregate": aggregate, "labels": labels}
        table = ik.texture_table(image, families="glcm", **options)
        for name, values in ik.haralick(image, features="ibsi", **options).items():
            np.testing.assert_allclose(table[f"glcm_{name}"], values, rtol=1e-12, atol=1e-12)

    @pytest.mark.parametrize("module", [_api, _reference])
    def test_weighted_asymmetric_matrices_of_given_levels(self, module, rng):
        grey, weights = rng.integers(3, 8, (9, 10)), np.array([1, 0.25, 2, 0])
        table = module.measure_regions(
            grey,
            graded=True,
            weigh=lambda offsets: (offsets[:, None] == STEPS).all(axis=2) @ weights,
            symmetric=False,
            aggregate="merged",
        )
        matrix = np.tensordot(weights, ik.glcm(grey - 1, STEPS, levels=7), 1)
        found = ik.glcm_features(matrix, symmetric=False, features="ibsi")
        assert_row(table, **{f"glcm_{name}": value for name, value in found.items()})

    @pytest.mark.parametrize("module", [_api, _reference])
    def test_distances_as_shells(self, module):
        """At a distance of 2 the pairs are (1, 1) and (2, 4), and at 3 there is (1, 4)."""
        table = module.measure_regions([[1, 2, 1, 4]], graded=True, distances=[2, 3], shells=True)
        assert_row(
            table, glcm_contrast=(4 / 2 + 9) / 2, ngldm_high_dependence_emphasis=(4 + 1 + 4 + 1) / 4
        )
