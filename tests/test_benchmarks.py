"""The benchmarks' own logic, on a clock that the test turns."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks import floors, timing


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


def test_every_guard_has_its_floors():
    measured = json.loads(floors.FILE.read_text())
    assert measured
    for target in measured.values():
        assert target.keys() == floors.GUARDS.keys()


@pytest.mark.parametrize(("flags", "folder"), [([], "tests"), (["--benchmark"], "benchmarks")])
def test_the_flag_chooses_what_runs(flags, folder):
    listed = subprocess.check_output(
        [sys.executable, "-m", "pytest", "--collect-only", "-q", *flags],
        cwd=Path(__file__).parents[1],
        text=True,
    )
    assert {line.split("/")[0] for line in listed.splitlines() if "::" in line} == {folder}
