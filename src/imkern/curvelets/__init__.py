"""The curvelet transform, and denoising by it."""


def __getattr__(name: str) -> type:
    """Pickles from imkern 0.2 look for `Curvelet` and `_Task` here.

    If this package imported its own modules as it loaded, two threads that began with different
    ones could each wait for the other.
    """
    if name != "Curvelet":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ._api import Curvelet

    return Curvelet


class _Task:
    """A part of such a pickle that is not needed: a plan is made again from its settings."""

    def __new__(cls, *fields: object) -> "_Task":
        return super().__new__(cls)
