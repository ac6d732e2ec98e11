"""What is said of one answer."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["blank", "unreadable", "correct", "imprecise", "carried", "wrong"]


@dataclass(frozen=True)
class Verdict:
    status: Status
    value: float | str | list[str] | None = None
    """The answer as it was read: a number, a name or a list of names."""
    mistake: str | None = None
    """The id of the catalogued mistake that would give this value."""
    message: str = ""
    """Plain text for the student. It never holds the right value."""
    read_as: str = ""
    """How an expression was understood; empty for a plain number or name."""

    @property
    def earns_mark(self) -> bool:
        return self.status in ("correct", "carried")

    @property
    def costs_attempt(self) -> bool:
        return self.status in ("correct", "carried", "wrong")
