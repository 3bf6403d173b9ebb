"""The overall camouflage score, exposure, and large pictures."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from PIL import Image
from scipy.spatial.distance import mahalanobis
from skimage import color

from benchmarks import toys
from benchmarks.accuracy import camouflage_search as search
from imkern.apps.camouflage import _surfaces, design, score, texture_vector
from imkern.apps.camouflage._blending import Surroundings
from imkern.apps.camouflage._colours import Colours
from tests.twins import generators

DESERT = toys.terrain(np.random.default_rng(0), "desert", (120, 160))


def exposed(rgb, stops):
    return (255 * color.xyz2rgb(color.rgb2xyz(rgb) * 2.0**stops)).round().astype(np.uint8)


def greys(*levels):
    """Stripes of equal width."""
    return np.tile(np.repeat(np.uint8(levels), 32 // len(levels)), (32, 1))


class TestOverall:
    @settings(max_examples=20)
    @given(generators)
    def test_a_shift_counts_by_its_mahalanobis_length(self, rng):
        lab, shares = rng.normal(size=(50, 3)) @ rng.normal(0, 9, (3, 3)), rng.dirichlet([1] * 50)
        shift = rng.normal(0, 15, 3)
        spread = np.cov(lab.T, aweights=shares, bias=True) + 3**2 * np.eye(3)
        forgiven = np.r_[0, shift[1:]] * min(1, 3 / np.hypot(*shift[1:]))
        found = Surroundings.of(Colours(lab, shares)).distance(Colours(lab + shift, shares))
        assert found == pytest.approx(mahalanobis(shift, forgiven, np.linalg.inv(spread)))

    def test_by_hand(self):
        """Plain grey against a ground whose halves are lighter and darker."""
        dark, plain, light = color.rgb2lab(np.uint8([[60] * 3, [150] * 3, [180] * 3]))[:, 0]
        distance = np.hypot(plain - dark, plain - light) / 2**0.5 / np.hypot((light - dark) / 2, 3)
        blend = 1 / (1 + (distance / 2) ** 2)
        found = score(greys(150), greys(60, 180))
        expected = blend ** (3 / 4) * (found.texture * found.patches) ** (1 / 8)
        assert found.overall == pytest.approx(expected, rel=1e-3)

    def test_a_busy_ground_hides_a_mismatch_that_a_smooth_one_shows(self):
        busy, smooth = greys(60, 100, 140, 180), greys(114, 118, 122, 126)
        assert score(smooth + 35, smooth).overall < 0.4 < 0.8 < score(busy + 35, busy).overall

    def test_the_mean_colour_is_not_enough(self):
        plain = np.broadcast_to(DESERT.mean(axis=(0, 1)), DESERT.shape)
        made = design([DESERT], size=(160, 160), rng=0).image
        assert score(plain, DESERT).overall < 0.65 < 0.85 < score(made, DESERT).overall

    def test_it_predicts_search_times(self, public_data):
        folder = public_data("butterfly_search")
        times, predictors = search.measure(folder, step=4)
        rho = {name: search.rho(found, times) for name, found in predictors.items()}
        assert rho[search.OVERALL] > max(0.58, rho[search.PAPER], rho[search.GAP])


class TestExposure:
    @settings(max_examples=8)
    @given(st.floats(-2, -1.2), st.booleans())
    def test_it_is_forgiven_only_when_asked(self, stops, swapped):
        pair = (exposed(DESERT, stops), DESERT)[:: -1 if swapped else 1]
        plain, forgiving = score(*pair), score(*pair, forgive_exposure=True)
        assert plain.overall < 0.7 < 0.92 < min(forgiving.overall, forgiving.color)
        assert plain.color < 0.7
        assert plain.lightness == forgiving.lightness < 0.3

    def test_black_is_not_underexposed_snow(self):
        assert score(greys(30, 40), greys(230, 250), forgive_exposure=True).overall < 0.1

    def test_a_forgiving_design_is_for_the_mean_exposure(self):
        photos = [DESERT, exposed(DESERT, -2)]
        made = design(photos, size=(99, 99), colors=4, forgive_exposure=True, rng=0).image
        own, *others = (color.rgb2lab(x)[..., 0].mean() for x in (made, *photos))
        assert own == pytest.approx(np.mean(others), abs=1.5)
        assert min(score(made, photo, forgive_exposure=True).color for photo in photos) > 0.95

    def test_a_number_is_refused(self):
        with pytest.raises(TypeError, match="True or False"):
            score(DESERT, DESERT, forgive_exposure=0.5)

    def test_the_command(self, imkern):
        Image.fromarray(DESERT).save("ground.png")
        Image.fromarray(dim := exposed(DESERT, -1.5)).save("dim.png")
        words = "camouflage", "score", "dim.png", "ground.png", "--json", "--workers", 2
        for asked in (False, True):
            flags = ["--forgive-exposure"] * asked
            result = json.loads(imkern(*words, *flags, "--report", "page.html").out)
            expected = score(dim, DESERT, forgive_exposure=asked, workers=1)
            assert result["results"][0]["overall"] == expected.overall
            assert ("forgiving" in Path("page.html").read_text("utf-8")) == asked
        assert "exposure" in imkern(*words, "--forgive-exposure", "--method", "paper", fails=True)

        imkern(
            "camouflage", "design", "dim.png", "ground.png", "--forgive-exposure", "--size", 40, 40
        )
        expected = design([dim, DESERT], size=(40, 40), forgive_exposure=True, rng=0)
        np.testing.assert_array_equal(Image.open("camouflage.png"), expected.image)


class TestLargePictures:
    def test_memory_does_not_grow_with_the_enlargement(self):
        """At this scale the ground is 190 million of the pattern's pixels."""
        ground = np.tile(DESERT, (10, 10, 1))
        tracemalloc.start()
        try:
            found = score(DESERT, ground, scale=0.1)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert peak < 600e6
        assert found.patches < 0.5 < 0.99 < found.color

    @settings(max_examples=25)
    @given(generators, st.integers(8, 400), st.integers(8, 400), st.floats(0.1, 1))
    def test_windows_are_bounded_and_keep_to_the_mask(self, rng, rows, columns, scale):
        used = np.zeros((rows, columns), bool)
        top, left = rng.integers(rows - 7), rng.integers(columns - 7)
        used[top : top + rng.integers(8, 400), left : left + rng.integers(8, 400)] = True
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(_surfaces, "_WINDOW", 40)
            rgb, kept = _surfaces.Surface.checked(used, used, scale, "ground").resampled
        assert 0 < kept.size <= 16 * 42**2
        assert (rgb[kept] == 255).all()

    def test_windows_stand_for_the_whole(self, rng, monkeypatch):
        """The ground is fine at the top and coarse below, so that no one crop would do."""
        ground = np.vstack([toys.terrain(rng, "desert", (300, 900), grain) for grain in (0.6, 2)])
        whole = score(DESERT, ground, scale=1)
        monkeypatch.setattr(_surfaces, "_WINDOW", 128)
        windowed = score(DESERT, ground, scale=1)
        assert windowed != whole
        assert windowed == pytest.approx(whole, abs=0.05)


def test_progress_is_reported():
    calls = []
    score(DESERT, DESERT, progress=lambda *call: calls.append(call))
    texture_vector(DESERT, progress=lambda *call: calls.append(call))
    assert [call[1:] for call in calls] == [(0, 2), (1, 2), (2, 2), (0, 1), (1, 1)]
