"""`python -m docs.application_figures` redraws the applications' pictures, from synthetic data."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import toys
from benchmarks.accuracy.fields import compose
from benchmarks.accuracy.poses import apron, parked, pose
from imkern._core.arrays import Array
from imkern.apps import blur, camouflage

IMAGES = Path(__file__).absolute().with_name("images")


def imkern(words: str) -> None:
    subprocess.run([sys.executable, "-m", "imkern", *words.split()], check=True)


def save(name: str, picture: Array) -> None:
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(name)


def hyperspectral(rng: np.random.Generator) -> None:
    for name, array in zip(("cube", "truth"), toys.farmland(rng, 120), strict=True):
        np.save(name, array)
    imkern("hyperspectral cube.npy truth.npy --per-class 10 --picture hyperspectral.jpg")


def blurs(rng: np.random.Generator) -> None:
    for number in range(8):
        save(f"sharp/{number}.png", toys.code(rng))
    for number, sizes in enumerate([(), (15, 0.6), (0, 0, 5), (18, 2.2, 4)], 1):
        save(f"new/{number}.png", blur.synthesize(toys.code(rng), blur.Blur(*sizes), rng=rng))
    imkern("blur train sharp")
    imkern("blur classify blur.npz new --picture blur.jpg")


def aircraft(rng: np.random.Generator) -> None:
    for kind in list(toys.AIRCRAFT)[:3]:
        save(f"fleet/{kind}/1.png", parked(toys.aircraft(rng, kind), apron(rng), rng))
    save("seen/cut-out.png", pose(toys.aircraft(rng, "airliner"), rng, noise=10))
    save("seen/parked.png", parked(toys.aircraft(rng, "delta"), apron(rng), rng))
    save("seen/empty.png", apron(rng))
    imkern("aircraft train fleet")
    imkern("aircraft classify aircraft.npz seen --picture aircraft.jpg")


def patterns(rng: np.random.Generator) -> None:
    grounds = [toys.terrain(rng, kind, (360, 360), 2) for kind in ("woodland", "desert", "snow")]
    tiles = [camouflage.design([ground], size=(360, 360), rng=rng).image for ground in grounds]
    rows = (
        np.hstack([np.pad(x, [(4, 4), (4, 4), (0, 0)], constant_values=255) for x in row])
        for row in ([g[:140] for g in grounds], tiles)
    )
    save("camouflage.jpg", np.vstack(list(rows)))


def obstacles(rng: np.random.Generator) -> None:
    save("field.png", compose(toys.field(rng, (450, 900)), 8, 36, rng)[0])
    imkern("obstacles field.png --size 36 --picture obstacles.jpg")
    save("calm.png", compose(toys.field(rng, (450, 900), roughness=2), 6, 50, rng)[0])
    imkern(
        "obstacles calm.png --size 50 --method paper --threshold 20 --picture obstacles-paper.jpg"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for draw in (hyperspectral, blurs, aircraft, patterns, obstacles):
            draw(np.random.default_rng(1))
        for picture in Path().glob("*.jpg"):
            (IMAGES / picture.name).write_bytes(picture.read_bytes())


if __name__ == "__main__":
    main()
