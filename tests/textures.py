"""Random images with channels, masks and labels, for the texture functions."""

from typing import NamedTuple

import numpy as np


class Scene(NamedTuple):
    """Channels along `axis`, with a mask and labels that they may share."""

    image: np.ndarray
    axis: int
    mask: np.ndarray | None
    labels: np.ndarray

    def own(self, array, channel):
        """One channel's part of an array that may be shared."""
        if array is None or array.ndim < self.image.ndim:
            return array
        return array.take(channel % array.shape[self.axis], self.axis)

    def looped(self, function, axis, **arrays):
        """Call a function on each channel, and stack its results along an axis."""
        results = [
            function(
                self.own(self.image, channel),
                **{name: self.own(array, channel) for name, array in arrays.items()},
            )
            for channel in range(self.image.shape[self.axis])
        ]
        if isinstance(results[0], dict):
            return {name: np.stack([found[name] for found in results], axis) for name in results[0]}
        return np.ma.stack(results, axis).data


def scene(rng, ndim, levels, longest=9):
    """Grey levels, with values that are none wherever the mask or a masked array hides them."""
    sides, axis = rng.integers(1, longest + 1, ndim).tolist(), int(rng.integers(ndim + 1))
    shape = (*sides[:axis], rng.integers(1, 4), *sides[axis:])
    shapes = [shape, sides, (*sides[:axis], 1, *sides[axis:])]
    image = rng.integers(0, levels, shape).astype(rng.choice(["u2", "i8", "f4"]))
    mask = None
    if rng.random() < 0.6:
        mask = rng.random(shapes[rng.integers(3)]) < rng.choice([0.2, 0.9])
        shown = mask if mask.ndim > ndim else np.expand_dims(mask, axis)
        image = np.where(shown, image, levels + 7)
    if rng.random() < 0.3:
        hidden = rng.random(shape) < 0.1
        image = np.ma.array(np.where(hidden, levels + 9, image), mask=hidden)
    labels = rng.integers(-1, 4, shapes[rng.integers(3)])
    if rng.random() < 0.5:  # compact regions, of which some lie in one chunk
        labels = np.sort(rng.integers(0, 12, labels.size)).reshape(labels.shape)
    return Scene(image, axis - rng.integers(2) * (ndim + 1), mask, labels)
