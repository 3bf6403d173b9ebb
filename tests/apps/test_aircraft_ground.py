"""Aircraft on cluttered ground, and models that mix such pictures with cut-outs."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from PIL import Image
from scipy import ndimage

from benchmarks import toys
from benchmarks.accuracy.poses import apron, parked, pose
from imkern.apps import aircraft
from imkern.apps._pictures import check_picture
from imkern.apps.aircraft._edges import edges, mirrored
from imkern.apps.aircraft._portraits import located
from imkern.apps.aircraft._scenes import Scene, frame
from tests.twins import generators

STORED = Path(__file__).with_name("format_2")
TYPES = [*toys.AIRCRAFT]


def photographs(seed):
    rng = np.random.default_rng(seed)
    return [parked(toys.aircraft(rng, kind), apron(rng), rng) for kind in TYPES]


KNOWN, NEW = photographs(0), photographs(1)
CUTOUTS = [toys.aircraft(np.random.default_rng(2), kind) for kind in TYPES]
BLANK = np.zeros((50, 50))


@pytest.fixture(scope="module")
def model():
    return aircraft.train(KNOWN, TYPES)


def test_the_edge_of_a_step_is_twice_its_normal_whichever_side_is_dark():
    y, x = np.indices((32, 32)) - 15.5
    step = 127 + 100 * np.tanh(x * np.cos(0.5) + y * np.sin(0.5))
    views = np.stack([np.dstack([g, g, g, 0 * g + 255]) for g in (step, 255 - step)]).astype("u1")
    assert np.angle(edges(views)[:, 16, 16]) == pytest.approx([1, 1], abs=0.05)
    np.testing.assert_allclose(edges(views[:, :, ::-1]), mirrored(edges(views)), atol=1e-3)


def test_a_view_is_what_scipy_samples(rng):
    grey = (127 + 30 * toys.clouds(rng, (90, 120), 8)).astype(np.uint8)
    scene = Scene(np.dstack([grey, grey, grey, 0 * grey + 255]))
    (view,) = scene.views(frame(70 + 40j, 24, heading=0.7)[None], 16)
    y, x = (np.indices((16, 16)) - 7.5) / 8
    places = 69.5 + 39.5j + 24 * np.exp(0.7j) * (x + 1j * y)
    expected = ndimage.map_coordinates(grey * 1.0, [places.imag, places.real])
    np.testing.assert_allclose(view[..., 0], expected, atol=4)


@settings(max_examples=4)
@given(generators)
def test_a_training_aircraft_is_found_and_turned_upright(rng):
    red = toys.aircraft(rng, "airliner") * np.array([1, 0, 0, 1], np.uint8)
    portrait, _ = located(Scene.of(check_picture(parked(red, apron(rng), rng), "image")))
    body = portrait.view[..., 0] > portrait.view[..., 1] + 100.0
    assert np.sum(body & body[:, ::-1]) > 0.75 * body.sum()
    assert np.ptp(np.nonzero(body)[0]) > 0.65 * len(body)


def test_other_airframes_on_other_ground(model):
    assert model.predict(NEW) == TYPES


def test_cut_outs_and_photographs_mix(model, rng):
    assert model.predict(pose(x, rng) for x in CUTOUTS) == TYPES
    assert aircraft.train(CUTOUTS, TYPES).predict(NEW) == TYPES
    assert aircraft.train(CUTOUTS[:2] + KNOWN[2:], TYPES).predict(NEW[1:3]) == TYPES[1:3]


def test_silhouettes_are_compared_as_the_outline_method_does(rng):
    auto, outline, by_edges = (
        aircraft.train(CUTOUTS, TYPES, method=method) for method in ("auto", "outline", "edges")
    )
    for picture in (pose(CUTOUTS[1], rng), pose(CUTOUTS[1], rng, noise=10, ground=True)):
        assert auto.identify(picture) == outline.identify(picture) != by_edges.identify(picture)
        assert by_edges.identify(picture).name == TYPES[1]


def test_unknown_on_the_ground(model, rng):
    assert model.predict([apron(rng), apron(rng), toys.field(rng, (90, 300))]) == ["unknown"] * 3
    assert model.identify(BLANK) == model.identify(BLANK * np.nan) == ("unknown", None, None)
    assert aircraft.train(KNOWN[2:3], TYPES[2:3]).predict(NEW[1:3]) == ["unknown", TYPES[2]]


def with_gaps(photo):
    gappy = photo / 255
    gappy[:20, :30] = gappy[100, 7] = np.nan
    return gappy


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x[..., 1].astype(np.uint16) * 4,
        lambda x: x.repeat(5, axis=0).repeat(5, axis=1),
        lambda x: np.asarray(Image.fromarray(x).reduce(3)),
        lambda x: np.asarray(Image.fromarray(x).convert("RGBA").rotate(20, 2, expand=True)),
        with_gaps,
    ],
    ids=["10 bits", "large", "small", "empty corners", "gaps"],
)
def test_any_kind_of_photograph(model, change):
    assert model.predict([change(NEW[0])]) == TYPES[:1]


@pytest.mark.parametrize("shape", [(8, 8), (8, 3000), (700, 9, 3)])
def test_odd_shapes_hold_no_aircraft(model, rng, shape):
    assert model.predict([rng.random(shape)]) == ["unknown"]


def test_every_unusable_training_picture_is_named():
    field = toys.field(np.random.default_rng(0), (150, 150))
    with pytest.raises(ValueError, match=r"^images\[0\] shows no .*\nimages\[2\] shows no .*craft"):
        aircraft.train([BLANK, KNOWN[0], field], ["a", "b", "c"])


def test_a_doubtful_training_picture_is_named():
    with pytest.warns(UserWarning, match=r"images\[1\] may show no aircraft"):
        aircraft.train([KNOWN[0], apron(np.random.default_rng(0))], ["a", "b"])


@pytest.mark.parametrize("method", ["outline", "paper", "hu", "eigencrafts"])
def test_ground_is_not_taken_for_a_silhouette(method):
    shadowed = parked(CUTOUTS[0], np.full((240, 240, 3), 140), np.random.default_rng(0))
    causes = r"\[0\] has a cluttered.*\n.*\[1\] has a shadow.*\n.*\[2\] has transparency"
    with pytest.raises(ValueError, match=causes):
        aircraft.train([KNOWN[0], shadowed, with_gaps(KNOWN[0])], TYPES[:3], method=method)
    trained = aircraft.train(CUTOUTS, TYPES, method=method, classifier="nearest")
    with pytest.warns(UserWarning, match=r"images\[1\] has a cluttered ground"):
        assert trained.predict([CUTOUTS[0], NEW[0]]) == [TYPES[0], "unknown"]


def test_a_format_1_model_warns_of_clutter_and_answers_as_it_did(tmp_path):
    aircraft.load(STORED.with_name("format_1") / "aircraft_hu.npz").save(tmp_path / "again.npz")
    with pytest.warns(UserWarning, match="photo has a cluttered ground"):
        answer = aircraft.load(tmp_path / "again.npz").identify(NEW[0], name="photo")
    assert answer.name in TYPES


def test_workers_change_nothing_and_progress_is_told(model):
    told = []
    other = aircraft.train(KNOWN, TYPES, progress=lambda *step: told.append(step), workers=3)
    assert other.identify(NEW[0], workers=3) == model.identify(NEW[0], workers=1)
    model.predict([BLANK] * 2, progress=lambda *step: told.append(step), workers=1)
    assert told[1:] == [("Finding aircraft", 4, 4), ("Classifying", 1, 2), ("Classifying", 2, 2)]
    with pytest.raises(ValueError, match="workers"):
        model.predict([], workers=0)


def test_a_generator_may_reuse_its_buffer(model):
    buffer = np.empty_like(NEW[0])
    frames = (np.positive(photo, out=buffer) for photo in NEW[:2])
    assert model.predict(frames, workers=2) == TYPES[:2]


def test_a_keyword_that_the_method_ignores_is_refused():
    with pytest.raises(ValueError, match=r"bands is for .* not for \"auto\""):
        aircraft.train(CUTOUTS, TYPES, bands=4)


def test_saved_and_pickled(model, tmp_path):
    model.save(tmp_path / "model.npz")
    for copy in (aircraft.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert copy.identify(NEW[1]) == model.identify(NEW[1])


def test_format_2_gives_the_answers_that_it_gave():
    """These files were made from benchmarks/toys.py. Never write them again."""
    answers = json.loads((STORED / "aircraft_answers.json").read_text("utf-8"))
    for name, by_picture in answers.items():
        stored = aircraft.load(STORED / name)
        for file, expected in by_picture.items():
            found = stored.identify(np.asarray(Image.open(STORED / file)))
            assert list(found) == pytest.approx(expected, abs=0.02)


def test_every_array_of_format_2_is_checked(tmp_path):
    arrays, path = dict(np.load(STORED / "aircraft_cutouts.npz")), tmp_path / "model.npz"
    for key, array in arrays.items():
        wide = [{key: array.astype(np.uint16)}] if array.dtype == np.uint8 else []
        for change in [{}, {key: array[None]}, *wide]:
            np.savez(path, **{k: v for k, v in arrays.items() if k != key}, **change)
            with pytest.raises(ValueError, match="damaged"):
                aircraft.load(path)


def test_the_command_on_the_ground(imkern):
    Path("fleet").mkdir()
    for name, picture in {"airliner": KNOWN[0], "delta": KNOWN[1], "blank": 0 * KNOWN[0]}.items():
        Image.fromarray(picture).save(f"fleet/{name}.png")
    words = "aircraft", "train", "fleet", "--by-file", "--workers", "2", "--json"
    trained = json.loads(imkern(*words, status=1).out)
    assert trained["names"] == {"airliner": 1, "delta": 1}
    assert [Path(x["file"]).name for x in trained["failed"]] == ["blank.png"]

    Image.fromarray(NEW[1]).save("new.jpg")
    words = "aircraft", "classify", "aircraft.npz", "new.jpg", "--picture", "sheet.png", "--json"
    assert json.loads(imkern(*words).out)["results"][0]["name"] == "delta"
    Image.fromarray(CUTOUTS[0]).save("cut.png")
    refusal = imkern("aircraft", "train", "new.jpg", "cut.png", "--method", "outline", status=1)
    assert "new.jpg has a cluttered ground" in refusal.err


def test_real_aircraft_on_real_ground(public_data):
    """One picture of each type is asked about, and two others train."""
    folders = sorted(x for x in public_data("aircraft_on_ground").iterdir() if x.is_dir())
    types = [folder.name for folder in folders]
    first, second, asked = (
        [np.asarray(Image.open(sorted(x.iterdir())[n]).convert("RGB")) for x in folders]
        for n in range(3)
    )
    assert np.sum(np.equal(aircraft.train(first + second, types * 2).predict(asked), types)) >= 7
