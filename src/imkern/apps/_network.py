"""A network of one hidden layer. scikit-learn trains it, and it is kept and run as plain arrays."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from .._core.arrays import Array
from ._storage import Stored


class Network(NamedTuple):
    offset: Array  # features are (x - offset) * gain on the way in
    gain: Array
    hidden_weights: Array
    hidden_biases: Array
    output_weights: Array
    output_biases: Array
    activation: str

    def probabilities(self, features: Array) -> Array:
        hidden = (features - self.offset) * self.gain @ self.hidden_weights + self.hidden_biases
        hidden = np.tanh(hidden) if self.activation == "tanh" else np.maximum(hidden, 0)
        logits = (hidden @ self.output_weights + self.output_biases).astype(float)
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    def arrays(self, prefix: str) -> dict[str, Any]:
        return {prefix + name: value for name, value in self._asdict().items()}

    @classmethod
    def restore(cls, stored: Stored, prefix: str, features: int, classes: int) -> "Network":
        weights = stored.array(prefix + "hidden_weights", "f", features, None)
        units = weights.shape[1]
        return cls(
            stored.array(prefix + "offset", "f", features),
            stored.array(prefix + "gain", "f", features),
            weights,
            stored.array(prefix + "hidden_biases", "f", units),
            stored.array(prefix + "output_weights", "f", units, classes),
            stored.array(prefix + "output_biases", "f", classes),
            stored.word(prefix + "activation", ("tanh", "relu")),
        )


def train_network(
    features: Array,
    classes: Array,
    offset: Array,
    spread: Array,
    units: int,
    rng: np.random.Generator,
    **options: Any,
) -> Network:
    """Fit by back-propagation. `classes` holds every number from 0 up, and at least two."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    gain = np.divide(1, spread, out=np.zeros(len(spread)), where=spread > 0)
    model = MLPClassifier((units,), random_state=int(rng.integers(2**32)), **options)
    with warnings.catch_warnings():
        # The number of rounds is a budget. scikit-learn would also turn Ctrl-C into a warning.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("error", "Training interrupted")
        try:
            model.fit(((features - offset) * gain).astype(np.float32), classes)
        except UserWarning as warning:
            raise warning.__context__ or warning from None
    (first, second), (hidden_biases, output_biases) = model.coefs_, model.intercepts_
    if second.shape[1] == 1:  # two classes share one logit
        second, output_biases = np.c_[0 * second, second], np.r_[0, output_biases]
    arrays = offset, gain, first, hidden_biases, second, output_biases
    return Network._make([*(array.astype(np.float32) for array in arrays), model.activation])
