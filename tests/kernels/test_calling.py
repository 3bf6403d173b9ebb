"""What every call shares: its number of threads, and its ear for Ctrl-C."""

import pytest

from imkern._core import limits
from imkern._core.runtime import worker_count
from tests.processes import forks, python


def test_only_a_job_that_could_use_threads_looks_for_them(monkeypatch):
    monkeypatch.setattr(limits, "cores", lambda: 8)
    monkeypatch.setenv("IMKERN_NUM_THREADS", "5")
    assert [worker_count(None, steps) for steps in (0, 64 * 64 * 9, 10**6)] == [1, 1, 5]
    assert (worker_count(None), worker_count(3, steps=1)) == (5, 3)


@pytest.mark.parametrize(
    ("workers", "error"), [(0, ValueError), (-1, ValueError), (True, TypeError), (1.0, TypeError)]
)
def test_workers_is_checked_however_small_the_job(workers, error):
    with pytest.raises(error, match="workers"):
        worker_count(workers, steps=1)


@forks
def test_a_child_forked_from_another_thread_hears_ctrl_c():
    """That thread is the child's main one. The alarm ends a child that is deaf."""
    assert python("""
        import os, signal, threading, numpy as np, imkern as ik
        endless = np.broadcast_to(np.arange(9, dtype="u1"), (10**12, 9))
        ik.histogram(endless[0])
        def child():
            signal.signal(signal.SIGINT, signal.default_int_handler)
            signal.alarm(20)
            threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
            try:
                ik.histogram(endless, 9, (0, 9))
            except KeyboardInterrupt:
                os._exit(0)
        thread = threading.Thread(target=lambda: os.fork() or child())
        thread.start()
        thread.join()
        print(os.wait()[1])
    """) == ["0"]
