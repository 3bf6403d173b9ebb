from functools import partial

import pytest
from pytest_benchmark.fixture import BenchmarkFixture

import imkern as ik
from benchmarks import floors, peers
from benchmarks.timing import speed_up
from benchmarks.workloads import WORKLOADS, Workload

pytestmark = pytest.mark.benchmark(max_time=0.3, min_rounds=3)


@pytest.mark.parametrize("name", floors.GUARDS)
def test_floor(name: str, benchmark: BenchmarkFixture, request: pytest.FixtureRequest) -> None:
    job, least = floors.GUARDS[name](), floors.floor(name)
    benchmark(job.run, ik, 1)
    reference = {"reference": partial(job.run, ik.reference, 1)}
    ours, rival, theirs = speed_up(partial(job.run, ik, 1), reference, least)
    request.node.user_properties.append(("floor", (name, least, ours, rival, theirs)))
    if theirs / ours < least:
        pytest.fail(
            f"{name}: {theirs / ours:.1f}× its reference, below its floor of {least}×", False
        )


@pytest.mark.skipif(not peers.installed(), reason="needs the peers extra")
@pytest.mark.parametrize("workload", WORKLOADS, ids=lambda workload: workload.name)
def test_peers(
    workload: Workload, benchmark: BenchmarkFixture, request: pytest.FixtureRequest
) -> None:
    job = workload.make()
    if not (rivals := list(job.peers())):
        pytest.skip("its peer is not installed; see docs/benchmarks.md")
    result = benchmark(job.run, ik, 1)
    assert [peer.name for peer in rivals if not peer.agrees(result, peer.run())] == []
    ours, rival, theirs = speed_up(partial(job.run, ik, 1), {p.name: p.run for p in rivals}, 1)
    request.node.user_properties.append(
        ("target", (workload.name, workload.target, ours, rival, theirs))
    )
    assert ours < theirs, f"{rival} is faster"
