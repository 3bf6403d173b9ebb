"""`python -m benchmarks.denoising` prints the table of docs/accuracy/denoising.md."""

from functools import partial

import numpy as np
from skimage import data
from skimage.metrics import peak_signal_noise_ratio
from skimage.restoration import cycle_spin, denoise_wavelet

import imkern as ik
from benchmarks.pictures import grey
from benchmarks.tables import table
from imkern._core.arrays import Array


def scores(clean: Array, sigma: float) -> list[float]:
    """PSNR of the noisy picture and of each method, which has to estimate the noise itself."""
    noisy = clean + np.random.default_rng(0).normal(0, sigma / 255, clean.shape)
    colour = {"channel_axis": -1} if clean.ndim == 3 else {}
    wavelets = partial(denoise_wavelet, convert2ycbcr=bool(colour), **colour)
    spun = cycle_spin(noisy, partial(wavelets, wavelet="sym4"), 3, workers=1, **colour)
    results = [noisy, wavelets(noisy), spun, ik.curvelet_denoise(noisy)]
    return [peak_signal_noise_ratio(clean, x.clip(0, 1), data_range=1) for x in results]


def main() -> None:
    pictures = {name: grey(name) for name in ("camera", "brick", "moon", "grass")}
    pictures["astronaut, in colour"] = data.astronaut()
    rows = [
        [name, str(sigma), *(f"{score:.1f}" for score in scores(picture / 255, sigma))]
        for name, picture in pictures.items()
        for sigma in (10, 30)
    ]
    print(
        table("Picture | σ | Noisy | `denoise_wavelet` | With sym4 and 16 shifts | Curvelets", rows)
    )


if __name__ == "__main__":
    main()
