"""How a drop-in says that a call is for the original."""


class Declined(Exception):
    """The original must answer this call. The message says why, in a few words, for the report."""


# Bad arguments are for the original too, so that a program sees the errors that it expects.
UNSERVED = (Declined, TypeError, ValueError)

HEEDS_SPEED = True  # tests turn this off, so that their small images reach the kernels


def decline_if_slower(is_slower: bool, reason: str) -> None:
    if is_slower and HEEDS_SPEED:
        raise Declined(f"{reason}, where it is as fast")
