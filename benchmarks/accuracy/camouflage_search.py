"""How well the camouflage scores predict the time that people took to find a butterfly."""

import csv
import itertools
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.stats import spearmanr

from benchmarks.tables import table
from imkern._core.arrays import Array
from imkern.apps.camouflage import Score
from imkern.apps.camouflage._lab import to_lab
from imkern.apps.camouflage._scoring import Look
from imkern.apps.camouflage._surfaces import Surface

OVERALL, PAPER, GAP = "**`overall`**", "The paper's `color`", "The gap in mean CIELAB"


def measure(folder: Path, step: int = 1) -> tuple[Array, dict[str, Array]]:
    """Return the search times, and each predictor of them, as (butterflies, backgrounds).

    A `step` above 1 takes only some of the butterflies.
    """
    with open(folder / "labels.csv", encoding="utf-8") as stream:
        rows = csv.DictReader(stream)
        time_of = {(row["pattern"], row["background"]): float(row["mean_ms"]) for row in rows}
    butterflies, backgrounds = (sorted(set(names)) for names in zip(*time_of, strict=True))
    butterflies = butterflies[::step]
    times = np.array([[time_of[one, other] for other in backgrounds] for one in butterflies])
    patterns = [_surface(folder / "patterns" / name) for name in butterflies]
    grounds = [_surface(folder / "backgrounds" / name) for name in backgrounds]

    def scores(method: str, *forgiveness: bool) -> list[Score]:
        """For each choice of `forgive_exposure`, a score whose fields are matrices."""
        own, others = ([Look.of(s, method) for s in side] for side in (patterns, grounds))
        found = [[[a.against(b, forgive) for b in others] for a in own] for forgive in forgiveness]
        return [Score(*np.moveaxis(matrix, 2, 0)) for matrix in np.array(found, float)]

    default, forgiving = scores("robust", False, True)
    (paper,) = scores("paper", False)
    own_means, ground_means = (
        np.array([to_lab(s.rgb[s.used]).mean(axis=0, dtype=float) for s in side])
        for side in (patterns, grounds)
    )
    return times, {
        OVERALL: default.overall,
        "`overall`, forgiving exposure": forgiving.overall,
        GAP: -np.linalg.norm(own_means[:, None] - ground_means, axis=2),
        PAPER: paper.color,
        "The paper's `overall`": paper.overall,
        **{f"`{name}`": getattr(default, name) for name in Score._fields[:-1]},
    }


def rho(predictor: Array, times: Array) -> float:
    return float(spearmanr(predictor.ravel(), times.ravel()).statistic)


def report(folder: Path) -> str:
    times, predictors = measure(folder)
    rng = np.random.default_rng(0)
    redrawn = [np.ix_(*(rng.integers(n, size=n) for n in times.shape)) for _ in range(500)]
    rows = []
    for name, found in predictors.items():
        low, high = np.percentile([rho(found[draw], times[draw]) for draw in redrawn], [5, 95])
        by_ground = np.mean([*map(rho, found.T, times.T)])
        by_butterfly = np.mean([*map(rho, found, times)])
        cells = f"{rho(found, times):.2f}", f"{low:.2f} to {high:.2f}"
        rows.append([name, *cells, f"{by_ground:.2f}", f"{by_butterfly:.2f}"])
    ranks = table("Score | ρ | 90% interval | On one background | For one butterfly", rows)
    return f"{ranks}\n\n{_times_by_score(predictors[OVERALL], times)}"


def _times_by_score(overall: Array, times: Array) -> str:
    rows = []
    for low, high in itertools.pairwise(np.linspace(0, 1, 6)):
        seconds = times[(low <= overall) & (overall < high)] / 1000
        if len(seconds):
            rows.append(
                [f"{low:.1f} to {high:.1f}", f"{len(seconds)}", f"{np.median(seconds):.1f} s"]
            )
    return table("`overall` | Pairs | Median search time", rows)


def _surface(file: Path) -> Surface:
    return Surface.checked(np.asarray(Image.open(file)), None, None, file.name)
