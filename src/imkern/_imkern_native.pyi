from collections.abc import Sequence

from ._checks.arrays import Array
from ._checks.features import Wanted
from ._checks.texture import Texture

def supported_isas() -> list[str]: ...
def isa() -> str: ...
def use_isa(name: str) -> None: ...
def extrema(values: Array, mask: Array | None, out: Array, workers: int) -> bool: ...
def histogram(
    columns: Sequence[Array],
    edges: Sequence[Array],
    mask: Array | None,
    weights: Array | None,
    out: Array,
    workers: int,
) -> None: ...
def hsv_histogram(rgb: Array, mask: Array | None, out: Array, workers: int) -> None: ...
def quantize(
    image: Array, mask: Array | None, low: float, high: float, levels: int, out: Array, workers: int
) -> None: ...
def digitize(image: Array, mask: Array | None, edges: Array, out: Array, workers: int) -> None: ...
def glcm(texture: Texture, symmetric: bool, out: Array, workers: int) -> None: ...
def reconstruct(
    seed: Array, mask: Array, footprint: Array, method: str, out: Array, workers: int
) -> None: ...
def geodesic_steps(
    seed: Array, mask: Array, footprint: Array, method: str, steps: int, out: Array, workers: int
) -> None: ...
def assign(
    points: Array,
    weights: Array | None,
    centers: Array,
    labels: Array,
    sums: Array | None,
    workers: int,
) -> None: ...
def cluster_sums(
    points: Array, weights: Array | None, labels: Array, sums: Array, workers: int
) -> None: ...
def inertia(
    points: Array,
    weights: Array | None,
    centers: Array,
    labels: Array,
    distances: Array | None,
    workers: int,
) -> float: ...
def seed_centers(
    points: Array, weights: Array | None, draws: Array, chosen: Array, workers: int
) -> None: ...
def tile_spectrum(
    rows: int, columns: int, directions: Sequence[int], real: bool
) -> tuple[bytes, bytes, bytes]: ...
def wrap(spectrum: Array, runs: Array, window: Array, first: int, wedges: Array) -> None: ...
def unwrap(spectrum: Array, runs: Array, window: Array, first: int, wedges: Array) -> None: ...
def haralick(
    texture: Texture,
    labels: Array | None,
    ids: Array | None,
    wanted: Wanted,
    out: Array,
    workers: int,
) -> None: ...
def matrix_features(
    matrices: Array, symmetric: bool, wanted: Wanted, out: Array, workers: int
) -> None: ...
def texture_map(
    texture: Texture, radii: Sequence[int], wanted: Wanted, out: Array, workers: int
) -> None: ...
def extreme_filter(
    image: Array, footprint: Array, method: str, out: Array, workers: int
) -> None: ...
