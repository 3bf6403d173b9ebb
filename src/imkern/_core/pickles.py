"""Opening pickles whose classes have moved since they were written."""

import sys


def keep_old_names(package: str, *names: str) -> None:
    """Let a pickle find the loaded module PACKAGE._NAME as PACKAGE.NAME, its name in imkern 0.2."""
    for name in names:
        sys.modules[f"{package}.{name}"] = sys.modules[f"{package}._{name}"]
