"""What an assignment's settings come to for one student at one time. No database here."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from cfcore.course.assignments.assignment import Assignment, Dates
from cfcore.course.assignments.rules import Rules
from cfcore.documents.parts import Choice, Part
from cfcore.documents.problem_part import ProblemPart

Phase = Literal["draft", "upcoming", "open", "late", "closed"]

MOST_EXTRA_TIME = 3
"""As a share of a time limit."""
GRACE = timedelta(seconds=30)
"""After an exam's time is up, for the last keystrokes to reach the server."""
_TIME_IS_UP = "Time is up, so answers can no longer change."


@dataclass(frozen=True)
class Terms:
    """An assignment as it applies to one student. The defaults give the class's own dates."""

    assignment: Assignment
    extended_until: datetime | None = None
    extra_attempts: int = 0
    kept: float = 0
    """The share that they had earned on a problem since replaced."""
    last_extension: datetime | None = None
    """The latest extension of any student who still has the shared problem."""
    adjustment: float = 0
    """The share that a reply to their regrade request added to their mark, or took from it."""

    section: str = ""
    """Theirs. Several are joined by "; "."""
    extra_time: float = 0
    """Their standing allowance, as a share of any time limit."""
    most_extra_time: float = 0
    """The largest allowance in the course."""
    started_at: datetime | None = None
    extra_minutes: int = 0
    marks_out_at: datetime | None = None
    """When an exam's marks last went out to those who had finished: at its close, or by staff's release."""
    down_from: datetime | None = None
    down_until: datetime | None = None
    """The server's latest outage."""

    @cached_property
    def dates(self) -> Dates:
        """Their section's, or else the class's. Someone in two sections has the later due date."""
        every = self.assignment.dates
        own = [every[name] for name in self.section.split("; ") if name in every]
        return max(own, key=lambda dates: dates.due_at, default=every[""])

    @property
    def opens_at(self) -> datetime:
        return self.dates.opens_at

    @property
    def due_date(self) -> datetime:
        """With any extension, and before any allowance."""
        return _latest(self.dates.due_at, self.extended_until)

    @property
    def due_at(self) -> datetime:
        """An allowance moves it too, or it would be of no use where the window is as short as the limit."""
        return self.due_date + self._allowance(self.extra_time)

    @property
    def time_limit(self) -> timedelta | None:
        if not (minutes := self.assignment.minutes):
            return None
        return timedelta(minutes=minutes + self.extra_minutes) + self._allowance(self.extra_time)

    @property
    def ends_at(self) -> datetime:
        last = _latest(self.due_date, self.dates.ends_at) + self._allowance(self.extra_time)
        return min(last, self.started_at + self.time_limit) if self.started_at and self.time_limit else last

    def ends_if_started(self, at: datetime) -> datetime:
        """When their time ends. If they have not started, it is as if they did so as soon as they can."""
        return replace(self, started_at=self.started_at or max(at, self.opens_at)).ends_at

    @property
    def ends_for_all_at(self) -> datetime:
        last = _latest(_latest(self.assignment.span[1], self.extended_until), self.last_extension)
        return self._with_grace(last + self._allowance(max(self.extra_time, self.most_extra_time)))

    @property
    def saves_until(self) -> datetime:
        return self._with_grace(self.ends_at)

    def _with_grace(self, end: datetime) -> datetime:
        """If the server was down at the end, browsers get their grace once it is back."""
        was_down = self.down_from and self.down_from <= end + self.grace
        return _latest(end, self.down_until if was_down else None) + self.grace

    def _allowance(self, share: float) -> timedelta:
        return timedelta(minutes=(self.assignment.minutes or 0) * share)

    @property
    def grace(self) -> timedelta:
        return GRACE if self.assignment.exam else timedelta()

    def open_to_some(self, at: datetime) -> bool:
        """Whether this is an exam that somebody may still sit."""
        return self.assignment.exam and at <= self.ends_for_all_at

    def held(self, at: datetime) -> bool:
        """Whether their exam stays unmarked, which it does until all have finished or staff release it."""
        is_released = self.marks_out_at and self.has_finished(self.marks_out_at)
        return self.open_to_some(at) and not is_released

    def has_finished(self, at: datetime) -> bool:
        """Someone who never started has not, so the questions stay new to them for a make-up."""
        return at > self.saves_until and bool(self.started_at or not self.assignment.minutes)

    @property
    def some_marks_are_out(self) -> bool:
        """A release from before it opens was last term's."""
        return bool(self.marks_out_at and self.marks_out_at > self.assignment.span[0])

    def closes_labs(self, at: datetime) -> bool:
        """Once marks are out, an exam closes them only while this student is sitting it."""
        is_sitting = self.opens_at <= at <= self.saves_until and not self.must_start(at)
        return self.held(at) and (is_sitting or not self.some_marks_are_out)

    def must_start(self, at: datetime) -> bool:
        """Whether the questions are kept from them, since their time limit has not begun."""
        return bool(self.assignment.minutes) and not self.started_at and self.held(at)

    @property
    def attempts(self) -> int | None:
        return self.assignment.attempts and self.assignment.attempts + self.extra_attempts

    @property
    def released_at(self) -> datetime | None:
        """A shared problem's solution is everyone's, so it waits for the last extension."""
        if not self.assignment.solutions:
            return None
        ends_at = self.ends_for_all_at if self.assignment.is_shared else self.ends_at
        return _latest(ends_at, self.assignment.solutions_at)

    def released(self, at: datetime) -> bool:
        return self.assignment.published and self.released_at is not None and at > self.released_at

    def phase(self, at: datetime) -> Phase:
        if not self.assignment.published:
            return "draft"
        if at < self.opens_at:
            return "upcoming"
        return "closed" if at > self.ends_at else "open" if at <= self.due_at else "late"

    def worth(self, at: datetime) -> float:
        """With late answers off, an answer after the due date was on time when given, and costs nothing."""
        return (
            self.assignment.late_worth if self.assignment.late_until and at > self.due_at + self.grace else 1
        )

    def rules(self, at: datetime, part: Part | None = None) -> Rules:
        assignment, exam, held = self.assignment, self.assignment.exam, self.held(at)
        part = part or assignment.document.parts[0]
        attempts = part.attempts + self.extra_attempts if part.attempts else self.attempts
        is_poll = isinstance(part, Choice) and part.is_poll and not part.attempts
        closed = _TIME_IS_UP if exam else "This assignment has closed, so answers are no longer checked."
        return Rules(
            practice=False,
            tutor=False,
            tolerance=assignment.tolerance,
            attempts=None if exam or is_poll else attempts,
            help=assignment.help if isinstance(part, ProblemPart) and not exam else 0,
            help_costs=assignment.help_costs,
            worth=self.worth(at),
            closed=closed if at > self.saves_until else "",
            exam=exam,
            held=held,
            solutions=self.released(at),
            kept=self.kept if len(assignment.document.parts) == 1 and not held else 0,
        )


def _latest(instant: datetime, other: datetime | None) -> datetime:
    return max(instant, other or instant)
