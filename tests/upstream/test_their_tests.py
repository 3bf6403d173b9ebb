"""Other libraries' own tests, as their wheels ship them, with imkern in place of their code."""

import json
import subprocess
import sys
from fnmatch import fnmatchcase
from typing import NamedTuple

import pytest

from tests.processes import ROOT


class Suite(NamedTuple):
    selection: list[str]
    page: str  # the page that lists our differences
    failures: dict[str, str]  # a pattern of test names, and the page's words for why they fail


NDIMAGE = ["scipy.ndimage.tests.test_morphology", "scipy.ndimage.tests.test_filters"]
SUITES = {
    "scipy": Suite([*NDIMAGE, "-k", "test_morphology or min or max or axes"], "compat.md", {}),
    "mahotas": Suite(["mahotas.tests.test_texture"], "compat.md", {}),
    "numpy": Suite(
        ["numpy.lib.tests.test_histograms"],
        "histograms.md",
        {
            "*::test_arr_weights_mismatch": "They are worded differently",
            "*::test_invalid_range": "They are worded differently",
            "*::test_bin_array_dims": "They are worded differently",
            "*::test_bins_errors": "a number of bins that isn't an integer is always a `TypeError`",
            "*::test_type": "Their sums are float64",
            "*::test_bool_conversion": "There are none for bool values",
            "*::test_exotic_weights": "Arrays of objects",
            "*::test_datetime": "`datetime64` or `timedelta64` raise `TypeError`",
            "*::test_precision": "must be numbers of at most 64 bits",
        },
    ),
    "sklearn": Suite(
        ["sklearn.cluster.tests.test_k_means", "-k", "not minibatch"],
        "compat.md",
        {
            "test_kmeans_verbose*": "prints every run",
            "test_warning_elkan_1_cluster": "it always uses Lloyd's algorithm",
            "test_wrong_params*initial centers*": "error messages are worded differently",
        },
    ),
}


def test_each_expected_failure_is_in_the_manual():
    for _, page, failures in SUITES.values():
        text = " ".join((ROOT / "docs" / page).read_text("utf-8").split())
        assert [words for words in failures.values() if words not in text] == []


@pytest.mark.upstream
@pytest.mark.parametrize("library", SUITES)
def test_every_failure_is_a_listed_difference(library, tmp_path, monkeypatch, capsys):
    selection, _, expected = SUITES[library]
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("IMKERN_LIBRARY", library)
    monkeypatch.setenv("IMKERN_OUTCOME", str(path := tmp_path / "outcome.json"))
    options = ["-q", "--tb=short", "-p", "tests.upstream.in_place", "--pyargs", *selection]
    done = subprocess.run([sys.executable, "-m", "pytest", *options], cwd=tmp_path)
    assert done.returncode in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)

    outcome = json.loads(path.read_text("utf-8"))
    passed, failed = outcome["passed"], outcome["failed"]
    with capsys.disabled():
        print(f"\n{library}: {len(passed)} passed and {len(failed)} failed;", end=" ")
        print(f"imkern served {outcome['served']} calls and declined {outcome['declined']}")
    unlisted = [name for name in failed if not any(fnmatchcase(name, p) for p in expected)]
    outdated = [p for p in expected if not any(fnmatchcase(name, p) for name in failed)]
    assert (unlisted, outdated) == ([], [])
    assert outcome["served"] > outcome["declined"]
