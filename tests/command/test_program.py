"""`info`, `demo`, and what holds for every command."""

import sys

import numpy as np
import pytest
from PIL import Image

import imkern as ik
from tests.files.saving import save_raster
from tests.processes import python, run


def test_info(imkern):
    assert f"isa      {ik.info()['isa']}" in imkern("info").out


def test_demo(imkern):
    rows = [line.split() for line in imkern("demo").out.splitlines() if " ms" in line]
    assert [(row[0], row[-1]) for row in rows] == [
        (name, "yes") for name in ("glcm", "reconstruct", "kmeans", "histogram", "curvelet")
    ]
    with Image.open("imkern-demo.png") as picture:
        assert np.std(picture) > 20


def test_demo_of_a_users_file_notices_a_wrong_kernel(imkern, camera, monkeypatch):
    np.save(name := r"$\odd{ [red].npy", np.where(camera > 9, camera / 7, np.nan)[:60, :90])
    assert name in imkern("demo", name, "-o", "mine.png").out
    monkeypatch.setattr(ik, "reconstruct", lambda seed, mask, workers: seed)
    assert "reconstruct disagreed" in imkern("demo", name, fails=True)


def test_info_imports_no_other_command():
    code = """
        import atexit, sys, imkern.cli
        atexit.register(lambda: print(*sys.modules))
        sys.argv = ["imkern", "info"]
        imkern.cli.main()
    """
    heavy = {"imkern.apps", "imkern._io", "matplotlib", "PIL", "rasterio", "scipy", "typer"}
    modules = set(python(code))
    assert "imkern.cli.info" in modules
    assert not heavy & modules


def test_the_help_lists_every_command():
    listed = run(sys.executable, "-m", "imkern", "--help").split()
    assert {"info", "demo", "texture", "hyperspectral", "obstacles", "blur"} < set(listed)


@pytest.mark.parametrize("words", ["texture", "demo -o {}.png", "obstacles --size 9"])
def test_a_files_name_is_printed_as_text(imkern, camera, words):
    name, shown = "a\x1b[2J\nb", r"a\x1b[2J\nb"
    command, *options = (word.format(name) for word in words.split())
    assert shown in imkern(command, f"{name}.tif", *options, fails=True)
    save_raster(f"{name}.tif", camera[:64, :64])
    printed = imkern(command, f"{name}.tif", *options)
    assert shown in printed.out
    assert "\x1b" not in printed.out + printed.err
