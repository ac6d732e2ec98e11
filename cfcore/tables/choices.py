"""What a person can say about their table, and the question that they are asked where it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from cfcore.errors import InputError
from cfcore.recommender.scale import Scale, checked_scale

RowsAre = Literal["users", "items", "ratings"]
ROLES = ("user", "item", "rating", "title", "ignore")


@dataclass(frozen=True)
class Choices:
    """Whatever is left out is worked out from the table."""

    sheet: str | None = None
    header: int | None = None
    """The row of headings, counted from 1 without blank rows, or 0 for none."""
    rows: RowsAre | None = None
    columns: Mapping[str | int, str] = field(default_factory=dict)
    """A role for each heading, or column's number from 1."""
    scale: Scale | None = None
    unrated: str | float | None = None

    def __post_init__(self) -> None:
        if self.rows not in (None, "users", "items", "ratings"):
            raise InputError("Each row is one of: users, items, ratings.")
        if unknown := set(self.columns.values()) - set(ROLES):
            raise InputError(f"“{unknown.pop()}” is not a column's role. They are {', '.join(ROLES)}.")
        if self.scale is not None:
            object.__setattr__(self, "scale", checked_scale(self.scale))

    @property
    def mark(self) -> str:
        return "" if self.unrated is None else str(self.unrated).strip()


NO_CHOICES = Choices()


class Unclear(InputError):
    """A table that cannot be read until someone says more."""

    def __init__(self, question: str, options: str = "", layout: Any = None) -> None:
        """`layout` is the table as it was found, for a page to show beside the question."""
        super().__init__(question, options)
        self.question, self.options, self.layout = question, options, layout

    def __str__(self) -> str:
        advice = f" Say so with {self.options} (in Python, the keyword of that name)." if self.options else ""
        return self.question + advice
