"""Print the table of docs/accuracy/range.md: how the grey levels affect a map of radar."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import rasterio
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy import data_folder
from benchmarks.tables import table
from imkern._core.arrays import Array


def auc(power: Array, water: Array, *options: object) -> str:
    """The chance that a pixel of land has more entropy than one of water."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder, "a.npy"), power)
        words = ["texture", "a.npy", "-o", "b.npz", "--features", "entropy", *map(str, options)]
        command = [sys.executable, "-m", "imkern", *words]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        with np.load(Path(folder, "b.npz")) as maps:
            entropy = maps["entropy"]
    known = (water >= 0) & np.isfinite(entropy)
    return f"{roc_auc_score(water[known] == 0, entropy[known]):.3f}"


def main() -> None:
    folder = data_folder(__doc__) / "sentinel_flood"
    with rasterio.open(folder / "sentinel1_db.tif") as file:
        bands = 10 ** (file.read() / 10)
    with rasterio.open(folder / "water.tif") as file:
        water = file.read(1)

    def between(low: float, high: float) -> list[str]:
        return [auc(b, water, "--range", *np.nanpercentile(b, [low, high])) for b in bands]

    rows = [
        ["The default", *(auc(band, water) for band in bands)],
        ["From the least value to the greatest", *between(0, 100)],
        ["From the 2nd percentile to the 98th", *between(2, 98)],
        ["`--quantile`", *(auc(band, water, "--quantile") for band in bands)],
    ]
    print(table("Grey levels | VV | VH", rows))


if __name__ == "__main__":
    main()
