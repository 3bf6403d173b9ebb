"""Figures as Markdown."""

from collections.abc import Iterable, Sequence

import numpy as np


def number(value: float, unit: str = "") -> str:
    if np.isnan(value):
        return "–"
    return (
        f"{value:,.0f}" if value >= 99.5 else f"{value:.1f}" if value >= 9.995 else f"{value:.2f}"
    ) + unit


def table(header: str, rows: Iterable[Sequence[str]]) -> str:
    names = header.split(" | ")
    lines = [names, ["---"] + ["--:"] * (len(names) - 1), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
