"""Print the seismic figures of docs/accuracy/denoising.md."""

import numpy as np
import pylops
from scipy import signal

import imkern as ik
from benchmarks.accuracy import data_folder
from benchmarks.tables import table
from imkern._core.arrays import Array


def decibels(clean: Array, found: Array) -> str:
    return f"{10 * np.log10(np.sum(clean**2) / np.sum((found - clean) ** 2)):.1f}"


def with_noise(gather: Array) -> Array:
    band = signal.butter(4, [5, 60], "bandpass", fs=250, output="sos")
    noise = signal.sosfiltfilt(band, np.random.default_rng(0).normal(size=gather.shape))
    return gather + noise * np.linalg.norm(gather) / np.linalg.norm(noise)


def filled_in(gather: Array, scales: int) -> Array:
    kept = np.sort(np.random.default_rng(0).choice(len(gather), len(gather) // 2, replace=False))
    plan = ik.Curvelet(gather.shape, scales=scales)
    record = pylops.Restriction(gather.shape, kept, axis=0)
    operator = record @ pylops.aslinearoperator(plan.as_operator()).H
    fista = pylops.optimization.sparsity.fista
    return plan.inverse(fista(operator, gather[kept].ravel(), niter=200, eps=0.005, alpha=1)[0])


def main() -> None:
    gather = np.load(data_folder(__doc__) / "seismic" / "mobil.npy").astype(float)
    noisy = with_noise(gather)
    results = [noisy, ik.curvelet_denoise(noisy), ik.curvelet_denoise(noisy, noise="colored")]
    row = ["SNR, dB", *(decibels(gather, result) for result in results)]
    print(table('Gather | Noisy | The default | `noise="colored"`', [row]), end="\n\n")

    start = gather[:, :512] / np.abs(gather[:, :512]).max()
    row = ["SNR, dB", *(decibels(start, filled_in(start, scales)) for scales in range(2, 7))]
    print(table("`scales` | 2 | 3, the default | 4 | 5 | 6", [row]))


if __name__ == "__main__":
    main()
