"""Saved models. Those in format_1 were trained on benchmarks/toys.py, and must always load."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from imkern.apps import aircraft, blur
from tests.processes import python

FOLDER = Path(__file__).with_name("format_1")
EXPECTED = json.loads((FOLDER / "answers.json").read_text("utf-8"))
LOADERS = {"blur": blur.load, "aircraft": aircraft.load}
SAMPLES = [("blur", "blur_paper.npz"), ("aircraft", "aircraft_paper.npz")]


@pytest.mark.parametrize("name", EXPECTED)
def test_format_1_gives_the_answers_that_it_gave(name, tmp_path):
    LOADERS[kind := name.partition("_")[0]](FOLDER / name).save(tmp_path / name)
    for model in (LOADERS[kind](folder / name) for folder in (FOLDER, tmp_path)):
        for file, expected in EXPECTED[name].items():
            picture = np.asarray(Image.open(FOLDER / file))
            found = model.diagnose(picture) if kind == "blur" else model.identify(picture)
            assert list(found) == pytest.approx(expected, abs=0.01)


def test_using_a_model_needs_no_scikit_learn():
    assert python(f"""
        import sys
        sys.modules["sklearn"] = None
        import numpy, PIL.Image
        from imkern.apps import blur
        picture = numpy.asarray(PIL.Image.open({str(FOLDER / "motion.png")!r}))
        print(*blur.load({str(FOLDER / "blur_cepstrum.npz")!r}).predict([picture]))
    """) == ["motion"]


@pytest.mark.parametrize(("kind", "name"), SAMPLES)
def test_damage_is_reported_or_harmless(kind, name, tmp_path, rng):
    whole, path = (FOLDER / name).read_bytes(), tmp_path / "model.npz"
    LOADERS[kind](FOLDER / name).save(path)
    original = dict(np.load(path))
    cuts = [whole[:length] for length in (0, 3, len(whole) // 2, len(whole) - 1)]
    flips = [
        whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :]
        for at in rng.integers(len(whole), size=99)
    ]
    for contents in [b"text", *cuts, *flips]:
        path.write_bytes(contents)
        try:
            LOADERS[kind](path).save(path)
        except ValueError as error:
            assert str(error).startswith(f"{path}: damaged")  # noqa: PT017
        else:
            np.testing.assert_equal(dict(np.load(path)), original)


@pytest.mark.parametrize(("kind", "name"), SAMPLES)
def test_every_array_is_checked(kind, name, tmp_path):
    arrays, path = dict(np.load(FOLDER / name)), tmp_path / "model.npz"
    for key, array in arrays.items():
        others = {other: value for other, value in arrays.items() if other != key}
        wrong = [{}, {key: array[None]}, {key: np.array([print])}]
        for change in wrong + ([{key: array * np.nan}] if array.dtype.kind == "f" else []):
            np.savez(path, **others, **change)
            with pytest.raises(ValueError, match="damaged, or not an imkern model"):
                LOADERS[kind](path)


def test_a_newer_file_and_another_applications(tmp_path):
    np.savez(tmp_path / "new.npz", imkern_format=3)
    with pytest.raises(ValueError, match=r"in format 3.*upgrade imkern"):
        blur.load(tmp_path / "new.npz")
    with pytest.raises(ValueError, match="for blur, not for aircraft"):
        aircraft.load(FOLDER / "blur_paper.npz")


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def fail(stream, **arrays):
        stream.write(b"half")
        raise OSError(28, "No space left on device")

    (path := tmp_path / "model.npz").write_text("old")
    monkeypatch.setattr(np, "savez_compressed", fail)
    with pytest.raises(ValueError, match="not written: No space"):
        blur.load(FOLDER / "blur_paper.npz").save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
