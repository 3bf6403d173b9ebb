"""Besides its labels, k-means takes at most twice its input's memory, or 16 bytes a point."""

import sys

import pytest

from tests.processes import python


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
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
