"""Many callers at once. `./dev free-threaded` runs these with no GIL to keep them apart."""

import sysconfig
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

import imkern as ik
from tests.processes import python
from tests.test_promises import every_kernel
from tests.twins import assert_same

CALLERS = 4
free_threaded = pytest.mark.skipif(
    not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python always has a GIL"
)


def all_at_once(call, repeats):
    start = Barrier(CALLERS)

    def work(_):
        start.wait()
        return [call() for _ in range(repeats)]

    with ThreadPoolExecutor(CALLERS) as pool:
        return [result for results in pool.map(work, range(CALLERS)) for result in results]


@free_threaded
def test_the_gil_stays_off():
    assert python("""
        import sys, numpy as np, imkern as ik, imkern.jit
        for name in ik.__all__:
            getattr(ik, name)
        image = np.tri(32, dtype="u1")
        ik.curvelet_denoise(image), ik.assign(image, image, metric="manhattan")
        print(sys._is_gil_enabled())
    """) == ["False"]


@free_threaded
@every_kernel
def test_callers_that_share_an_image(call, camera):
    """The image is small, so that the time goes to the bindings and to Python's caches."""
    image = camera[100:148, 200:248] // 2
    results, expected = all_at_once(lambda: call(image), 20), call(image)
    assert_same(results, [expected] * len(results))


def test_callers_that_share_a_plan(rng):
    plan, image = ik.Curvelet((32, 40)), rng.random((32, 40))
    for result in all_at_once(lambda: plan.inverse(plan.forward(image)), 20):
        np.testing.assert_allclose(result, image, atol=1e-12)


def test_callers_that_all_come_first():
    """Each name's module is imported on first use, and here that is by several threads."""
    assert python("""
        import threading, numpy as np, imkern as ik
        from concurrent.futures import ThreadPoolExecutor
        names = [name for name in ik.__all__ if name != "reference"]
        start = threading.Barrier(8)
        def look_up(first):
            start.wait()
            return {name: getattr(ik, name) for name in names[first::8] + names}
        found = list(ThreadPoolExecutor(8).map(look_up, range(8)))
        print(all(one == found[0] for one in found))
    """) == ["True"]


@free_threaded
def test_the_environment_is_read_while_another_thread_changes_it():
    assert python(
        """
        import os, threading, imkern as ik
        def change():
            for number in range(3000):
                os.environ[f"VARIABLE_{number}"] = "set"
        (thread := threading.Thread(target=change)).start()
        counts = {ik.info()["workers"]}
        while thread.is_alive():
            counts.add(ik.info()["workers"])
        print(*counts)
    """,
        IMKERN_NUM_THREADS="1",
    ) == ["1"]
