"""An assignment's settings. No database here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from cfcore.documents.document import Document
from cfcore.documents.problem_part import ProblemPart
from cfcore.documents.reading import read_document
from cfcore.errors import InputError
from cfcore.explain.hints import BREAKDOWN, SOLUTION
from cfcore.labs.examples import LABS
from cfcore.sheet.family import method_of
from cfcore.sheet.problem_file import TOLERANCE
from cfcore.sheet.rounding import rounded

SOLVERS = ("problem", "pipeline", "real-data")
"""The pages that will work out any matrix."""
FOLLOW_UP = "follow-up"
CLOSABLE = (*SOLVERS, *LABS, FOLLOW_UP)
DATES = ("opens_at", "due_at", "late_until", "solutions_at")
MOST_POINTS, MOST_ATTEMPTS, LONGEST_TITLE, LONGEST_TEXT = 1000, 100, 100, 4000
MOST_MINUTES = 24 * 60


class Dates(NamedTuple):
    opens_at: datetime
    due_at: datetime
    ends_at: datetime


@dataclass(frozen=True)
class Assignment:
    """A document with dates and rules. Without `text`, the short form's fields make one of one problem."""

    title: str
    opens_at: datetime
    due_at: datetime
    method: str | Mapping[str, Any] = "item-cosine"
    options: Mapping[str, Any] = field(default_factory=dict)
    """The generator's keywords."""
    problem: str | None = None
    """The digest of a problem that everyone shares. With none, each student gets their own."""
    instructions: str = ""
    points: float = 10
    tolerance: float = TOLERANCE
    attempts: int | None = 3
    """For each box."""
    help: int = BREAKDOWN
    help_costs: tuple[float, float, float] = (0, 0.25, 1)
    late_until: datetime | None = None
    late_worth: float = 0.8
    solutions: bool = True
    """Whether they are ever released."""
    solutions_at: datetime | None = None
    """Holds them back past the close."""
    closes: tuple[str, ...] = SOLVERS
    """The pages that are closed while it is open."""
    published: bool = True
    id: int = 0
    text: str = ""
    """The document, as its author wrote it."""
    exam: bool = False
    """Whether answers are only saved, with no verdict and no help, and are marked once all have finished."""
    minutes: int | None = None
    """An exam's time limit, from when each student starts."""
    sections: Mapping[str, list[str]] = field(default_factory=dict)
    """When it opens and is due, in ISO format, for the sections that have their own dates."""

    @cached_property
    def document(self) -> Document:
        if self.text:
            return read_document(self.text)
        part = ProblemPart(
            prose=self.instructions, points=self.points, fields={"method": self.method}, draw=self.options
        )
        return Document(self.title, (part,))

    @property
    def is_shared(self) -> bool:
        """Whether one student's verdicts or solutions could help another."""
        return bool(self.problem or self.text or self.exam)

    @cached_property
    def dates(self) -> dict[str, Dates]:
        """By section, with the class's under "". Late work runs on for as long after each due date."""
        late = self.late_until - self.due_at if self.late_until else timedelta()
        own = {name: [datetime.fromisoformat(at) for at in pair] for name, pair in self.sections.items()}
        everyone = own | {"": [self.opens_at, self.due_at]}
        return {name: Dates(opens_at, due_at, due_at + late) for name, (opens_at, due_at) in everyone.items()}

    @cached_property
    def span(self) -> tuple[datetime, datetime]:
        """From when the first section opens until the last one ends."""
        every = self.dates.values()
        return min(each.opens_at for each in every), max(each.ends_at for each in every)

    @property
    def source(self) -> tuple[object, ...]:
        """The settings that decide which problem a student gets."""
        return tuple(self.document.source) if self.text else (self.method, self.options, self.problem)

    def points_for(self, share: float | None) -> float | None:
        """A share as points. It is rounded only here, so that every page and file shows the same total."""
        return None if share is None else rounded(share * self.points)

    def checked(self) -> "Assignment":
        """In the form in which it is stored, or else a message that says what to change."""
        tidy = replace(
            self,
            title=" ".join(self.title.split()),
            instructions=self.instructions.strip(),
            method=method_of(self.method).to_spec(),
            options={name: list(v) if isinstance(v, tuple) else v for name, v in self.options.items()},
            closes=tuple(page for page in CLOSABLE if page in self.closes),
        )
        # Times in one zone compare by the wall clock, which repeats an hour each year.
        dates: dict[str, Any] = {name: _in_utc(getattr(self, name)) for name in DATES}
        tidy = replace(tidy, **dates)
        if self.text:
            title = tidy.title or self.document.title
            tidy = replace(tidy, title=title, points=self.document.points, problem=None, instructions="")
        hint, breakdown, solution = self.help_costs
        ends_at = tidy.span[1]
        rules = {
            f"Give the assignment a title of up to {LONGEST_TITLE} characters.": (
                0 < len(tidy.title) <= LONGEST_TITLE
            ),
            f"Keep the instructions to {LONGEST_TEXT:,} characters.": len(tidy.instructions) <= LONGEST_TEXT,
            f"Points must be from 0.01 to {MOST_POINTS:,}, to two decimals at most.": (
                0 < tidy.points <= MOST_POINTS and tidy.points_for(1) == tidy.points
            ),
            "The tolerance must be from 0 to 1.": 0 <= self.tolerance <= 1,
            f"Allow from 1 to {MOST_ATTEMPTS} attempts, or any number.": (
                self.attempts is None or 1 <= self.attempts <= MOST_ATTEMPTS
            ),
            f"Help goes from 0 (none) to {SOLUTION} (the solution).": 0 <= self.help <= SOLUTION,
            "Each kind of help must cost from 0% to 100%, and no less than the kind before.": (
                0 <= hint <= breakdown <= solution <= 1
            ),
            "Late answers must earn from 0% to 100%.": 0 <= self.late_worth <= 1,
            "It must open before it is due.": tidy.opens_at < tidy.due_at,
            "It must open before it is due, for each section.": (
                all(each.opens_at < each.due_at for each in tidy.dates.values())
            ),
            f"A time limit is for an exam, and goes from 1 to {MOST_MINUTES:,} minutes.": (
                self.minutes is None or (self.exam and 1 <= self.minutes <= MOST_MINUTES)
            ),
            "Late work must end after the due date.": not tidy.late_until or tidy.due_at < tidy.late_until,
            "Solutions cannot be released while answers are still taken.": (
                not tidy.solutions_at or ends_at <= tidy.solutions_at
            ),
            f"The pages that can be closed are {', '.join(CLOSABLE)}.": set(self.closes) <= set(CLOSABLE),
        }
        for advice, holds in rules.items():
            if not holds:
                raise InputError(advice)
        return tidy


def _in_utc(instant: datetime | None) -> datetime | None:
    if instant and instant.tzinfo is None:
        raise InputError("Each date needs its time zone.")
    return instant and instant.astimezone(UTC)
