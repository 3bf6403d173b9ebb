"""A trained model: applying it a tile at a time, saving it and loading it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..._core.arrays import Array, check_fits
from ..._core.halos import with_halo
from ..._core.mapped import release_pages
from .. import _storage as storage
from .._progress import Progress, tracked
from .._threads import own_threads
from . import _description as description, _ensemble as ensemble
from ._bands import Bands
from ._cube import Cube, CubeLike
from ._description import Describer
from ._fitness import check_cube
from ._ridge import Machine
from ._spectra import Discriminant
from ._windows import Window, placed, shape_of, tiles, whole

_APPLICATION = "hyperspectral"
_TILE_BYTES = 600e6
_TILE_SIDES = (
    1024,
    768,
    512,
    256,
)  # each is a whole number of the tiles of a GeoTIFF that we write
_COPIES_OF_SCORES = 8  # that `Ensemble.probabilities` holds at once
_COPIES_OF_SHARES = 30  # that smoothing holds at once, with the guide


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """What `train` and `load` return. It classifies any cube with the same bands and units.

    Attributes
    ----------
    classes : ndarray
        The class ids, ascending, in the smallest unsigned dtype that holds them.
    band_count : int
        The number of bands that a cube must have.
    nodata : float or None
        The value that `train` was told stands for missing data.
    names : dict of int to str
        The classes' names, if the command trained it on polygons that have them.
    """

    classes: Array
    band_count: int
    nodata: float | None
    _describer: Describer
    _ensemble: ensemble.Ensemble
    _brightness: Array
    names: Mapping[int, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<hyperspectral.Model of {len(self.classes)} classes in {self.band_count} bands>"

    def predict(
        self,
        cube: CubeLike,
        *,
        nodata: float | None = None,
        out: Array | None = None,
        progress: Progress = None,
        workers: int | None = None,
    ) -> Array:
        """Return each pixel's likeliest class, or 0 where it has no data.

        Parameters
        ----------
        cube : (rows, columns, bands) array_like
            As for `train`.
        nodata : float, optional
            A value that stands for missing data; by default the one given to `train`.
        out : (rows, columns) ndarray of int, optional
            Where to put the result, such as a `numpy.memmap`.
        progress : callable, optional
            Called as ``progress(stage, done, total)``.
        workers : int, optional
            The most threads to use. The result doesn't depend on it.

        Returns
        -------
        (rows, columns) ndarray
            In the dtype of `classes`, unless `out` is given.
        """
        source = self._open(cube, nodata)
        labels = _output(out, source.shape, self.classes.dtype)
        if labels.dtype.kind not in "iu" or np.iinfo(labels.dtype).max < self.classes.max():
            raise TypeError(
                f"out must hold integers up to {self.classes.max()}, not {labels.dtype}"
            )

        def keep(tile: Window, probabilities: Array) -> None:
            labels[tile] = likeliest(self.classes, probabilities)
            release_pages(labels)

        _scan(self, source, whole(source.shape), keep, progress, workers)
        return labels

    def probabilities(
        self,
        cube: CubeLike,
        *,
        nodata: float | None = None,
        out: Array | None = None,
        progress: Progress = None,
        workers: int | None = None,
    ) -> Array:
        """Return the probability of each of `classes` at each pixel.

        The arguments are those of `predict`, but `out` holds floats and has the result's shape.

        Returns
        -------
        (rows, columns, classes) float32 ndarray
            A pixel's sum to 1, or are all 0 if it has no data.
        """
        source = self._open(cube, nodata)
        result = _output(out, (*source.shape, len(self.classes)), np.dtype(np.float32))
        if result.dtype.kind != "f":
            raise TypeError(f"out must hold floats, not {result.dtype}")

        def keep(tile: Window, probabilities: Array) -> None:
            result[tile] = probabilities.transpose(1, 2, 0)
            release_pages(result)

        _scan(self, source, whole(source.shape), keep, progress, workers)
        return result

    def save(self, path: storage.Location) -> None:
        """Write it as a NumPy ``.npz`` of plain arrays, which `load` reads."""
        describer, classifier = self._describer, self._ensemble
        arrays = {
            "method": "ensemble",
            "classes": self.classes,
            "names": [self.names.get(number, "") for number in self.classes.tolist()],
            "band_count": self.band_count,
            "nodata": repr(self.nodata),
            "brightness": self._brightness,
            **_prefixed("bands", describer.bands),
            "axes": describer.axes,
            "strengths": describer.strengths,
            "usual_step": describer.usual_step,
            **_prefixed("discriminant", classifier.discriminant),
            "sharpness": classifier.sharpness,
            "machines": list(classifier.machines),
        }
        for name, machine in classifier.machines.items():
            arrays |= _prefixed(name, machine)
        storage.save(path, _APPLICATION, arrays)

    def _open(self, cube: CubeLike, nodata: float | None) -> Cube:
        source = Cube(cube, self.nodata if nodata is None else nodata)
        check_cube(source, self.band_count, self._describer.bands, self._brightness)
        return source


def scan(
    model: Model,
    cube: CubeLike,
    keep: Callable[[Window, Array], None],
    progress: Progress,
    workers: int | None,
) -> None:
    """Hand `keep` each tile's place and probabilities, as (classes, rows, columns)."""
    _scan(model, model._open(cube, None), whole(cube.shape[:2]), keep, progress, workers)


def map_window(model: Model, cube: Cube, window: Window, workers: int | None) -> Array:
    """Return the labels that `Model.predict` would give within a window."""
    labels = np.empty(shape_of(window), model.classes.dtype)

    def keep(tile: Window, probabilities: Array) -> None:
        labels[tile] = likeliest(model.classes, probabilities)

    _scan(model, cube, window, keep, None, workers)
    return labels


def likeliest(classes: Array, probabilities: Array) -> Array:
    return classes[probabilities.argmax(axis=0)] * probabilities.any(axis=0)


def _scan(
    model: Model,
    cube: Cube,
    window: Window,
    keep: Callable[[Window, Array], None],
    progress: Progress,
    workers: int | None,
) -> None:
    """The threads share one tile at a time, so that more of them need little more memory."""

    def classify(tile: Window) -> None:
        grown, inner = with_halo(placed(tile, window), (ensemble.REACH,) * 2, cube.shape)
        described = model._describer.describe(cube, grown, threads)
        keep(tile, model._ensemble.probabilities(described, threads)[:, *inner])

    side = tile_side(model._describer, len(model.classes))
    with own_threads(workers) as threads:
        tracked(classify, tiles(shape_of(window), side), "Classifying", progress)


def tile_side(describer: Describer, class_count: int) -> int:
    """Return the largest side at which a tile's float32 images fit in their budget."""
    within = len(describer.axes) + describer.level_count + describer.wide_count
    within += _COPIES_OF_SCORES * class_count
    with_margin = len(describer.strengths) + _COPIES_OF_SHARES

    def size(side: int) -> int:
        side += 2 * ensemble.REACH
        return 4 * (within * side**2 + with_margin * (side + 2 * description.REACH) ** 2)

    return next((side for side in _TILE_SIDES if size(side) <= _TILE_BYTES), _TILE_SIDES[-1])


def _output(out: Array | None, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    if out is None:
        check_fits(shape, dtype, "give a numpy.memmap as out")
        return np.empty(shape, dtype)
    if not isinstance(out, np.ndarray) or out.shape != shape or not out.flags.writeable:
        raise ValueError(f"out must be a writable array of shape {shape}")
    return out


def _prefixed(prefix: str, part: Bands | Discriminant | Machine) -> dict[str, Any]:
    return {f"{prefix}_{name}": value for name, value in part._asdict().items()}


def load(path: storage.Location) -> Model:
    """Read a model that `Model.save` or ``imkern hyperspectral train`` wrote."""
    return storage.load(path, _APPLICATION, _restore)


def _restore(stored: storage.Stored) -> Model:
    stored.word("method", ("ensemble",))
    classes, band_count = stored.array("classes", "u", None), int(stored.array("band_count", "i"))
    names = zip(classes.tolist(), stored.array("names", "U", len(classes)).tolist(), strict=True)
    nodata = str(stored.array("nodata", "U"))
    describer = _restore_describer(stored, band_count)
    return Model(
        classes,
        band_count,
        None if nodata == "None" else float(nodata),
        describer,
        _restore_ensemble(stored, describer, len(classes)),
        stored.array("brightness", "f", 2),
        {number: name for number, name in names if name},
    )


def _restore_describer(stored: storage.Stored, band_count: int) -> Describer:
    numbers = stored.array("bands_numbers", "i", None)
    if numbers.min() < 0 or numbers.max() >= band_count:
        raise ValueError("its bands_numbers is not as it was saved")
    count = len(numbers)
    bands = Bands(
        numbers,
        stored.array("bands_mean", "f", count),
        _positive(stored, "bands_unit"),
        stored.array("bands_precision", "f", count, count),
    )
    axes = stored.array("axes", "f", count, None)
    strengths = stored.array("strengths", "f", axes.shape[1])
    return Describer(bands, axes, strengths, _positive(stored, "usual_step"))


def _restore_ensemble(
    stored: storage.Stored, describer: Describer, class_count: int
) -> ensemble.Ensemble:
    own_count = 2 * len(describer.axes)
    counts = {"own": own_count, "near": describer.near_count, "wide": describer.wide_count}
    machines = {}
    for name in stored.array("machines", "U", None).tolist():
        if name not in counts:
            raise ValueError(f"it has a machine called {name!r}")
        axes = stored.array(f"{name}_axes", "f", None, counts[name])
        centres = stored.array(f"{name}_centres", "f", None, len(axes))
        machines[name] = Machine(
            stored.array(f"{name}_offset", "f", counts[name]),
            stored.array(f"{name}_gain", "f", counts[name]),
            axes,
            centres,
            stored.array(f"{name}_weights", "f", class_count, len(centres)),
        )
    axes = stored.array("discriminant_axes", "f", None, own_count)
    discriminant = Discriminant(
        stored.array("discriminant_offset", "f", own_count),
        axes,
        stored.array("discriminant_means", "f", class_count, len(axes)),
        float(stored.array("discriminant_trust", "f")),
    )
    black = describer.bands.black.astype(np.float32)
    return ensemble.Ensemble(black, machines, discriminant, _positive(stored, "sharpness"))


def _positive(stored: storage.Stored, name: str) -> float:
    if (value := float(stored.array(name, "f"))) <= 0:
        raise ValueError(f"its {name} is not as it was saved")
    return value
