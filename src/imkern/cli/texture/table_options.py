"""The options of `imkern texture` that only a table has, and how the table records them."""

import math
from typing import Annotated, NamedTuple

from typer import Option

from ..._core.arrays import choice
from ..._io.writing import Record
from ...texture._args_features import AGGREGATES
from ...texture._table._args_columns import FAMILIES, check_families

# The order of each one's spline.
INTERPOLATIONS = {"nearest": 0, "linear": 1, "cubic": 3}
_LONGEST_DISTANCE = 2**31 - 1

Families = Annotated[
    list[str] | None,
    Option(
        metavar="NAMES",
        help=f"For a table, in place of --features: all, or any of {', '.join(FAMILIES)}.",
    ),
]
Distances = Annotated[
    list[str] | None,
    Option(
        "--distance",
        "--distances",
        metavar="STEPS",
        help="The step between a pair's pixels. A table may have several: 1,2,4. [default: 1]",
    ),
]
Aggregates = Annotated[
    list[str] | None,
    Option(
        metavar="NAMES",
        help="How a table combines directions and slices, with a row for each of these: "
        f"{', '.join(AGGREGATES)}. [default: averaged]",
    ),
]
BinWidth = Annotated[
    float | None, Option(help="For a table, in place of --levels: the width of a grey level.")
]
Keep = Annotated[
    tuple[float, float] | None,
    Option(metavar="LOW HIGH", help="Leave the values outside these out of a table."),
]
KeepSigmas = Annotated[
    float | None,
    Option(help="Leave out values more than so many standard deviations from their region's mean."),
]
Resample = Annotated[
    str | None,
    Option(
        metavar="SIZE",
        help="For a table, the pixels' new size in mm or a map's units: 2, or X,Y or X,Y,Z.",
    ),
]
Interpolation = Annotated[
    str | None,
    Option(metavar="NAME", help=f"For --resample: {', '.join(INTERPOLATIONS)}. [default: linear]"),
]


class TableOptions(NamedTuple):
    """Each but `distances` is empty or None unless it was given."""

    distances: tuple[int, ...]
    families: tuple[str, ...]
    aggregate: tuple[str, ...]
    bin_width: float | None
    keep: tuple[float, float] | None
    keep_sigmas: float | None
    resample: tuple[float, ...]  # along x, y and any z; 0 leaves an axis as it is
    interpolation: str | None

    def refuse_for_maps(self) -> None:
        if len(self.distances) > 1:
            raise ValueError("maps have one --distance; several are for a table, with --labels")
        for name, value in self._asdict().items():
            if value and name != "distances":
                raise ValueError(f"--{name.replace('_', '-')} is for a table, so it needs --labels")

    def record(self) -> Record:
        """What a table records beyond what maps do. Lists have spaces, so as not to be numbers."""
        record: dict[str, str | float] = {}
        if len(self.distances) > 1:
            record["distance"] = " ".join(map(str, self.distances))
        if self.bin_width:
            record["bin_width"] = self.bin_width
        if self.keep:
            record["keep_low"], record["keep_high"] = self.keep
        if self.keep_sigmas:
            record["keep_sigmas"] = self.keep_sigmas
        if self.resample:
            record["resample"] = " ".join(f"{size:.15g}" for size in self.resample)
            record["interpolation"] = self.interpolation or "linear"
        return record


def words_of(texts: list[str] | None) -> tuple[str, ...]:
    """An option's words may have commas between them, or each repeat the option."""
    return tuple(" ".join(texts or []).lower().replace(",", " ").split())


def check_options(
    distances: list[str] | None,
    families: list[str] | None,
    aggregates: list[str] | None,
    bin_width: float | None,
    keep: tuple[float, float] | None,
    keep_sigmas: float | None,
    resample: str | None,
    interpolation: str | None,
) -> TableOptions:
    if families:
        check_families(words_of(families))
    for option, value in (("--bin-width", bin_width), ("--keep-sigmas", keep_sigmas)):
        if value is not None and not 0 < value < math.inf:
            raise ValueError(f"{option} must be a number above 0, not {value:g}")
    if keep and not (keep[0] <= keep[1] and keep[0] < math.inf and keep[1] > -math.inf):
        raise ValueError(f"--keep takes LOW and then HIGH, not {keep[0]:g} {keep[1]:g}")
    if interpolation is not None:
        choice(interpolation, "--interpolation", tuple(INTERPOLATIONS))
        if resample is None:
            raise ValueError("--interpolation needs --resample")
    ways = (choice(word, "--aggregate", AGGREGATES) for word in words_of(aggregates))
    return TableOptions(
        _distances(words_of(distances)) if distances else (1,),
        words_of(families),
        tuple(dict.fromkeys(ways)),
        bin_width,
        keep,
        keep_sigmas,
        () if resample is None else _sizes(resample),
        interpolation,
    )


def _distances(words: tuple[str, ...]) -> tuple[int, ...]:
    if not words or not all(word.isdecimal() and int(word) for word in words):
        raise ValueError(f"--distance takes whole numbers from 1, not {','.join(words)!r}")
    return tuple(dict.fromkeys(min(int(word), _LONGEST_DISTANCE) for word in words))


def _sizes(text: str) -> tuple[float, ...]:
    try:
        sizes = tuple(map(float, words_of([text])))
    except ValueError:
        sizes = ()
    if len(sizes) > 3 or not any(sizes) or not all(0 <= size < math.inf for size in sizes):
        raise ValueError(
            "--resample takes the pixels' new size: one number for every axis, or X,Y or X,Y,Z "
            f"with 0 for an axis to leave alone; not {text!r}"
        )
    return sizes * 3 if len(sizes) == 1 else sizes
