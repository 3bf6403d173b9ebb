"""The same jobs done by other libraries, each on one thread.

Each function takes a job's inputs and returns the peers that are installed. Whatever a peer needs
prepared is prepared here, outside its timed call.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tifffile
from skimage import feature, morphology
from sklearn.cluster import KMeans

import imkern as ik
from imkern._core.arrays import Array

ANGLES = np.arange(4) * np.pi / 4


class Peer(NamedTuple):
    name: str
    run: Callable[[], Any]
    # (our result, theirs) -> whether they agree
    agrees: Callable[[Any, Any], bool] = np.array_equal


@cache
def optional(name: str) -> Any:
    """Return a library from the `peers` extra, set to one thread, or None."""
    if not find_spec(name):
        return None
    library = import_module(name)
    match name:
        case "cv2":
            library.setNumThreads(1)
        case "SimpleITK":
            library.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
        case "diplib":
            library.SetNumberOfThreads(1)
        case "faiss":
            library.omp_set_num_threads(1)
    return library


def installed() -> bool:
    return any(map(find_spec, ["SimpleITK", "diplib", "faiss", "fast_histogram", "curvelets"]))


def glcm(image: Array, levels: int) -> Iterator[Peer]:
    yield Peer(
        "scikit-image",
        lambda: feature.graycomatrix(image, [1], ANGLES, levels)[:, :, 0].transpose(2, 0, 1),
    )
    if cv2 := optional("cv2"):
        pairs = [
            [image[:, :-1], image[:, 1:]],
            [image[:-1, :-1], image[1:, 1:]],
            [image[:-1], image[1:]],
            [image[:-1, 1:], image[1:, :-1]],
        ]
        yield Peer(
            "OpenCV",
            lambda: [cv2.calcHist(p, [0, 1], None, [levels] * 2, [0, levels] * 2) for p in pairs],
        )


def haralick(patches: Array) -> Iterator[Peer]:
    if mahotas := optional("mahotas"):

        def agrees(ours: list[dict[str, Array]], theirs: list[Array]) -> bool:
            # Its difference variance is that of the probabilities, which is another thing.
            found = np.array([list(features.values()) for features in ours]).transpose(0, 2, 1)
            return np.allclose(np.delete(found, 9, 2), np.delete(theirs, 9, 2), atol=1e-6)

        yield Peer("mahotas", lambda: [mahotas.features.haralick(p) for p in patches], agrees)


def texture_map(image: Array, window: int, levels: int) -> Iterator[Peer]:
    """Orfeo Toolbox is a program, so its time includes starting it and its files."""
    if program := shutil.which("otbcli_HaralickTextureExtraction"):
        settings = {"xrad": window // 2, "yrad": window // 2, "xoff": 1, "yoff": 0}
        settings |= {"min": 0, "max": levels, "nbbin": levels}
        options = [str(word) for k, v in settings.items() for word in (f"-parameters.{k}", v)]

        def run() -> Array:
            with tempfile.TemporaryDirectory() as folder:
                source, target = Path(folder, "in.tif"), Path(folder, "out.tif")
                tifffile.imwrite(source, image)
                subprocess.run(
                    [program, "-in", source, "-out", target, "-texture", "simple", *options],
                    env=os.environ | {"ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": "1"},
                    check=True,
                    capture_output=True,
                )
                return tifffile.imread(target)

        def agrees(ours: dict[str, Array], theirs: Array) -> bool:
            # It also counts the pairs that leave the window, so the maps can only be alike.
            bands = {"asm": 0, "entropy": 1, "homogeneity": 3, "contrast": 4}
            pairs = (
                (ours[name].ravel(), theirs[..., band].ravel()) for name, band in bands.items()
            )
            return all(np.corrcoef(*pair)[0, 1] > 0.97 for pair in pairs)

        yield Peer("Orfeo Toolbox", run, agrees)


def erode(image: Array, footprint: Array) -> Iterator[Peer]:
    if cv2 := optional("cv2"):
        shape = footprint.astype(np.uint8)
        yield Peer("OpenCV", lambda: cv2.erode(image, shape))
    if dip := optional("diplib"):
        scalar, element = dip.Image(image, None), dip.SE(dip.Image(footprint, None))
        yield Peer("DIPlib", lambda: dip.Erosion(scalar, element))


def reconstruct(seed: Array, mask: Array) -> Iterator[Peer]:
    yield Peer("scikit-image", lambda: morphology.reconstruction(seed, mask))
    if sitk := optional("SimpleITK"):
        images = sitk.GetImageFromArray(seed), sitk.GetImageFromArray(mask)
        yield Peer(
            "SimpleITK",
            lambda: sitk.ReconstructionByDilation(*images, fullyConnected=True),
            lambda ours, theirs: np.array_equal(ours, sitk.GetArrayViewFromImage(theirs)),
        )
    if dip := optional("diplib"):
        scalar = dip.Image(seed, None), dip.Image(mask, None)
        yield Peer("DIPlib", lambda: dip.MorphologicalReconstruction(*scalar, mask.ndim))


def kmeans(points: Array, start: Array, iterations: int, weights: Array | None) -> Iterator[Peer]:
    k = len(start)

    def as_good(ours: ik.KMeansResult, centers: Array) -> bool:
        # float32 sums send the peers down slightly different paths.
        distances = np.square(points - centers[ik.assign(points, centers)], dtype=float).sum(axis=1)
        inertia = distances.sum() if weights is None else distances @ weights
        return abs(inertia - ours.inertia) <= 0.02 * inertia

    model = KMeans(k, init=start, max_iter=iterations, tol=0)
    yield Peer(
        "scikit-learn", lambda: model.fit(points, sample_weight=weights).cluster_centers_, as_good
    )
    if points.dtype != np.float32 or not points.flags.c_contiguous:
        return
    if faiss := optional("faiss"):

        def train() -> Array:
            trainer = faiss.Kmeans(
                points.shape[1], k, niter=iterations, max_points_per_centroid=len(points)
            )
            trainer.train(points, init_centroids=start)
            return trainer.centroids

        yield Peer("faiss", train, as_good)
    if cv2 := optional("cv2"):
        labels, stop = ik.assign(points, start), (cv2.TERM_CRITERIA_MAX_ITER, iterations, 0)
        given = cv2.KMEANS_USE_INITIAL_LABELS
        yield Peer(
            "OpenCV", lambda: cv2.kmeans(points, k, labels.copy(), stop, 1, given)[2], as_good
        )


def histogram(values: Array, bins: int, limits: tuple[float, float]) -> Iterator[Peer]:
    def same_counts(ours: tuple[Array, Array], theirs: Array) -> bool:
        return np.array_equal(ours[0], theirs.ravel())

    def nearly(ours: tuple[Array, Array], theirs: Array) -> bool:
        return np.abs(ours[0] - theirs.ravel()).sum() < 0.01 * values.size

    yield Peer("NumPy", lambda: np.histogram(values, bins, limits)[0], same_counts)
    if values.dtype == np.uint8:
        yield Peer("np.bincount", lambda: np.bincount(values.ravel(), minlength=bins), same_counts)
    elif fast := optional("fast_histogram"):
        yield Peer("fast-histogram", lambda: fast.histogram1d(values, bins, limits), nearly)
    if cv2 := optional("cv2"):
        agrees = same_counts if values.dtype == np.uint8 else nearly
        yield Peer("OpenCV", lambda: cv2.calcHist([values], [0], None, [bins], limits), agrees)


def hsv_histogram(rgb: Array) -> Iterator[Peer]:
    if cv2 := optional("cv2"):

        def count() -> Array:
            hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
            return cv2.calcHist([hsv], [0, 1, 2], None, [16, 4, 4], [0, 180, 0, 256, 0, 256])

        # Its bins are even, and share with ours only the top bin of value.
        yield Peer(
            "OpenCV",
            count,
            lambda ours, theirs: ours[..., 3].sum() == theirs[..., 3].sum(dtype=float),
        )


def curvelet(image: Array) -> Iterator[Peer]:
    if optional("curvelets"):
        from curvelets.numpy import UDCT

        # Its sides must be multiples of 32. The padding is not timed.
        image = np.pad(image, [(0, -side % 32) for side in image.shape], "symmetric")
        plan = UDCT(shape=image.shape, num_scales=6, wedges_per_direction=3)
        # It is another frame, so all that can agree is the image that comes back.
        yield Peer(
            "curvelets",
            lambda: plan.forward(image),
            lambda _, theirs: np.allclose(plan.backward(theirs), image, atol=0.1),
        )
