"""One table for a folder of images. A case that can't be used is reported, and the rest go on."""

from collections.abc import Callable
from pathlib import Path

import typer

from ..._io.cases import pair_cases
from ..._io.labels import Labels, open_labels
from ..._io.layers import Layer
from ..._io.writing import write_table
from ..console import complain, progress, say
from .measures import Columns
from .settings import Settings
from .table import Table, joined, measure_table, repeated
from .table_options import TableOptions


def write_cases(
    images: Path,
    labels: Path,
    field: str | None,
    open_layers: Callable[[Path], list[Layer]],
    mask: Labels | None,
    output: Path,
    settings: Settings,
    options: TableOptions,
) -> None:
    """Exit with status 1 if anything was left out."""
    shared = None if labels.is_dir() else open_labels(labels, field)
    cases, unpaired = pair_cases(images, labels)
    for path, cause in unpaired:
        complain(f"{path}: {cause}")

    tables: list[Table] = []
    with progress() as report:
        for done, case in enumerate(cases):
            report("Cases", done, len(cases))
            try:
                layers, regions = open_layers(case.image), shared or open_labels(case.labels, field)
                table = measure_table(
                    layers, regions, mask, settings, options, lambda *_: None, in_a_folder=True
                )
            except (ValueError, TypeError, OSError, MemoryError) as error:
                cause = str(error) or "out of memory"
                complain(cause if str(case.image) in cause else f"{case.image}: {cause}")
            else:
                names = _name(case.image, images), _name(case.labels, labels)
                tables.append(table._replace(columns=_with_names(table.columns, *names)))
        report("Cases", len(cases), len(cases))
    if not tables:
        raise ValueError(f"no case could be measured, so {output} was not written")

    write_table(output, joined([table.columns for table in tables]))
    count = sum(table.labels for table in tables)
    say(f"{output}: {tables[0].features} features of {count} labels in {len(tables)} cases")
    if failures := len(unpaired) + len(cases) - len(tables):
        complain(f"{failures} left out, as reported above")
        raise typer.Exit(1)


def _name(path: Path, folder: Path) -> str:
    """With its ending or a folder's slash, so that no reader takes a name like 007 for 7."""
    within = path.name if path == folder else path.relative_to(folder).as_posix()
    return within + "/" * path.is_dir()


def _with_names(columns: Columns, image: str, labels: str) -> Columns:
    rows = len(columns["label"])
    # One case's ids may be text, and another's numbers.
    columns = columns | {"label": columns["label"].astype(object)}
    return repeated({"case": image}, rows) | columns | repeated({"labels_file": labels}, rows)
