"""`imkern texture`: maps of texture features, or a table of them."""

from .command import command

__all__ = ["command"]
