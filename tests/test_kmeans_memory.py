"""Besides its labels, k-means takes at most twice its input's memory, or 16 bytes a point."""

import sys

import pytest

from tests.processes import python

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.mark.parametrize(
    ("dtype", "features", "start"),
    [
        ("u1", 3, None),
        ("u2", 3, None),
        ("u1", 9, None),
        ("f4", 3, None),
        ("u2", 3, "np.r_[points[:15], [[9999.0] * 3]]"),  # the last cluster is refilled
    ],
)
def test_the_peak(dtype, features, start):
    count = 2_000_000
    extra, size, planted = python(
        f"""
        import re, numpy as np, imkern as ik
        from pathlib import Path
        from imkern.clustering._tree_costs import Points, tree_if_it_pays
        peak = lambda: int(re.search(r"VmHWM:(.*)kB", Path("/proc/self/status").read_text())[1])
        colours = np.random.default_rng(0).integers(0, 256, ({count}, 3), np.uint8)
        points = np.tile(colours, {features // 3}).astype("{dtype}")
        start = {start}
        init = "k-means++" if start is None else start
        ik.kmeans(points[:99], 2, rng=0)
        Path("/proc/self/clear_refs").write_text("5")
        before = peak()
        labels = ik.kmeans(points, 16, init=init, tol=0.01, rng=0).labels
        print(1024 * (peak() - before) - labels.nbytes, points.nbytes)
        print(tree_if_it_pays(Points(points), 16, start, 300, 1) is not None)
        """,
        IMKERN_NUM_THREADS="2",
        MALLOC_MMAP_THRESHOLD_="131072",  # so that no freed memory is there to be used again
    )
    assert planted == "True"
    assert int(extra) <= max(2 * int(size), 16 * count)


def extra_memory(setup, call):
    """The peak bytes of a call of `kmeans`, beyond its result, over those of its `points`."""
    (ratio,) = python(
        f"""
        import re, numpy as np, imkern as ik
        from pathlib import Path
        from imkern.clustering._many_features import Points, panels_pay
        peak = lambda: int(re.search(r"VmHWM:(.*)kB", Path("/proc/self/status").read_text())[1])
        rng = np.random.default_rng(0)
        ik.kmeans(rng.random((99, 32)), 2, rng=0)
        {"; ".join(setup)}
        Path("/proc/self/clear_refs").write_text("5")
        before = peak()
        result = {call}
        extra = 1024 * (peak() - before) - result.labels.nbytes - result.centers.nbytes
        print(extra / points.nbytes)
        """,
        IMKERN_NUM_THREADS="2",
        MALLOC_MMAP_THRESHOLD_="131072",  # so that no freed memory is there to be used again
    )
    return float(ratio)


class TestManyFeaturesAndWeights:
    @pytest.mark.parametrize(
        ("n", "d", "k", "options"),
        [
            (600_000, 32, 8, "max_iter=1"),  # all the codes would take twice the points' memory
            (600_000, 32, 256, "init=points[:256], max_iter=2"),  # and so would all the bounds
            (20_000, 768, 1024, "init=points[:1024], max_iter=3, workers=1"),  # 0.4 for the centres
            (20_000, 768, 1024, "init=points[:1024], max_iter=3, workers=2"),
        ],
    )
    def test_it_is_within_twice_that_of_bytes(self, n, d, k, options):
        setup = [
            f"points = rng.integers(0, 9, ({n}, {d}), np.uint8)",
            f"points += rng.integers(0, 240, ({n}, 1), np.uint8)",
            "assert panels_pay(Points(points), 256)",
        ]
        assert extra_memory(setup, f"ik.kmeans(points, {k}, rng=0, {options})") <= 2

    @pytest.mark.parametrize("mask", ["None", "weights > 0"])
    def test_a_random_start_by_weight_takes_16_bytes_a_point(self, mask):
        setup = [
            "points = rng.integers(0, 256, (2_000_000, 1), np.uint8)",
            "weights = rng.integers(0, 99, len(points))",
            f"options = dict(weights=weights, mask={mask}, max_iter=1)",
        ]
        assert extra_memory(setup, "ik.kmeans(points, 8, init='random', rng=0, **options)") <= 16
