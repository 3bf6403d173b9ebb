"""Which calls imkern served, and why it left the others."""

from collections import Counter
from threading import get_ident


class Report:
    """The calls made within a `patched` block. Print it for a table.

    Attributes
    ----------
    served : Counter
        The number of calls that imkern answered, by the function's full name.
    declined : Counter
        The number that went to the original, by the function's full name and the reason.
    """

    def __init__(self) -> None:
        # Each thread adds to counts of its own, so that there is no lock for a fork to inherit.
        self._counts: Counter[tuple[int, str, str]] = Counter()

    def _add(self, name: str, reason: str) -> None:
        """Count a call. One that was served has an empty reason."""
        self._counts[get_ident(), name, reason] += 1

    @property
    def served(self) -> Counter[str]:
        return Counter({name: n for (name, reason), n in self._totals().items() if not reason})

    @property
    def declined(self) -> Counter[tuple[str, str]]:
        return Counter({call: n for call, n in self._totals().items() if call[1]})

    def __str__(self) -> str:
        if not (totals := sorted(self._totals().items())):
            return "No function that imkern can serve was called."
        width = max(len(name) for (name, _), _ in totals)
        lines = [f"{'Function':{width}}  {'Calls':>9}  Served by"]
        for (name, reason), count in totals:
            server = f"the original: {reason}" if reason else "imkern"
            lines.append(f"{name:{width}}  {count:9,}  {server}")
        return "\n".join(lines)

    def _totals(self) -> Counter[tuple[str, str]]:
        totals: Counter[tuple[str, str]] = Counter()
        for (_, name, reason), count in dict(self._counts).items():
            totals[name, reason] += count
        return totals
