import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

import imkern as ik

pytest.register_assert_rewrite("tests.twins")

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "thorough", settings.get_profile("quick"), derandomize=False, max_examples=3000
)
settings.load_profile("quick")


def pytest_report_header():
    return f"imkern: testing on {', '.join(ik.info()['supported_isas'])}"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(params=[ik, ik.reference], ids=["fast", "reference"])
def library(request):
    return request.param


@pytest.fixture(scope="session")
def camera():
    from skimage import data

    picture = data.camera()
    picture.flags.writeable = False
    return picture


@pytest.fixture(scope="session")
def astronaut():
    from skimage import data

    picture = data.astronaut()
    picture.flags.writeable = False
    return picture


@pytest.fixture(scope="session")
def public_data():
    """A function from a data set's name to its folder, which skips the test if it is absent."""

    def find(name):
        folder = Path(__file__).parents[2] / "shared" / "data" / name
        if not folder.is_dir():
            pytest.skip(f"the third-party data set {name!r} is not in ../shared/data")
        return folder

    return find


@pytest.fixture
def imkern(tmp_path, monkeypatch, capsys):
    """Run the command in an empty folder. Return what it printed, or its one line of error."""
    from imkern.cli import main

    monkeypatch.chdir(tmp_path)

    def run(*words, fails=False, status=0):
        monkeypatch.setattr(sys, "argv", ["imkern", *map(str, words)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        if not fails:
            assert stopped.value.code == status
            return printed
        assert "Traceback" not in printed.err
        assert len(stopped.value.code.splitlines()) == 1
        return stopped.value.code

    return run
