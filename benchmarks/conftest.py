"""The base commit, and the tables that end a run."""

from collections.abc import Iterator
from types import ModuleType

import pytest
from threadpoolctl import threadpool_limits

from benchmarks import base as bases, floors

TABLES = {
    "floor": "speed-ups over the reference, one thread",
    "target": "speed-ups over the fastest peer, one thread",
}


@pytest.fixture(autouse=True)
def one_thread(pytestconfig: pytest.Config) -> Iterator[None]:
    if not pytestconfig.getoption("--benchmark"):
        pytest.skip("benchmarks run only with --benchmark")
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def base_commit(pytestconfig: pytest.Config) -> str | None:
    try:
        return bases.find_commit(pytestconfig.getoption("--against"))
    except ValueError as error:
        pytest.exit(str(error), pytest.ExitCode.USAGE_ERROR)


@pytest.fixture(scope="session")
def base(base_commit: str | None) -> ModuleType:
    if base_commit is None:
        pytest.skip("there is no commit to race, so the floors judge")
    return bases.imported(bases.built(base_commit))


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    for bar, title in TABLES.items():
        rows = [row for report in reports for key, row in report.user_properties if key == bar]
        if rows:
            terminalreporter.section(f"{title}, {floors.target()}")
            terminalreporter.line(f"{'':44}{'ours, ms':>10}{'theirs':>10}{'speed-up':>10}{bar:>8}")
        for name, least, ours, rival, theirs in rows:
            below = "" if theirs / ours >= least else f"  BELOW {bar.upper()}"
            terminalreporter.line(
                f"{name:44}{ours * 1e3:10.3f}{theirs * 1e3:10.2f}{theirs / ours:9.1f}×{least:7.4g}×"
                f"  {rival}{below}"
            )

    if races := [row for report in reports for key, row in report.user_properties if key == "race"]:
        terminalreporter.section(f"times over those of {races[0][0][:7]}, {floors.target()}")
        terminalreporter.line(f"{'':44}{'workers':>8}{'ours, ms':>10}{'base':>10}{'ratio':>8}")
    for _, name, workers, (ours, theirs, ratio, is_slower) in races:
        times = f"{ours * 1e3:10.3f}{theirs * 1e3:10.3f}{ratio:8.2f}"
        terminalreporter.line(f"{name:44}{workers:8}{times}{'  SLOWER' * is_slower}")
