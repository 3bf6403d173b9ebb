"""Models: other scenes, tiles, memory, and files."""

import pickle
import re
import sys
from pathlib import Path

import numpy as np
import pytest
import threadpoolctl

from benchmarks import toys
from imkern.apps import hyperspectral
from imkern.apps.hyperspectral import _cube, _model, _training, assess, split
from tests.processes import python
from tests.twins import assert_same

FOLDER = Path(__file__).with_name("format_2")
CUBE, TRUTH = toys.farmland(np.random.default_rng(0))
TRAIN, TEST = split(TRUTH, 10, rng=0)


@pytest.fixture(scope="module")
def model():
    return hyperspectral.train(CUBE, TRAIN, rng=0)


def fields(rng, shape, side):
    """A scene of square fields. Every such scene has the same three classes in four bands."""
    truth = rng.integers(1, 4, [length // side + 1 for length in shape])
    truth = truth.repeat(side, axis=0).repeat(side, axis=1)[: shape[0], : shape[1]]
    return rng.normal(100 + 1.5 * np.eye(4)[truth], 1).astype(np.float32), truth


def test_a_model_maps_another_scene(rng):
    (cube, truth), (other, other_truth) = fields(rng, (90, 90), 15), fields(rng, (70, 110), 20)
    model = hyperspectral.train(cube, split(truth, 60, rng=0)[0], rng=0)
    by_nearest_mean = 1 + other[..., 1:].argmax(axis=2)
    assert np.mean(model.predict(other) == other_truth) > 0.92
    assert np.mean(by_nearest_mean == other_truth) < 0.8


def test_probabilities_agree_with_the_labels_and_with_how_often_they_are_right(model):
    cube = np.ma.array(CUBE, mask=np.arange(60)[:, None, None] + 0 * CUBE < 2)
    probabilities, labels = model.probabilities(cube), model.predict(cube)
    assert (probabilities.dtype, labels.dtype) == (np.float32, np.uint16)
    assert model.classes.tolist() == [1, 4, 5, 20, 300]
    assert not probabilities[:2].any()
    assert not labels[:2].any()
    np.testing.assert_allclose(probabilities[2:].sum(axis=2), 1, atol=1e-5)
    assert_same(model.classes[probabilities[2:].argmax(axis=2)], labels[2:])
    sureness, is_right = probabilities[2:].max(axis=2), (labels == TRUTH)[2:]
    assert sureness.mean() == pytest.approx(is_right.mean(), abs=0.05)
    assert is_right[sureness < 0.7].mean() < 0.85 < 0.99 < is_right[sureness > 0.9].mean()


@pytest.mark.parametrize("turned", [False, True])
def test_tiles_leave_no_seam(rng, monkeypatch, turned):
    cube, truth = fields(rng, (30, 520), 25)
    cube[rng.random(cube.shape) < 0.01], cube[5:20, 240:262] = np.nan, np.nan
    train = split(truth, 20, rng=0)[0]
    cube, train = (cube.swapaxes(0, 1), train.T) if turned else (cube, train)
    expected = hyperspectral.train(cube, train, rng=0).probabilities(cube)

    monkeypatch.setattr(_model, "_TILE_SIDES", (100,))
    monkeypatch.setattr(_cube, "_BLOCK_VALUES", 9000)
    monkeypatch.setattr(_cube, "_STRIP_VALUES", 4000)
    reports = []
    model = hyperspectral.train(cube, train, rng=0)
    found = model.probabilities(cube, progress=lambda *report: reports.append(report))
    assert reports[-1] == ("Classifying", 6, 6)
    np.testing.assert_allclose(found, expected, atol=2e-4)


def test_workers_change_nothing(model):
    before = threadpoolctl.threadpool_info()
    for workers in (1, 3):
        again = hyperspectral.train(CUBE, TRAIN, rng=0, workers=workers)
        assert_same(again.probabilities(CUBE, workers=workers), model.probabilities(CUBE))
    assert [pool for pool in threadpoolctl.threadpool_info() if pool in before] == before


class Recorder:
    """A vast lazy cube, of two classes in wide stripes."""

    shape, dtype, pixels_read = (4000, 4000, 3), np.dtype(float), 0

    def __getitem__(self, window):
        rows, columns = np.mgrid[window]
        self.pixels_read += rows.size
        noise = np.sin(rows[..., None] * [12.9, 78.2, 37.7] * columns[..., None])
        return 9 + noise + 3 * (columns // 1000 % 2)[..., None]


def test_training_reads_only_round_the_labels():
    labels, cube = np.zeros(Recorder.shape[:2], np.uint8), Recorder()
    labels[100:110, 100:110], labels[3000:3010, 3500:3510], labels[[5, 700], [1100, 1900]] = 1, 2, 2
    model = hyperspectral.train(cube, labels, rng=0)
    assert cube.pixels_read < labels.size / 40
    called = model.predict(cube[2000:2020, 1980:2020])
    assert_same(called, np.repeat([[2, 1]], 20, axis=1).repeat(20, axis=0).astype(np.uint8))


def test_a_survey_in_patches_does_as_well(monkeypatch):
    monkeypatch.setattr(_training, "_SURVEYED_WHOLE", 0)
    assert assess(TEST, hyperspectral.train(CUBE, TRAIN, rng=0).predict(CUBE)).overall > 0.95


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_maps_are_read_and_written_without_staying_in_memory(model, tmp_path):
    np.save(tmp_path / "cube.npy", CUBE.astype(">f8"))
    cube = np.load(tmp_path / "cube.npy", mmap_mode="r")
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", np.float32, (60, 60, 5))
    assert model.probabilities(cube, out=out) is out
    maps = Path("/proc/self/smaps").read_text()
    resident = re.findall(rf"{re.escape(str(tmp_path))}/\w+\.npy\n.*?Rss: +(\d+)", maps, re.DOTALL)
    assert resident == ["0", "0"]
    assert_same(np.load(tmp_path / "out.npy"), model.probabilities(CUBE))


def test_a_model_remembers_nodata(tmp_path):
    cube = CUBE.copy()
    cube[:2] = -9999
    hyperspectral.train(cube, TRAIN, nodata=-9999, rng=0).save(tmp_path / "model.npz")
    model = hyperspectral.load(tmp_path / "model.npz")
    assert not model.predict(cube)[:2].any()
    assert_same(model.predict(cube.clip(0), nodata=0), model.predict(cube))
    assert not model.predict(np.full((3, 4, 30), -9999)).any()


@pytest.mark.parametrize(
    ("cube", "options", "error", "message"),
    [
        (CUBE[..., :13], {}, ValueError, "has 13 bands, but the model was trained on 30"),
        (CUBE.T, {}, ValueError, "put its bands last"),
        (CUBE / 10_000, {}, ValueError, "in the same units"),
        (CUBE * 100.0, {}, ValueError, "in the same units"),
        (np.where(np.arange(30) == 6, np.nan, CUBE), {}, ValueError, "no data in band 7"),
        (CUBE[0, 0], {}, ValueError, "cube must have shape"),
        (CUBE * 1j, {}, TypeError, "real numbers"),
        (CUBE, {"nodata": "none"}, TypeError, "nodata must be a number"),
        (CUBE, {"out": np.empty((6, 6), int)}, ValueError, "out must be a writable array"),
        (CUBE, {"out": np.empty((60, 60), np.uint8)}, TypeError, "integers up to 300"),
        (CUBE, {"workers": 0}, ValueError, "workers must"),
    ],
)
def test_refusals(model, cube, options, error, message):
    with pytest.raises(error, match=message):
        model.predict(cube, **options)


def test_a_saved_or_pickled_model_is_the_same(model, tmp_path):
    model.save(tmp_path / "model.npz")
    for again in (hyperspectral.load(tmp_path / "model.npz"), pickle.loads(pickle.dumps(model))):
        assert_same(again.probabilities(CUBE), model.probabilities(CUBE))


def test_format_2_gives_the_answers_that_it_gave(tmp_path):
    answers = np.load(FOLDER / "hyperspectral_answers.npz")
    hyperspectral.load(FOLDER / "hyperspectral_model.npz").save(tmp_path / "again.npz")
    for path in (FOLDER / "hyperspectral_model.npz", tmp_path / "again.npz"):
        found = hyperspectral.load(path).probabilities(answers["cube"])
        np.testing.assert_allclose(found, answers["probabilities"], atol=2e-3)


def test_using_a_model_needs_no_scikit_learn():
    assert python(f"""
        import sys
        sys.modules["sklearn"] = None
        import numpy
        from imkern.apps import hyperspectral
        cube = numpy.load({str(FOLDER / "hyperspectral_answers.npz")!r})["cube"]
        model = hyperspectral.load({str(FOLDER / "hyperspectral_model.npz")!r})
        print(*numpy.unique(model.predict(cube)))
    """) == ["0", "1", "2", "3"]


def test_any_array_missing_or_misshapen_is_reported(tmp_path):
    arrays, path = dict(np.load(FOLDER / "hyperspectral_model.npz")), tmp_path / "model.npz"
    for name, array in arrays.items():
        rest = {key: value for key, value in arrays.items() if key != name}
        for damaged in (rest, {**rest, name: array[None]}):
            np.savez(path, **damaged)
            with pytest.raises(ValueError, match="damaged, or not an imkern model"):
                hyperspectral.load(path)
