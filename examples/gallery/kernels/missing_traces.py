"""
Fill in missing seismic traces
==============================

Reflections are smooth curves, so few curvelets describe them, while a gap needs many. The sparsest
coefficients that agree with the recorded traces therefore fill in the others. `PyLops
<https://pylops.readthedocs.io>`_ finds them, through :meth:`imkern.Curvelet.as_operator`. See
:doc:`/curvelets`, which also names the US patent that covers the transform.
"""

import matplotlib.pyplot as plt
import numpy as np
import pylops
from matplotlib.colors import PowerNorm

import imkern as ik

# A made-up gather: four reflections of a Ricker wavelet, in 60 traces of 512 samples.
trace, time = np.ogrid[:60, :512]
gather = np.zeros((60, 512))
for arrival, moveout, strength in [(90, 2.0, 1), (190, 2.2, -0.8), (280, 2.0, 0.7), (390, 1.6, 1)]:
    delay = (time - np.hypot(arrival, moveout * trace)) / 4
    gather += strength * (1 - 2 * delay**2) * np.exp(-(delay**2))

kept = np.sort(np.random.default_rng(0).choice(60, 30, replace=False))
recorded = gather[kept]

# %%
# The transform is periodic, so the plan has 20 traces more than the gather. They count as missing,
# and keep its two ends apart.
#
# The default number of scales follows the shorter side, which can leave a narrow gather too few.
# Take about as many as the shape allows: log₂ of the number of traces.

plan = ik.Curvelet((80, 512), scales=6)
record = pylops.Restriction(plan.shape, kept, axis=0)
synthesis = pylops.aslinearoperator(plan.as_operator()).H
coefficients = pylops.optimization.sparsity.fista(
    record @ synthesis, recorded.ravel(), niter=200, eps=0.005, alpha=1
)[0]
widened = plan.inverse(coefficients)
filled = widened[:60]

error = np.sum((filled - gather) ** 2) / np.sum(gather**2)
panels = {
    "Half of the traces": np.where(np.isin(trace, kept), gather, 0),
    f"Filled in: {-10 * np.log10(error):.1f} dB": filled,
    "The whole gather": gather,
}
figure, axes = plt.subplots(1, 3, figsize=(9, 4.5), sharey=True, layout="constrained")
for ax, (title, panel) in zip(axes, panels.items(), strict=True):
    ax.imshow(panel.T, cmap="gray", vmin=-1, vmax=1, aspect="auto", interpolation="nearest")
    ax.set(title=title, xlabel="trace")
axes[0].set_ylabel("sample")
plt.show()

# %%
# :meth:`imkern.Coefficients.picture` draws the coefficients. Each block lies where its
# wedge does in the spectrum, and each scale has its own brightness.

figure, ax = plt.subplots(figsize=(9, 3.5), layout="constrained")
ax.imshow(plan.forward(widened).picture(), cmap="magma", norm=PowerNorm(0.5), aspect="auto")
ax.set_axis_off()
plt.show()
