from collections.abc import Sequence

from ._core.arrays import Array
from .clustering._args import Points
from .texture._args_features import Wanted
from .texture._table._args import Request
from .texture._textures import Texture

FEATURES: tuple[str, ...]

def supported_isas() -> list[str]: ...
def environment(name: bytes) -> str: ...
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
def count_values(
    values: Array, mask: Array | None, first: int, last: int, out: Array, workers: int
) -> None: ...
def reorder_mask(mask: Array, axis: int, out: Array, workers: int) -> None: ...
def even_edges(low: float, high: float, out: Array) -> None: ...
def starts_at_each_value(edges: Array, first: int) -> bool: ...
def hsv_histogram(rgb: Array, mask: Array | None, out: Array, workers: int) -> None: ...
def channel_extrema(image: Array, mask: Array | None, out: Array, workers: int) -> None: ...
def pack(image: Array, mask: Array, out: Array, counts: Array, workers: int) -> None: ...
def grade(
    image: Array, mask: Array | None, scales: Array, first: int, out: Array, workers: int
) -> None: ...
def digitize(
    image: Array, mask: Array | None, edges: Array, first: int, out: Array, workers: int
) -> None: ...
def bounding_box(values: Array, out: Array, workers: int) -> None: ...
def glcm(texture: Texture, symmetric: bool, out: Array, workers: int) -> None: ...
def interleaved_glcm(texture: Texture, symmetric: bool, out: Array, workers: int) -> None: ...
def reconstruct(
    seed: Array,
    mask: Array,
    valid: Array | None,
    kept: Array,
    footprint: Array,
    out: Array,
    method: str,
    workers: int,
) -> None: ...
def geodesic_steps(
    seed: Array,
    mask: Array,
    valid: Array | None,
    kept: Array,
    footprint: Array,
    out: Array,
    method: str,
    steps: int,
    workers: int,
) -> None: ...
def fill_holes(
    image: Array, valid: Array | None, footprint: Array, out: Array, workers: int
) -> None: ...
def drop_pixels(flags: Array, missing_if: bool, used: Array, workers: int) -> None: ...
def assign(
    points: Points, centers: Array, labels: Array, sums: Array | None, workers: int
) -> None: ...
def cluster_sums(points: Points, labels: Array, sums: Array, workers: int) -> None: ...
def cluster_bounds(points: Points, labels: Array, bounds: Array, workers: int) -> None: ...
def inertia(
    points: Points, centers: Array, labels: Array, distances: Array | None, workers: int
) -> float: ...
def seed_centers(points: Points, draws: Array, chosen: Array, workers: int) -> None: ...
def tile_spectrum(
    rows: int, columns: int, directions: Sequence[int], real: bool
) -> tuple[bytes, bytes, bytes]: ...
def wrap(spectrum: Array, runs: Array, window: Array, first: int, wedges: Array) -> None: ...
def unwrap(spectrum: Array, runs: Array, window: Array, first: int, wedges: Array) -> None: ...
def haralick(texture: Texture, wanted: Wanted, out: Array, workers: int) -> None: ...
def region_features(
    texture: Texture,
    labels: Array,
    ids: Array,
    by_slice: bool,
    wanted: Wanted,
    out: Array,
    workers: int,
) -> None: ...
def region_cells(
    texture: Texture,
    labels: Array,
    ids: Array,
    by_slice: bool,
    merge: bool,
    out: Array,
    workers: int,
) -> int: ...
def cell_features(
    places: Array,
    counts: Array,
    starts: Array,
    levels: int,
    wanted: Wanted,
    out: Array,
    workers: int,
) -> None: ...
def matrix_features(
    matrices: Array, symmetric: bool, wanted: Wanted, out: Array, workers: int
) -> None: ...
def share_nans(out: Array) -> bool: ...
def texture_map(
    texture: Texture, radii: Sequence[int], wanted: Wanted, out: Array, workers: int
) -> None: ...
def extreme_filter(
    image: Array,
    valid: Array | None,
    footprint: Array,
    out: Array,
    name: str,
    merges: bool,
    workers: int,
) -> None: ...

class Regions:
    def __init__(self, labels: Array) -> None: ...
    def __len__(self) -> int: ...
    def describe(self, out: Array) -> None: ...

def texture_table(
    request: Request,
    regions: Regions,
    by_slice: bool,
    merge: bool,
    wanted: Wanted,
    families: list[tuple[int, Array, Array | None, Array]],
    pixels: Array,
    workers: int,
) -> None: ...
