"""The benchmarks' own logic, on a clock that the test turns."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks import base, floors, guards, timing
from tests.processes import run


@pytest.fixture
def lasting(monkeypatch):
    """Make calls whose duration is a function of the time."""
    now = [0.0]
    monkeypatch.setattr(timing, "perf_counter", lambda: now[0])

    def make(duration):
        def call():
            now[0] += duration(now[0])

        return call

    return make


def test_a_slowed_kernel_stays_below_its_floor(lasting):
    ours, _, theirs = timing.speed_up(lasting(lambda _: 0.02), {"twin": lasting(lambda _: 0.1)}, 8)
    assert theirs / ours == pytest.approx(5)


def test_a_slow_spell_is_measured_again(lasting):
    spell = lasting(lambda now: 0.02 if now < 1.5 else 0.01)
    rivals = {"slower": lasting(lambda _: 0.11), "twin": lasting(lambda _: 0.1)}
    ours, rival, theirs = timing.speed_up(spell, rivals, 8)
    assert (rival, theirs / ours) == ("twin", pytest.approx(10))


@pytest.mark.parametrize(("factor", "expected"), [(0.5, False), (1, False), (1.15, True)])
@pytest.mark.parametrize("seed", range(5))
def test_a_race_sees_through_spells_and_hiccups(lasting, factor, expected, seed):
    rng = np.random.default_rng(seed)

    def usual(now):
        spell = 2 if now % 0.5 < 0.2 else 1
        return 0.003 * spell * rng.lognormal(0, 0.05) + 0.02 * (rng.random() < 0.03)

    result = timing.race(lasting(lambda now: factor * usual(now)), lasting(usual))
    assert (result.is_slower, result.ratio) == (expected, pytest.approx(factor, rel=0.05))


def test_the_base_is_where_the_work_began(tmp_path):
    def git(*words):
        author = ["-c", "user.name=imkern", "-c", "user.email="]
        return run("git", *author, *words, cwd=tmp_path).strip()

    def commit():
        git("add", ".")
        git("commit", "--allow-empty", "-m", "Change")
        return git("rev-parse", "HEAD")

    assert base.find_commit(None, tmp_path) is None
    git("init", "-b", "main")
    first = commit()
    assert base.find_commit(None, tmp_path) is None
    second = commit()
    assert base.find_commit(None, tmp_path) == first
    (tmp_path / "CMakeLists.txt").touch()
    assert base.find_commit(None, tmp_path) == second
    git("switch", "-c", "work")
    commit(), commit()
    assert base.find_commit(None, tmp_path) == second
    assert (base.find_commit("main~", tmp_path), base.find_commit("none", tmp_path)) == (
        first,
        None,
    )
    with pytest.raises(ValueError, match="no such commit"):
        base.find_commit("v9", tmp_path)


def test_every_floor_is_a_guards():
    measured = json.loads(floors.FILE.read_text())
    assert measured
    for target in measured.values():
        assert target.keys() <= guards.GUARDS.keys()


@pytest.mark.parametrize(("flags", "folder"), [([], "tests"), (["--benchmark"], "benchmarks")])
def test_the_flag_chooses_what_runs(flags, folder):
    listed = subprocess.check_output(
        [sys.executable, "-m", "pytest", "--collect-only", "-q", *flags],
        cwd=Path(__file__).parents[1],
        text=True,
    )
    assert {line.split("/")[0] for line in listed.splitlines() if "::" in line} == {folder}
