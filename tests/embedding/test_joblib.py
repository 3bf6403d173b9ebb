import pytest

from tests.processes import python


@pytest.mark.parametrize("backend", ["loky", "multiprocessing", "threading"])
def test_workers_between_them_use_no_more_threads_than_there_are_cores(backend):
    alone, before, *inside, after = map(
        int,
        python(f"""
            import imkern as ik
            alone = ik.info()["workers"]
            from joblib import Parallel, cpu_count, delayed
            (before,) = Parallel(1)([delayed(ik.info)()])
            inside = Parallel(max(2, cpu_count()), "{backend}")(delayed(ik.info)() for _ in "abc")
            print(alone, *(info["workers"] for info in [before, *inside, ik.info()]))
        """),
    )
    assert inside == [1, 1, 1]
    assert before == after == alone
