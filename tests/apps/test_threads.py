import pytest
import threadpoolctl

from imkern.apps._progress import tracked


def blas_threads(_=None):
    pools = threadpoolctl.threadpool_info()
    counts = [pool["num_threads"] for pool in pools if pool["user_api"] == "blas"]
    return min(counts) if counts else pytest.skip("threadpoolctl finds no BLAS here")


def test_blas_keeps_to_one_thread_while_an_application_works():
    with threadpoolctl.threadpool_limits(2, "blas"):
        assert tracked(blas_threads, [0, 1], "Counting", None, workers=2) == [1, 1]
        assert blas_threads() == 2
