import json
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from PIL import Image
from skimage import color, feature

import imkern as ik
from benchmarks import toys
from benchmarks.accuracy.camouflage import Study, look
from imkern.apps.camouflage import design, score, texture_vector
from imkern.apps.camouflage._lab import to_lab, to_rgb
from imkern.apps.camouflage._scoring import noise
from imkern.apps.camouflage._structure import RADII, granulometry
from tests.twins import assert_same, generators

KINDS = ["woodland", "desert", "snow"]
GROUND = {kind: toys.terrain(np.random.default_rng(0), kind) for kind in KINDS}
OTHER = {kind: toys.terrain(np.random.default_rng(1), kind, (200, 250)) for kind in KINDS}
methods = pytest.mark.parametrize("method", ["robust", "paper"])


@given(generators)
def test_cielab_is_scikit_images(rng):
    rgb = rng.integers(0, 256, (50, 3), np.uint8)
    np.testing.assert_allclose(to_lab(rgb), color.rgb2lab(rgb), atol=0.05)
    assert_same(to_rgb(to_lab(rgb)), rgb)


def test_the_papers_texture_vector(camera):
    p = feature.graycomatrix(camera // 16, [1], np.arange(4) * np.pi / 4, 16, True)
    asm, entropy, inertia, r, variance = (
        feature.graycoprops(p, name)[0]
        for name in ("ASM", "entropy", "contrast", "correlation", "variance")
    )
    expected = [(x.mean(), x.std(ddof=1)) for x in (asm, entropy, inertia, r / variance)]
    np.testing.assert_allclose(texture_vector(camera), np.ravel(expected))


def test_the_papers_colour_score():
    red, blue = (
        np.full((8, 8, 3), [[[200, 0, 0]]], np.uint8),
        np.full((8, 8, 3), [[[0, 0, 200]]], np.uint8),
    )
    assert score(red, np.vstack([red, blue, blue, blue]), method="paper").color == pytest.approx(
        0.5
    )


def test_granulometry_finds_the_size_of_patches():
    for number, radius in enumerate(RADII[2:5], 2):
        spots = np.pad(ik.disk(0.75 * radius), 70) * np.float32(100)
        assert granulometry(spots, np.ones(spots.shape, bool))[:-1].argmax() == number


class TestScores:
    @methods
    def test_a_picture_matches_itself(self, method):
        for picture in (GROUND["snow"], np.zeros((8, 8)), np.tile(GROUND["woodland"], (1, 5, 1))):
            assert [x for x in score(picture, picture, method=method) if x] == pytest.approx(
                [1] * (5 if method == "robust" else 3)
            )

    @settings(max_examples=20)
    @given(st.sampled_from(KINDS), st.tuples(*[st.sampled_from([-3, 0, 3])] * 3))
    def test_a_cast_hardly_matters(self, kind, cast):
        tinted = (GROUND[kind] + np.array(cast)).clip(0, 255).astype(np.uint8)
        assert min(score(tinted, GROUND[kind])) > 0.93

    @pytest.mark.parametrize("kind", KINDS)
    def test_like_ground_beats_noise_and_other_ground(self, kind):
        own, others = (
            score(OTHER[kind], GROUND[kind]),
            [noise(), *(OTHER[k] for k in KINDS if k != kind)],
        )
        assert min(own) > 0.8
        assert max(score(other, GROUND[kind]).color for other in others) < 0.7
        assert max(score(noise(), GROUND[kind])[:3]) < 0.7

    def test_the_right_hue_is_not_enough(self, rng):
        assert score(GROUND["snow"] // 5, GROUND["snow"]).color < 0.05
        shuffled = rng.permutation(GROUND["desert"].reshape(-1, 3)).reshape(240, 320, 3)
        found = score(shuffled, GROUND["desert"])
        assert max(found.texture, found.patches) < 0.6 < 0.98 < found.color

    @methods
    def test_the_sky_is_left_out(self, method):
        photo, used = GROUND["desert"].copy(), np.arange(240)[:, None] >= 80
        photo[:80] = 90, 140, 230
        expected = score(OTHER["desert"], photo[80:], method=method)
        clear = np.dstack([photo, np.broadcast_to(used * np.uint8(255), photo.shape[:2])])
        assert score(OTHER["desert"], photo, mask=used, method=method) == expected
        assert score(OTHER["desert"], clear, method=method) == expected


class TestDesign:
    @methods
    @pytest.mark.parametrize("kind", KINDS)
    def test_it_suits_other_ground_of_its_kind(self, kind, method):
        pattern = design([GROUND[kind]], size=(200, 200), method=method, rng=0)
        assert score(pattern.image, OTHER[kind]).color > (0.95 if method == "robust" else 0.85)
        if method == "robust":
            assert score(pattern.image, OTHER[kind]).overall > 0.8

    def test_patches_follow_the_ground(self, rng):
        fine, coarse = (toys.terrain(rng, "woodland", (400, 400), grain) for grain in (0.6, 3))
        first, second = (
            design([ground], size=(300, 300), rng=0).image for ground in (fine, coarse)
        )
        assert score(first, fine).patches > score(second, fine).patches
        assert score(second, coarse).patches > score(first, coarse).patches

    def test_a_slight_ground_that_is_unlike_does_not_spoil_the_design(self):
        grounds = [GROUND["woodland"], GROUND["snow"]]
        pattern = design(grounds, size=(99, 99), colors=5, weights=[9, 1], rng=0)
        assert score(pattern.image, OTHER["woodland"]).overall > 0.7

    def test_weights_share_the_tile_between_terrains(self):
        pattern = design(
            [GROUND["woodland"], GROUND["snow"]],
            size=(99, 99),
            weights=[1, 4],
            method="paper",
            rng=0,
        )
        assert pattern.shares[pattern.palette.min(axis=1) > 130].sum() > 0.7

    @settings(max_examples=6)
    @given(
        st.tuples(st.integers(16, 150), st.integers(16, 150)),
        st.integers(1, 12),
        st.integers(0, 99),
    )
    def test_any_size_repeats_for_a_seed_and_has_its_palette(self, size, colors, seed):
        first, again = (
            design([OTHER["woodland"]], size=size, colors=colors, method="paper", rng=seed)
            for _ in "ab"
        )
        assert_same(first, again)
        assert (first.image.shape, len(first.palette) <= colors) == ((*size, 3), True)
        assert first.shares.tolist() == [
            (first.image == c).all(axis=2).mean() for c in first.palette
        ]

    def test_it_tiles_without_a_seam(self):
        first, again = (
            design([GROUND["woodland"]], size=(401, 333), rng=0, workers=n) for n in (1, 3)
        )
        assert_same(first, again)
        for axis in (0, 1):
            changes = (first.labels != np.roll(first.labels, 1, axis)).mean(axis=1 - axis)
            assert changes[0] <= changes[1:].max() < 0.4

    @methods
    def test_a_flat_background(self, method):
        pattern = design([np.full((9, 9, 3), [10, 99, 30], np.uint8)], size=(16, 16), method=method)
        assert (pattern.palette.tolist(), pattern.shares.tolist()) == ([[10, 99, 30]], [1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: score(noise(), noise(), mask=np.zeros((256, 256), bool)), "too few pixels"),
        (
            lambda: score(noise(), noise(), mask=np.indices((256, 256)).sum(0) % 2, method="paper"),
            "neighbouring",
        ),
        (lambda: score(noise(), noise(), method="best"), "method"),
        (lambda: score(np.zeros((9, 9, 5)), noise()), "pattern must"),
        (lambda: score(noise(), noise(), method="paper", forgive_exposure=True), "exposure"),
        (lambda: design([noise()], method="paper", forgive_exposure=True), "exposure"),
        (lambda: score(noise(), noise(), workers=0), "workers"),
        (lambda: design([noise()], workers=0), "workers"),
        (lambda: texture_vector(noise(), workers=0), "workers"),
        (lambda: design([]), "at least one"),
        (lambda: design([noise()], size=(9, 99)), "size"),
        (lambda: design([noise()], size=(10**6, 10**6)), "smaller size"),
        (lambda: design([noise()], weights=[0]), "weights"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = [], [], ""
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_the_command_and_its_page(imkern):
    Image.fromarray(GROUND["woodland"]).save(odd := '<marquee>&amp; "é".png')
    Image.fromarray(OTHER["woodland"]).save("b.jpg")
    words = "camouflage", "design", odd, "b.jpg", "gone.png", "--size", 120, 90, "--json"
    result = json.loads(imkern(*words, status=1).out)
    tile = np.asarray(Image.open(result["pattern"]))
    assert (tile.shape, len(result["palette"]), len(result["failed"])) == ((90, 120, 3), 8, 1)
    assert result["results"][0]["color"] == pytest.approx(score(tile, GROUND["woodland"]).color)

    page = Page(result["report"])
    assert odd in page.text
    assert (page.tags.count("img"), page.tags.count("svg"), "marquee" in page.tags) == (5, 3, False)
    assert all(source.startswith("data:") for source in page.sources)

    Image.fromarray(used := np.indices((240, 320))[0] > 99).save("sky.png")
    words = "camouflage", "score", "camouflage.png", odd, "--mask", "sky.png", "--method", "paper"
    (row,) = json.loads(imkern(*words, "--json", "--report", "paper.html").out)["results"]
    assert row["texture_vector"] == texture_vector(GROUND["woodland"], mask=used).tolist()
    assert "Texture vectors" in Page("paper.html").text
    assert f"{row['color']:.2f}" in imkern(*words).out
    assert "2 backgrounds, but 1" in imkern(*words, "b.jpg", fails=True)


def test_real_fabrics(public_data):
    public_data("camouflage_fabric")
    study = Study(public_data("terrain").parent, "robust")
    assert study.own_terrain_first(0) >= 13
    assert study.own_fabric_first(-1) > 0.9
    above_noise = study.fabrics > study.scores(look(noise(), "robust"))
    assert above_noise[study.matching][:, [0, -1]].all()


def test_the_papers_overall_is_the_documented_mean():
    paper = score(OTHER["woodland"], GROUND["woodland"], method="paper")
    assert paper.overall == pytest.approx(np.sqrt(paper.color * paper.texture))
