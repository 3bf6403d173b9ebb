"""The tables of speed-ups that end a run."""

from collections.abc import Iterator

import pytest
from threadpoolctl import threadpool_limits

from benchmarks import floors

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


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    reports = terminalreporter.getreports("passed") + terminalreporter.getreports("failed")
    for bar, title in TABLES.items():
        rows = [row for report in reports for key, row in report.user_properties if key == bar]
        if rows:
            terminalreporter.section(f"{title}, {floors.target()}")
            terminalreporter.line(f"{'':32}{'ours, ms':>10}{'theirs':>10}{'speed-up':>10}{bar:>8}")
        for name, least, ours, rival, theirs in rows:
            below = "" if theirs / ours >= least else f"  BELOW {bar.upper()}"
            terminalreporter.line(
                f"{name:32}{ours * 1e3:10.3f}{theirs * 1e3:10.2f}{theirs / ours:9.1f}×{least:7.4g}×"
                f"  {rival}{below}"
            )
