"""The applications' tables. Each module prints those of its page in docs/accuracy."""

import argparse
from pathlib import Path


def data_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    default = Path(__file__).parents[3] / "shared" / "data"
    parser.add_argument("data", nargs="?", type=Path, default=default, help="the data sets' folder")
    if not (folder := parser.parse_args().data).is_dir():
        parser.error(f"{folder} is not a folder; docs/accuracy/README.md lists the data sets")
    return folder
