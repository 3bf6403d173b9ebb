"""
Find out why a code is blurred
==============================

:func:`imkern.apps.blur.train` learns from sharp pictures alone, by blurring them. The model then
names the blur in a new picture, and measures it. See :doc:`/blur`.
"""

import matplotlib.pyplot as plt
import numpy as np

from imkern.apps import blur

modules = np.random.default_rng(0).random((5, 40, 40)) < 0.5
*sharp, new = np.kron(modules, np.ones((5, 5)))  # five synthetic codes of 200×200 pixels

# %%
# A few hundred samples keep this recipe quick. For real photographs, leave ``samples`` out and give
# a hundred or more pictures. ``model.save`` and :func:`~imkern.apps.blur.load` keep a model for
# later.

model = blur.train(sharp, samples=480, rng=0)

blurs = {
    "No blur": blur.Blur(),
    "Moved 15 px at 30°": blur.Blur(length=15, angle=np.radians(30)),
    "Defocused by 5 px": blur.Blur(radius=5),
}
figure, axes = plt.subplots(1, 3, figsize=(9, 3.7), layout="constrained")
for ax, (title, applied) in zip(axes, blurs.items(), strict=True):
    picture = blur.synthesize(new, applied, rng=0)
    found = model.diagnose(picture)

    words = [f"Found: {found.kind}"]
    if found.length is not None:
        words.append(f"{found.length:.0f} px at {np.degrees(found.angle):.0f}°")
    if found.radius is not None:
        words.append(f"radius {found.radius:.1f} px")
    ax.imshow(picture, cmap="gray", vmin=0, vmax=255)
    ax.set(title=title, xlabel=", ".join(words), xticks=[], yticks=[])
plt.show()
