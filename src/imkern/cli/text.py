"""Users' text, made safe for a terminal."""


def printable(text: object) -> str:
    """Spell out control characters and undecodable bytes, which a file's name may hold."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))
