"""What holds for every kernel: any array, bounded memory, and good manners in someone's process."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import threadpoolctl

import imkern as ik
from imkern._core import limits as _limits
from tests.processes import forks, python
from tests.twins import assert_same, everywhere

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

# A footprint with no pattern for erosion to make use of.
SPECKLES = np.random.default_rng(0).random((1999, 1999)) < 0.5

# Each takes an image of grey levels below 200.
CALLS = {
    "quantize": lambda a, **k: ik.quantize(a, 7, **k),
    "glcm": lambda a, **k: ik.glcm(a, levels=200, **k),
    "haralick": lambda a, **k: ik.haralick(a, levels=200, **k),
    "glcm_features": lambda a, **k: ik.glcm_features(np.asanyarray(a)[:40, :40], **k),
    "texture_map": lambda a, **k: ik.texture_map(a, 3, (0, 1), levels=200, **k),
    "texture_table": lambda a, **k: ik.texture_table(a, levels=16, **k),
    "reconstruct": lambda a, **k: ik.reconstruct(np.asarray(a) // 2, a, **k),
    "opening": lambda a, **k: ik.opening(a, ik.line(6, 0.5), **k),
    "h_minima": lambda a, **k: ik.h_minima(a, 9, **k),
    "fill_holes": lambda a, **k: ik.fill_holes(a, **k),
    "white_tophat": lambda a, **k: ik.white_tophat(a, ik.disk(2), **k),
    "regional_maxima": lambda a, **k: ik.regional_maxima(a, **k),
    "granularity": lambda a, **k: ik.granularity(a, 3, **k),
    "profile": lambda a, **k: ik.profile(a, [2], **k),
    "assign": lambda a, **k: ik.assign(a, np.asarray(a)[:5], **k),
    "assign manhattan": lambda a, **k: ik.assign(a, np.asarray(a)[:5], metric="manhattan", **k),
    "kmeans": lambda a, **k: ik.kmeans(a, 3, rng=0, **k),
    "histogram": lambda a, **k: ik.histogram(a, 9, **k),
    "histogram weights": lambda a, **k: ik.histogram(a, 9, weights=a, axis=0, **k),
    "histogramdd": lambda a, **k: ik.histogramdd(np.asanyarray(a)[:, :3], 4, **k),
    "isodensity_moments": lambda a, **k: ik.isodensity_moments(a, 200, **k),
    "curvelet": lambda a, **k: ik.Curvelet(np.shape(a)).forward(a, **k),
    "curvelet_denoise": lambda a, **k: ik.curvelet_denoise(a, **k),
}
every_kernel = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


class TestAnyArray:
    @every_kernel
    @pytest.mark.parametrize("dtype", ["u1", "i8", "f4"])
    def test_every_layout(self, call, dtype, camera, tmp_path):
        image = (camera[100:170, 200:290] // 2).astype(dtype)
        np.save(tmp_path / "a.npy", image)
        layouts = [
            image.repeat(2, 0).repeat(3, 1)[::2, ::3],
            image[::-1, ::-1].copy()[::-1, ::-1],
            np.asfortranarray(image),
            np.load(tmp_path / "a.npy", mmap_mode="r"),
            image.astype(image.dtype.newbyteorder(">")),
            np.frombuffer(b"\0" + image.tobytes(), dtype, offset=1).reshape(image.shape),
            np.ma.array(image, mask=False),
            *([image.tolist()] if dtype == "i8" else []),
        ]
        expected = call(image.copy())
        for layout in layouts:
            assert_same(everywhere(call, layout, teams=(2,)), expected)
            np.testing.assert_array_equal(layout, image)

    def test_pixels_of_any_layout(self, astronaut):
        expected = ik.hsv_histogram(astronaut)
        for layout in (np.asfortranarray(astronaut), astronaut[::-1, :, ::-1].copy()[..., ::-1]):
            assert_same(everywhere(ik.hsv_histogram, layout), expected)

    @every_kernel
    def test_a_mask_is_honoured_or_refused(self, call, camera):
        image = np.ma.array(camera[100:170, 200:290] // 2, mask=np.eye(70, 90))
        other = image.copy()
        other.data[image.mask] = 199
        try:
            result = call(image)
        except ValueError as error:
            result = error
        if isinstance(result, ValueError):
            assert "masked" in str(result)
        else:
            # An image's missing pixels come back as they were, under its mask.
            assert_same(
                *(np.ma.filled(r, 0) if np.ma.isMA(r) else r for r in (result, call(other)))
            )

    def test_more_than_2_to_the_32_values(self):
        image = np.broadcast_to(np.uint8([3] * 65_599 + [5]), (66_000, 65_600))
        assert ik.histogram(image, 2)[0].tolist() == [66_000 * 65_599, 66_000]

    @pytest.mark.skipif(_limits.memory() < 14 * 2**30, reason="needs 14 GiB of memory")
    def test_more_than_2_to_the_31_pixels(self):
        image = np.zeros((46_400, 46_400), np.uint8)
        image[-3:, -3:] = 9
        assert ik.glcm(image, (0, 1), levels=10)[0, [0, 0, 9], [0, 9, 9]].tolist() == [
            46_400 * 46_399 - 9,
            3,
            6,
        ]
        seed = ik.erode(image, np.ones((5, 5)))
        assert (np.count_nonzero(seed), seed[-1, -1]) == (1, 9)
        result = ik.reconstruct(seed, image)
        assert (np.count_nonzero(result), result[-3, -3]) == (9, 9)
        del seed, result
        assert (
            ik.kmeans(
                image.reshape(-1, 4)[1:], 2, init=[[0] * 4, [9] * 4], max_iter=1, tol=0
            ).labels[-1]
            == 1
        )


@linux
@pytest.mark.parametrize(
    ("setup", "call", "most"),
    [
        ("a = noise(4000, 4000); s = a // 2", "ik.reconstruct(s, a)", "5 * a.nbytes"),
        ("a = noise(81, 81) * 1.0; d = ik.disk(40)", "ik.erode(a, d)", "10**6"),
        ("a = noise(4_000_000, 12)", "ik.kmeans(a, 4, max_iter=2, rng=0)", "a.nbytes"),
        (
            "a = noise(2000, 2000)",
            "ik.texture_map(a, 9, (0, 1), features='asm')",
            "4.5 * a.nbytes + 2**22",
        ),
        ("a = np.uint16([[0, 60000], [1, 2]])", "ik.haralick(a, levels=65536)", "2**23"),
    ],
)
def test_peak_memory(setup, call, most):
    used, allowed = python(
        f"""
        import re, numpy as np, imkern as ik
        from pathlib import Path
        noise = lambda *shape: np.random.default_rng(0).integers(0, 256, shape, np.uint8)
        peak = lambda: int(re.search(r"VmHWM:(.*)kB", Path("/proc/self/status").read_text())[1])
        {setup}
        ik.erode(a[:9, :2], [[1]])
        Path("/proc/self/clear_refs").write_text("5")
        before = peak()
        {call}
        print(1024 * (peak() - before), {most})
    """,
        IMKERN_NUM_THREADS="2",
    )
    assert int(used) < float(allowed)


class TestGoodGuest:
    def test_importing_is_light_and_changes_nothing(self):
        assert python("""
            import os, sys
            before = dict(os.environ)
            import imkern
            heavy = {"numba", "scipy", "matplotlib", "numpy.random", "imkern.reference"}
            print(os.environ == before, *heavy & sys.modules.keys())
        """) == ["True"]

    @linux
    @every_kernel
    def test_no_thread_is_left(self, call, camera):
        call(camera // 2, workers=1)
        before = set(os.listdir("/proc/self/task"))
        call(camera // 2, workers=3)
        for _ in range(100):  # the kernel lists a thread for a moment after it is joined
            if not (left := set(os.listdir("/proc/self/task")) - before):
                break
            time.sleep(0.02)
        assert not left

    @every_kernel
    def test_concurrent_callers(self, call, camera):
        images = [camera[shift : shift + 300] // 2 for shift in range(4)]
        with ThreadPoolExecutor(4) as pool:
            assert_same(list(pool.map(call, images)), [call(image, workers=1) for image in images])

    @forks
    def test_work_fork_and_work_again(self):
        assert python("""
            import os, numpy as np, imkern as ik
            points = np.random.default_rng(0).random((512, 512))
            def work():
                return (
                    ik.kmeans(points.reshape(-1, 2), 5, rng=0, workers=2).inertia,
                    ik.assign(points, points[:99], metric="cosine", workers=2).sum(),
                    ik.Curvelet(points.shape).forward(points, workers=2).data.sum(),
                )
            expected = work()
            if os.fork() == 0:
                os._exit(0 if work() == expected else 1)
            print(os.wait()[1])
        """) == ["0"]

    @pytest.mark.parametrize("workers", [1, 2])
    @pytest.mark.parametrize(
        "endless",
        [
            lambda a, w: ik.glcm(a, [(0, 1)] * 200_000, levels=8, workers=w),
            lambda a, w: ik.texture_map(a, 101, [(0, 1)] * 999, features="maximum", workers=w),
            lambda a, w: ik.texture_table(a, families="ngldm", distances=300, workers=w),
            lambda a, w: ik.erode(a * 1.0, SPECKLES, workers=w),
            lambda a, w: ik.reconstruct(a // 2 * 1.0, a, footprint=np.ones((999, 999)), workers=w),
            lambda a, w: ik.assign(np.broadcast_to(a[0], (10**7, 2000)), a, workers=w),
            lambda a, w: ik.assign(
                np.broadcast_to(a[0], (10**7, 2000)), a, metric="cosine", workers=w
            ),
            lambda a, w: ik.kmeans(a.reshape(-1, 16), 100_000, tol=0, workers=w),
            lambda a, w: ik.histogram(np.broadcast_to(a, (10**6, *a.shape)), 9, (0, 9), workers=w),
        ],
    )
    def test_the_gil_is_released_and_ctrl_c_is_heard(self, endless, workers, rng):
        """Each call would take many minutes. The signal comes from a thread that needs the GIL."""
        image = rng.integers(0, 8, (2000, 2000), np.uint8)
        # An interrupt that arrives while Numba compiles can be swallowed by LLVM's callbacks.
        ik.assign(image[:9, :9], image[:2, :9], metric="cosine")
        # Python ignores one that lands in a finaliser, so a second follows, as a user's would.
        timers = [threading.Timer(wait, signal.raise_signal, [signal.SIGINT]) for wait in (20, 0.3)]
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)

        def call():  # on a busy machine the signal may come before its thread is seen to start
            for timer in timers:
                timer.start()
            endless(image, workers)

        try:
            with pytest.raises(KeyboardInterrupt):
                call()
        finally:
            for timer in timers:
                timer.cancel()
            signal.signal(signal.SIGINT, previous)

    def test_numba_needs_no_folder_to_write_to(self):
        assert python("""
            import numba.core.caching, imkern as ik
            numba.core.caching.CacheImpl._locator_classes.clear()
            print(*ik.assign([[0], [9]], [[9], [0]], metric="manhattan"))
        """) == ["1", "0"]


class TestSettings:
    @pytest.mark.parametrize("isa", ["baseline", "avx2", "avx512"])
    def test_imkern_isa_is_a_cap(self, isa):
        supported = ik.info()["supported_isas"]
        chosen = python("import imkern; print(imkern.info()['isa'])", IMKERN_ISA=isa)
        assert chosen == [isa if isa in supported else supported[-1]]

    def test_an_unknown_isa_is_an_error(self):
        with pytest.raises(AssertionError, match="IMKERN_ISA must be one of"):
            python("import imkern", IMKERN_ISA="sse9")

    @pytest.mark.parametrize(
        ("own", "shared", "workers"),
        [("", "", 8), ("3", "5", 3), ("", "5,2", 5), ("99", "", 8), ("", "auto", 8)],
    )
    def test_the_environment_caps_the_workers(self, monkeypatch, own, shared, workers):
        monkeypatch.setattr(_limits, "cores", lambda: 8)
        monkeypatch.setenv("IMKERN_NUM_THREADS", own)
        monkeypatch.setenv("OMP_NUM_THREADS", shared)
        assert ik.info()["workers"] == workers
        with threadpoolctl.threadpool_limits(2):
            assert ik.info()["workers"] == 2
        assert ik.info()["workers"] == workers

    @linux
    def test_affinity_caps_the_workers(self):
        assert python("""
            import os, imkern
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
            print(imkern.info()["workers"])
        """) == ["1"]

    @pytest.mark.parametrize(
        "files",
        [
            {
                "": "0::/pod/app",
                "pod/cpu.max": "250000 100000",
                "pod/app/cpu.max": "max 100000",
                "pod/app/memory.max": "4096",
            },
            {
                "": "2:cpu,cpuacct:/a\n1:memory:/a",
                "cpu,cpuacct/cpu.cfs_quota_us": "250000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "4096",
            },
        ],
    )
    def test_a_containers_limits(self, tmp_path, files):
        for name, text in files.items():
            path = tmp_path / ("sys/fs/cgroup/" + name if name else "proc/self/cgroup")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
        assert (_limits.cpu_quota(tmp_path), _limits.memory(tmp_path)) == (3, 4096)
