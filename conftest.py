"""`pytest` runs tests/, and `pytest --benchmark` runs benchmarks/."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(
        "--benchmark", action="store_true", help="run the benchmarks in place of the tests"
    )
    parser.addoption(
        "--against",
        metavar="REV",
        help="the commit that --benchmark races, or none; by default where this work began",
    )


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if config.option.benchmark and not config.getoption("--benchmark-columns"):
        config.option.benchmark_columns = ["min", "median", "rounds"]


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    other = ROOT / ("tests" if config.getoption("--benchmark") else "benchmarks")
    return collection_path.is_relative_to(other) or None
