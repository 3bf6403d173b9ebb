"""`Curvelet.forward` of larger pictures, one of whose sides is prime."""

from functools import partial

from benchmarks import pictures
from benchmarks.workloads import Job, Workload, curvelet


def square(side: int, dtype: str) -> Job:
    return curvelet(pictures.mosaic()[:side, :side], dtype)


WORKLOADS = [
    Workload(f"curvelet {dtype}, {side}×{side}", target, partial(square, side, dtype))
    for side, targets in {1024: (2.5, 4), 1021: (1.5, 3)}.items()
    for dtype, target in zip(("float64", "float32"), targets, strict=True)
]
