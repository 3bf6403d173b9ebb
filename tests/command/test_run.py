import sys
import textwrap

import pytest

from tests.processes import run

IMKERN_RUN = (sys.executable, "-m", "imkern", "run")


@pytest.fixture
def script(tmp_path):
    def write(code, name="a script.py"):
        (tmp_path / name).write_text(textwrap.dedent(code), "utf-8")
        return tmp_path / name

    return write


def test_a_program_runs_as_it_does_under_python(script, tmp_path):
    script("import sys; sys.customised = True", "sitecustomize.py")
    path = script("""
        import sys
        print(sys.customised, __name__, __file__, sys.argv, sys.path, "numpy" in sys.modules)
    """)
    words, environment = [path, "--report", "--help", "-x", "é"], {"PYTHONPATH": str(tmp_path)}
    printed = run(*IMKERN_RUN, *words, **environment)
    assert printed == run(sys.executable, *words, **environment)
    assert printed.startswith("True __main__")


def test_the_report_counts_every_process_and_survives_an_error(script, tmp_path):
    script(
        """
        import multiprocessing
        import numpy as np
        from scipy.ndimage import grey_dilation

        def count(side):
            return int(grey_dilation(np.eye(side), 3).sum())

        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                raise KeyError(count(100), pool.map(count, [100, 100, 4]))
        """,
        "program.py",
    )
    (temporary := tmp_path / "temporary").mkdir()
    words = ["--report", "-m", "program"]
    printed = run(*IMKERN_RUN, *words, cwd=tmp_path, fails=True, TMPDIR=str(temporary))
    assert printed.splitlines()[-5:] == [
        "KeyError: (494, [494, 494, 14])",
        "",
        "Function                         Calls  Served by",
        "scipy.ndimage.grey_dilation          3  imkern",
        "scipy.ndimage.grey_dilation          1  the original: a small image, where it is as fast",
    ]
    assert list(temporary.glob("imkern*")) == []


def test_a_program_that_uses_imkern_itself(script):
    path = script("""
        import numpy as np, imkern.compat, imkern.apps.obstacles
        from skimage.morphology import opening
        with imkern.compat.patched() as report:
            opening(np.eye(99))
        import scipy.ndimage
        print(len(report.served), scipy.ndimage.grey_erosion.__code__.co_name)
    """)
    assert run(*IMKERN_RUN, path).split() == ["2", "_diverted"]


@pytest.mark.parametrize(
    ("words", "message"),
    [([], "Usage: imkern run"), (["--reprot", "a.py"], "no option --reprot"), (["a.py"], "a.py")],
)
def test_mistakes(words, message, tmp_path):
    assert message in run(*IMKERN_RUN, *words, cwd=tmp_path, fails=True)
