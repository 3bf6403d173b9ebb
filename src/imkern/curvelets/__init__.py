"""The curvelet transform, and denoising by it."""

# Pickles from imkern 0.2 look for these two classes here.
from ._api import Curvelet as Curvelet


class _Task:
    """A part of such a pickle that is not needed: a plan is made again from its settings."""

    def __new__(cls, *fields: object) -> "_Task":
        return super().__new__(cls)
