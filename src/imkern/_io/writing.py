"""Writing arrays and tables. A file is replaced whole, or left as it was."""

import csv
import io
import json
import math
import os
import zipfile
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._core.arrays import Array
from .._core.files import replacing

# How a result was made: names, and numbers or words.
Record = Mapping[str, str | float]


def check_output(path: Path, suffixes: Collection[str], inputs: Iterable[Path]) -> None:
    """Find what would stop the result being written, before the work is done."""
    folder = path.resolve().parent
    if path.exists() and not path.is_file():
        raise ValueError(f"{path}: is not a file; name the file to write")
    if path.suffix.lower() not in suffixes:
        raise ValueError(f"{path}: this output must end in {' or '.join(suffixes)}")
    if not folder.is_dir():
        raise ValueError(f"{path}: the folder {folder} does not exist")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise ValueError(f"{path}: permission denied")
    if path.exists() and any(os.path.exists(file) and path.samefile(file) for file in inputs):
        raise ValueError(f"{path}: is also an input; choose another --output")


def shared_entries(records: Iterable[Record]) -> Record:
    first, *others = records
    return {key: value for key, value in first.items() if all(o[key] == value for o in others)}


def write_npz(path: Path, arrays: Mapping[str, Array], records: Mapping[str, Record]) -> None:
    """The records are the archive's comments, as JSON, so that it holds nothing but the arrays."""
    with replacing(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.comment = json.dumps(shared_entries(records.values())).encode()
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            member.comment = json.dumps(records[name]).encode()
            with archive.open(member, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)


def write_table(path: Path, columns: Mapping[str, Array]) -> None:
    """Write columns as CSV in UTF-8. NaN is an empty cell."""
    with replacing(path) as stream:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(columns)
        for row in zip(*(column.tolist() for column in columns.values()), strict=True):
            writer.writerow(map(_cell, row))
        stream.write(text.getvalue().encode(errors="backslashreplace"))


def _cell(value: Any) -> Any:
    if not isinstance(value, str):
        return "" if math.isnan(value) else value
    # A spreadsheet would run text that starts like a formula.
    is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return ("'" if is_formula else "") + value.replace("\r", "\n")
