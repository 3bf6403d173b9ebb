"""Tables of texture features: six families of a lesion in CT, and Haralick's 13 of many cells."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import ndimage

import imkern as ik
from benchmarks.everyday.granularity import SOURCES as CELLS
from benchmarks.peers import Peer, optional
from benchmarks.workloads import Job, Workload, call
from imkern._core.arrays import Array

CT = Path(__file__).parents[3] / "shared" / "data" / "ibsi" / "ct"
MATRIX_FAMILIES = ("glcm", "glrlm", "glszm", "gldzm", "ngtdm", "ngldm")
KEEP, BIN_WIDTH = (-500, 400), 25
HARALICK, CELL_DISTANCE = ik.FEATURE_SETS["haralick"][:13], 3

Source = Callable[[], tuple[Array, Array]]


def lung_tumour() -> tuple[Array, Array]:
    """IBSI's CT phantom, and its lesion."""
    sitk = optional("SimpleITK")
    scan, lesion = (sitk.ReadImage(CT / f"{name}.nii.gz") for name in ("phantom", "mask"))
    return sitk.GetArrayFromImage(scan), sitk.GetArrayFromImage(lesion) > 0


def ball() -> tuple[Array, Array]:
    """A stand-in for a lesion: a ball of smooth noise."""
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(80, 128, 128)), 1)
    z, y, x = np.ogrid[-40:40, -64:64, -64:64]
    return (noise * 1000).astype(np.int16), z**2 + y**2 + x**2 <= 30**2


def pictologics(scan: Array, region: Array) -> Iterator[Peer]:
    # It would otherwise compile every one of its kernels on import, for minutes.
    os.environ.setdefault("PICTOLOGICS_DISABLE_WARMUP", "1")
    os.environ.setdefault("PICTOLOGICS_NUM_THREADS", "1")
    if not optional("pictologics"):
        return
    measure = optional("pictologics.features.texture").calculate_all_texture_features
    kept = region & (scan >= KEEP[0]) & (scan <= KEEP[1])
    grey = ik.quantize(scan, bin_width=BIN_WIDTH, range=KEEP, first_level=1).astype(np.int32)
    masks, levels = (kept.view(np.uint8), region.view(np.uint8)), int(grey[kept].max())

    def agrees(ours: dict[str, Array], theirs: dict[str, float]) -> bool:
        """Its names and its order differ, so the values are compared by size."""
        values = [column[0] for name, column in ours.items() if name in ik.IBSI_TAGS]
        return np.allclose(sorted(values), sorted(theirs.values()))

    yield Peer("pictologics", lambda: measure(grey, masks[0], levels, masks[1]), agrees)


def lesion(source: Source) -> Job:
    scan, region = source()
    options = {"bin_width": BIN_WIDTH, "keep": KEEP, "aggregate": "3d-merged"}
    against = partial(pictologics, scan, region)
    return call("texture_table", scan, region, families=MATRIX_FAMILIES, **options, against=against)


def cp_measure(image: Array, labels: Array) -> Iterator[Peer]:
    if not (library := optional("cp_measure")):
        return
    library.set_accelerator("numba")
    texture = optional("cp_measure.bulk").get_core_measurements()["texture"]

    def agrees(ours: dict[str, Array], theirs: dict[str, Array]) -> bool:
        """It has a column for each feature and direction. Its tenth feature is mahotas's own."""
        values = np.array(list(theirs.values())).reshape(4, len(HARALICK), -1).transpose(1, 2, 0)
        found = np.array([column for name, column in ours.items() if name.endswith(HARALICK)])
        if found.ndim == 2:
            values = values.mean(axis=-1)
        return np.allclose(np.delete(found, 9, 0), np.delete(values, 9, 0), equal_nan=True)

    yield Peer("cp_measure", lambda: texture(labels, image, scale=CELL_DISTANCE), agrees)


def cells(name: str, source: Source) -> Job:
    image, labels = source()
    image = np.maximum(image, 1)  # the peer leaves zeros out
    options: dict[str, Any]
    if name == "haralick":
        offsets = CELL_DISTANCE * np.array([(0, 1), (1, 1), (1, 0), (1, -1)])
        options = {"offsets": offsets, "features": HARALICK, "base": 2}
    else:
        columns = [f"glcm_{feature}" for feature in HARALICK]
        # The table numbers its levels from 1.
        options = {"families": columns, "distances": CELL_DISTANCE, "range": (1, 256)}
    return call(name, image, labels=labels, **options, against=partial(cp_measure, image, labels))


HAS_CT = CT.is_dir() and optional("SimpleITK")
LESIONS = ({"a lung tumour": lung_tumour} if HAS_CT else {}) | {"a ball": ball}
WORKLOADS = [
    *(
        Workload(f"texture_table, six families of {name}", 2, partial(lesion, source))
        for name, source in LESIONS.items()
    ),
    *(
        Workload(f"{function}, 13 features of {name}", 4, partial(cells, function, source))
        for name, source in CELLS.items()
        for function in ("haralick", "texture_table")
    ),
]
