from functools import partial
from types import ModuleType

import pytest
from pytest_benchmark.fixture import BenchmarkFixture

import imkern as ik
from benchmarks import everyday, floors, peers
from benchmarks.guards import GUARDS, RACES
from benchmarks.timing import race, speed_up
from benchmarks.workloads import WORKLOADS, Workload

EVERYDAY = [workload for topic in everyday.TOPICS for workload in everyday.workloads(topic)]

pytestmark = pytest.mark.benchmark(max_time=0.3, min_rounds=3)


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize("name", RACES)
def test_race(
    name: str, workers: int, base: ModuleType, base_commit: str, request: pytest.FixtureRequest
) -> None:
    job = RACES[name]()
    try:
        job.run(base, workers)
    except (AttributeError, TypeError) as error:
        pytest.skip(f"the base lacks this call: {error}")
    result = race(partial(job.run, ik, workers), partial(job.run, base, workers))
    request.node.user_properties.append(("race", (base_commit, name, workers, result)))
    if result.is_slower:
        pytest.fail(f"{name}: {result.ratio - 1:.0%} slower than at {base_commit[:7]}", False)


@pytest.mark.parametrize("name", GUARDS)
def test_floor(
    name: str, base_commit: str | None, benchmark: BenchmarkFixture, request: pytest.FixtureRequest
) -> None:
    """The floors were measured on one machine, so where a race can judge, they only inform."""
    job, least = GUARDS[name](), floors.floor(name)
    benchmark(job.run, ik, 1)
    reference = {"reference": partial(job.run, ik.reference, 1)}
    ours, rival, theirs = speed_up(partial(job.run, ik, 1), reference, 0 if base_commit else least)
    request.node.user_properties.append(("floor", (name, least, ours, rival, theirs)))
    if theirs / ours < least and not base_commit:
        pytest.fail(
            f"{name}: {theirs / ours:.1f}× its reference, below its floor of {least}×", False
        )


@pytest.mark.skipif(not peers.installed(), reason="needs the peers extra")
@pytest.mark.parametrize("workload", [*WORKLOADS, *EVERYDAY], ids=lambda workload: workload.name)
def test_peers(
    workload: Workload, benchmark: BenchmarkFixture, request: pytest.FixtureRequest
) -> None:
    job = workload.make()
    if not (rivals := list(job.peers())):
        pytest.skip("its peer is not installed; see docs/benchmarks.md")
    result = benchmark(job.run, ik, 1)
    assert [peer.name for peer in rivals if not peer.agrees(result, peer.run())] == []
    # Where the target is a tie or less, a tenth is allowed for noise.
    least = min(1, 0.9 * workload.target)
    ours, rival, theirs = speed_up(partial(job.run, ik, 1), {p.name: p.run for p in rivals}, least)
    request.node.user_properties.append(
        ("target", (workload.name, workload.target, ours, rival, theirs))
    )
    assert theirs / ours >= least, f"{rival} is faster"
