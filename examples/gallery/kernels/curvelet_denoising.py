"""
Remove noise with curvelets
===========================

:func:`imkern.curvelet_denoise` estimates the level of white noise and removes it, while keeping
lines and edges. See :doc:`/curvelets`, which also names the US patent that covers the transform.

The photograph is CC0, by Lav Varshney, from scikit-image.
"""

import matplotlib.pyplot as plt
import numpy as np
from skimage import data
from skimage.metrics import peak_signal_noise_ratio

import imkern as ik

clean = data.camera()[60:380, 130:450].astype(float)
noisy = clean + np.random.default_rng(0).normal(0, 25, clean.shape)

# %%
# The result is in the image's own units, and is not clipped. A higher ``threshold`` than the
# default of 1.2 is smoother.

results = {
    "Noisy": noisy,
    "Denoised": ik.curvelet_denoise(noisy),
    "With threshold=2": ik.curvelet_denoise(noisy, threshold=2),
}

figure, axes = plt.subplots(1, 3, figsize=(9.9, 3.7), layout="constrained")
for ax, (title, result) in zip(axes, results.items(), strict=True):
    psnr = peak_signal_noise_ratio(clean, result.clip(0, 255), data_range=255)
    ax.imshow(result, cmap="gray", vmin=0, vmax=255)
    ax.set_title(f"{title}: {psnr:.1f} dB")
    ax.set_axis_off()
plt.show()
