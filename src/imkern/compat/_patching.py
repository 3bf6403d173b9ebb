"""Routing an installed scikit-image through imkern."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from . import skimage as ours

_lock = Lock()
_blocks = 0
_originals: dict[str, Any] = {}


@contextmanager
def patched() -> Iterator[None]:
    """Within the block, `graycomatrix`, `graycoprops` and `reconstruction` are imkern's.

    So are the calls that scikit-image itself makes to them, as in `h_maxima` and `h_minima`. The
    change is to the whole process, and ends when the last such block does. A name that was bound
    earlier by ``from skimage.feature import graycomatrix`` stays scikit-image's.

    Examples
    --------
    >>> import skimage
    >>> with ik.compat.patched():
    ...     skimage.morphology.h_maxima(np.uint8([0, 5, 1, 9, 7, 8]), 3)
    array([0, 1, 0, 1, 0, 0], dtype=uint8)
    """
    global _blocks
    from skimage.feature import graycomatrix, graycoprops
    from skimage.morphology import reconstruction

    with _lock:
        if _blocks == 0:
            _originals.update(
                graycomatrix=graycomatrix, graycoprops=graycoprops, reconstruction=reconstruction
            )
            _rebind(_originals, vars(ours))
        _blocks += 1
    try:
        yield
    finally:
        with _lock:
            _blocks -= 1
            if _blocks == 0:
                _rebind(vars(ours), _originals)


def _rebind(old: dict[str, Any], new: dict[str, Any]) -> None:
    """Replace the functions in every module of scikit-image that holds them."""
    for module_name, module in list(sys.modules.items()):
        if module_name.partition(".")[0] == "skimage":
            for name in ours.__all__:
                if getattr(module, "__dict__", {}).get(name) is old[name]:
                    setattr(module, name, new[name])
